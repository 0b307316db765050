//! A packet that left ahead of its turn.

use flitforge_models::Packet;

use super::{Expected, Seen};
use crate::Failure;
use crate::FailureKind::{self, Lost, Misrouted, Reordered};
use crate::failure::Place;
use crate::stream::Stream;
use crate::verdict::Checked;

/// A packet left before an earlier one. Only time tells whether that one is late or gone.
pub(super) struct Overtaking {
    pub output: Stream,
    pub cycle: u64,
    pub overtaken: Expected,
    pub actual: Packet,
}

impl Overtaking {
    /// Fails if `seen` is the overtaken packet.
    pub fn watch(&self, output: Stream, seen: &Seen) -> Checked {
        if !seen.has_bits_of(&self.overtaken.packet) {
            return Ok(());
        }
        let kind = if output == self.output { Reordered } else { Misrouted };
        let sequel = format!("left by port {} from cycle {}", output.port, seen.offered);
        Err(self.failure(kind, &sequel).into())
    }

    pub fn as_loss(&self) -> Failure {
        self.failure(Lost, "never left")
    }

    pub fn failure(&self, kind: FailureKind, sequel: &str) -> Failure {
        let actual = format!("{}, which came in later; the expected one {sequel}", self.actual);
        Failure::new(kind, self.cycle, Place::Output(self.output), &self.overtaken, actual)
            .about(&self.overtaken)
    }
}
