//! The rates on the switch's data sheet. The test `rates` holds every port to them.

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, LINE_FLITS, MAX_PACKET_FLITS};
use flitforge_spec::rate::Rates;

/// What a port moves, and the most cycles from one to the next: of the shortest, and of those with 256 B.
pub fn of(config: &Config) -> Vec<(String, [u64; 2])> {
    let rates = Rates::new(config, 0);
    let unicast = |class| [1, MAX_PACKET_FLITS].map(|flits| rates.unicast(class, flits));
    let mut rows = vec![
        ("requests".into(), unicast(Class::Request)),
        ("responses".into(), unicast(Class::Response)),
    ];
    if config.has(Feature::Groups) {
        let mut sizes = vec![1, config.ports() - 1];
        sizes.dedup();
        for members in sizes {
            let multicasts = [1, MAX_PACKET_FLITS].map(|flits| rates.multicast(flits, members));
            let reductions = [1, LINE_FLITS].map(|length| rates.reduction(length, members));
            rows.push((format!("multicasts to a group of {members}"), multicasts));
            rows.push((format!("load-reduces from a group of {members}"), reductions));
        }
    }
    rows
}
