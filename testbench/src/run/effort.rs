//! How much of a chip a run tries.

use rand::seq::index;
use serde::{Deserialize, Serialize};

use crate::random::seeded;

/// By default, a chip of up to so many ports has every feature tried on each.
const FEW_PORTS: usize = 8;
/// A larger one has it tried on so many besides its first and its last.
const DRAWN_PORTS: usize = 2;

/// How much of a chip a run tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Effort {
    /// Each feature on one port, and no [long](crate::Test::long) test.
    Quick,
    /// Each on every port of a chip with up to 8, and else on 4.
    #[default]
    Usual,
    /// Each on every port.
    EveryPort,
}

impl Effort {
    /// The set of the ports that are tried, of a chip with so many.
    pub fn ports(self, ports: usize, seed: u64) -> u128 {
        let (all, random) =
            (u128::MAX >> (u128::BITS as usize - ports), &mut seeded(seed, "ports"));
        match self {
            Self::Quick => 1 << index::sample(random, ports, 1).index(0),
            Self::Usual if ports > FEW_PORTS => {
                let drawn = index::sample(random, ports - 2, DRAWN_PORTS);
                drawn.iter().fold(1 | 1 << (ports - 1), |set, port| set | 2 << port)
            }
            _ => all,
        }
    }

    /// What asks for it on the command line, after a space.
    pub(super) fn argument(self) -> &'static str {
        match self {
            Self::Quick => " --quick",
            Self::Usual => "",
            Self::EveryPort => " --every-port",
        }
    }
}

/// The round at `focus` gets every so many `cases`.
pub(crate) fn share<I: IntoIterator>(
    cases: I,
    ports: u128,
    focus: usize,
) -> impl Iterator<Item = I::Item> {
    let earlier = (ports & !(u128::MAX << focus)).count_ones();
    cases.into_iter().skip(earlier as usize).step_by(ports.count_ones() as usize)
}
