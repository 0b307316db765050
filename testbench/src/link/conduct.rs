//! The rules for a sender that a receiver could do without, at the price of a slow or stuck link.

use flitforge_models::link::Checkpoint;
use flitforge_spec::link::{RUN_WORDS, State};

use crate::allowance;

#[derive(Default)]
pub(crate) struct Conduct {
    /// The control words since the last header.
    run: usize,
    has_gone_back: bool,
    /// The cycle of the first error of the chip's receiver that no run has followed.
    unanswered_error: Option<u64>,
    added_latency: u64,
}

impl Conduct {
    pub fn new(added_latency: u64) -> Self {
        Self { added_latency, ..Self::default() }
    }

    pub fn restart(&mut self) {
        *self = Self::new(self.added_latency);
    }

    pub fn note_error(&mut self, cycle: u64) {
        self.unanswered_error.get_or_insert(cycle);
    }

    pub fn note_replay(&mut self) {
        self.has_gone_back = true;
    }

    /// Says what the chip should have sent in the place of `checkpoint`, if that breaks a rule.
    pub fn watch(&mut self, checkpoint: Checkpoint, cycle: u64) -> Option<&'static str> {
        match checkpoint {
            Checkpoint::Control(word) if word.state != State::Up => self.restart(),
            Checkpoint::Control(_) => {
                self.run += 1;
                if self.run >= RUN_WORDS {
                    self.has_gone_back = false;
                    self.unanswered_error.take_if(|error| cycle >= *error + RUN_WORDS as u64);
                }
            }
            Checkpoint::Header { .. } => {
                self.run = 0;
                if self.has_gone_back {
                    return Some("a run of control words before a replay");
                } else if self
                    .unanswered_error
                    .is_some_and(|error| cycle > error + allowance::REACTION + self.added_latency)
                {
                    return Some("a run of control words after an error");
                }
            }
        }
        None
    }
}
