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
    /// What [`PART`](super::fields::PART) names, from 1 on. Those that a chip may lack come last.
    pub fn parts(self) -> &'static [&'static str] {
        match self {
            Self::Queues => &[
                "next-flits",
                "free-slots",
                "next-packets",
                "tails-for-push",
                "tails-for-pop",
                "first-heads",
                "later-heads",
                "multicast-heads",
                "multicast-outputs",
                "multicast-stamps",
            ],
            Self::Outputs => &["flits", "results"],
            Self::Tlb => &["small", "large"],
            Self::Answers => &["flits", "totals"],
            Self::Records => &[
                "waiting",
                "addressings",
                "requests",
                "bookings",
                "members",
                "verdicts",
                "expectations",
                "asked",
                "tallies",
                "oldest-tally",
                "headers",
            ],
            _ => &["all"],
        }
    }

    /// How many of its [`parts`](Self::parts) have ECC in a chip. It may be none.
    pub fn parts_in(self, config: &Config) -> usize {
        let (all, has) = (self.parts().len(), |feature| config.has(feature));
        match self {
            _ if !has(Feature::Ecc) => 0,
            Self::Received | Self::Replay if !has(Feature::Links) => 0,
            Self::Tlb if !has(Feature::Translation) => 0,
            Self::Answers | Self::Records if !has(Feature::Groups) => 0,
            Self::Queues if !has(Feature::Groups) => all - 3,
            Self::Outputs if !has(Feature::Groups) => all - 1,
            _ => all,
        }
    }

    /// Those that a chip has, with ECC.
    pub fn all_in(config: &Config) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|memory| memory.parts_in(config) > 0)
    }
}
