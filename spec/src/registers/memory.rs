//! The kinds of memory into which software can inject errors.

use crate::Config;
use crate::codes::codes;
use crate::config::Feature;

codes! {
    /// The RAMs of one port that have the same job. `docs/ecc.md` says what an error in each does.
    Memory {
        /// The flits in its input buffers.
        Inputs = 1 "inputs",
        /// The pointers that make queues of those.
        Queues = 2 "queues",
        /// The flits that wait to leave, also the responses that it has merged.
        Outputs = 3 "outputs",
        /// The flits that its link has accepted.
        Received = 4 "received",
        /// The flits that its link may have to send again.
        Replay = 5 "replay",
        /// The tables that software fills.
        Tables = 6 "tables",
        /// Its TLB.
        Tlb = 7 "tlb",
        /// The answers to its load-reduces, and their running totals.
        Answers = 8 "answers",
        /// What it notes about its group requests.
        Records = 9 "records",
        /// Its refusals, and its answers to returned requests.
        Refusals = 10 "refusals",
    }
}

impl Memory {
    /// What [`PART`](super::fields::PART) names, by its number. Those that a chip may lack come last.
    pub fn parts(self) -> &'static [(usize, &'static str)] {
        match self {
            Self::Queues => &[
                (1, "next-flits"),
                (2, "free-slots"),
                (4, "tails-for-push"),
                (6, "first-heads"),
                (7, "later-heads"),
                (8, "multicast-heads"),
                (9, "multicast-outputs"),
                (10, "multicast-stamps"),
            ],
            Self::Outputs => &[(1, "flits"), (2, "results")],
            Self::Tlb => &[(1, "small"), (2, "large")],
            Self::Answers => &[(1, "flits"), (2, "totals")],
            Self::Records => &[
                (1, "waiting"),
                (2, "addressings"),
                (3, "requests"),
                (4, "bookings"),
                (5, "members"),
                (6, "verdicts"),
                (7, "expectations"),
                (8, "asked"),
                (9, "tallies"),
                (10, "oldest-tally"),
                (11, "headers"),
                (12, "picks"),
            ],
            _ => &[(1, "all")],
        }
    }

    /// The number of one of its [`parts`](Self::parts).
    pub fn part(self, name: &str) -> Option<usize> {
        self.parts().iter().find(|part| part.1 == name).map(|part| part.0)
    }

    /// Those of its [`parts`](Self::parts) that have ECC in a chip. It may be none.
    pub fn parts_in(self, config: &Config) -> &'static [(usize, &'static str)] {
        let (all, has) = (self.parts().len(), |feature| config.has(feature));
        let present = match self {
            _ if !has(Feature::Ecc) => 0,
            Self::Received | Self::Replay if !has(Feature::Links) => 0,
            Self::Tlb if !has(Feature::Translation) => 0,
            Self::Answers | Self::Records if !has(Feature::Groups) => 0,
            Self::Queues if !has(Feature::Groups) => all - 3,
            Self::Outputs if !has(Feature::Groups) => all - 1,
            _ => all,
        };
        &self.parts()[..present]
    }

    /// Those that a chip has, with ECC.
    pub fn all_in(config: &Config) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|memory| !memory.parts_in(config).is_empty())
    }
}
