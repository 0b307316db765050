//! How often a source leaves a gap, or a sink pushes back.

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::random::Random;

/// How often a source leaves a gap, or a sink pushes back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// A flit in every cycle.
    #[default]
    Full,
    /// A short pause now and then.
    Brisk,
    /// A short pause after every other flit or so.
    Slow,
    /// Long runs and long pauses.
    Bursty,
    /// A sink that raises `tready` only once it has seen `tvalid`. A source runs at full pace.
    Wary,
}

impl Pace {
    /// Every pace.
    pub const ALL: [Self; 5] = [Self::Full, Self::Brisk, Self::Slow, Self::Bursty, Self::Wary];
    pub(crate) const LONGEST_PAUSE: u32 = 48;

    /// Any of them.
    pub fn random(random: &mut Random) -> Self {
        *Self::ALL.choose(random).expect("there are paces")
    }

    /// The idle cycles before the next chance to move a flit.
    pub(crate) fn pause(self, random: &mut Random) -> u32 {
        let (one_in, longest) = match self {
            Self::Full | Self::Wary => return 0,
            Self::Brisk => (8, 2),
            Self::Slow => (2, 4),
            Self::Bursty => (40, Self::LONGEST_PAUSE),
        };
        if random.random_ratio(1, one_in) { random.random_range(1..=longest) } else { 0 }
    }
}
