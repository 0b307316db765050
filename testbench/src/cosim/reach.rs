//! What a run could not reach, so that a pass does not seem to say more than it does.

use std::collections::BTreeMap;

use flitforge_spec::Config;
use flitforge_spec::registers::{
    self, GROUP_TIMEOUT, LINK_TIMEOUT, LINK_TRIES, Register, STALL_TIMEOUT, WALK_TIMEOUT,
};

use crate::pins::set_bits;
use crate::run::{Reached, Setup};

const LIMITS: [Register; 5] =
    [GROUP_TIMEOUT, STALL_TIMEOUT, WALK_TIMEOUT, LINK_TIMEOUT, LINK_TRIES];
/// The chip's ports, or the registers of a line, are named up to so many.
const MOST_NAMED: usize = 8;

/// A line for each kind of thing. `left_out` tests of the list are for this chip, and did not run.
pub(super) fn unreached(
    config: &Config,
    setup: &Setup,
    left_out: usize,
    reached: &Reached,
) -> Vec<String> {
    let (mut lines, tried) = (Vec::new(), setup.effort.ports(config.ports(), setup.seed));
    lines.extend((left_out > 0).then(|| format!("{left_out} more tests, which this run left out")));
    if (tried.count_ones() as usize) < config.ports() {
        let ports = Vec::from_iter(set_bits(tried).map(|port| port.to_string())).join(", ");
        lines.push(format!("every feature on any port but {ports}; --every-port tries all"));
    }
    if reached.keys().any(|name| LIMITS.iter().any(|limit| limit.name == *name)) {
        let counts = registers::ALL.iter().filter(|register| register.is_count());
        lines.extend(beyond("a time-out", LIMITS.iter(), config, reached));
        lines.extend(beyond("a count", counts, config, reached));
    }
    lines
}

/// The registers that have not come to their top bit, by the first power of two that they have not.
fn beyond<'a>(
    what: &str,
    registers: impl Iterator<Item = &'a Register>,
    config: &Config,
    reached: &Reached,
) -> Vec<String> {
    let mut by_bits = BTreeMap::<_, Vec<_>>::new();
    for register in registers.filter(|register| register.entries(config) > 0) {
        let bits = u32::BITS - reached.get(register.name).copied().unwrap_or(0).leading_zeros();
        if bits < register.mask().count_ones() {
            by_bits.entry(bits).or_default().push(register.name);
        }
    }
    let line = |(bits, names): (u32, Vec<&str>)| match names.len() {
        ..=MOST_NAMED => format!("{what} of 2^{bits} in {}", names.join(", ")),
        count => format!("{what} of 2^{bits} in {count} registers"),
    };
    by_bits.into_iter().map(line).collect()
}
