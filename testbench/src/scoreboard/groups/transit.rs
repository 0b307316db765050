//! When the answers that the chip has taken have surely reached their homes.
//!
//! No pin shows an answer's arrival. But while the chip offers no response anywhere, nothing holds
//! answers up, and it must move them at least as fast as it would one after another.

use flitforge_models::Packet;
use flitforge_spec::latency;

use crate::allowance;

#[derive(Default)]
pub(super) struct Transit {
    /// The cycles that the answers on their way would take one after another.
    work: u64,
    /// Cycles in a row in which no answer came in and no response was on offer.
    calm: u64,
}

impl Transit {
    pub fn is_empty(&self) -> bool {
        self.work == 0
    }

    /// Returns the work that `answer` adds.
    pub fn add(&mut self, answer: &Packet) -> u64 {
        let work = answer.flits() as u64 + latency::ANSWER_GAP;
        (self.work, self.calm) = (self.work + work, 0);
        work
    }

    /// A response has shown that answers worth `work` have arrived.
    pub fn confirm(&mut self, work: u64) {
        self.work -= work;
    }

    /// Counts a cycle, and returns whether it is the one by which all answers have arrived.
    pub fn empties(&mut self, calm: bool) -> bool {
        self.calm = if calm { self.calm + 1 } else { 0 };
        let empties = !self.is_empty() && self.calm > allowance::ANSWER_TRANSIT + self.work;
        if empties {
            self.work = 0;
        }
        empties
    }
}
