//! The manifest says where each RAM is, and what it is for.

use std::collections::BTreeSet;

use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;

#[test]
fn every_ram_has_a_place_and_a_purpose() {
    let mut purposes = BTreeSet::new();
    let with_ecc = Block::ALL.iter().map(|&block| (block, "ecc=true"));
    for (block, ecc) in with_ecc.chain([(Block::Switch, "ecc=false")]) {
        let design = generate(&Config::from_preset("mini", &[ecc]).unwrap(), block, "").unwrap();
        for memory in design.memories {
            let instances = memory.uses.iter().map(|place| place.instances);
            assert_eq!(instances.sum::<usize>(), memory.instances, "{memory:?}");
            for place in memory.uses {
                let holds = place.holds.unwrap_or_else(|| panic!("{} has none", place.path));
                purposes.insert((place.path, place.instances, holds));
            }
        }
    }
    let replay = "u_ports_*.u_link.u_layer.u_replay.u_slots_store_ram";
    assert!(purposes.contains(&(
        replay.into(),
        4,
        "the flits that a link may have to send again".into()
    )));
    let distinct = BTreeSet::from_iter(purposes.iter().map(|(.., holds)| holds));
    assert_eq!(distinct.len(), 41, "one hides another: {distinct:#?}");
}
