//! What the walker did wrong.

use crate::failure::Place;
use crate::{Failure, FailureKind};

/// A check that failed on the page-table port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub(super) kind: FailureKind,
    pub(super) port: Option<usize>,
    pub(super) expected: String,
    pub(super) actual: String,
}

impl Violation {
    pub(super) fn new(
        kind: FailureKind,
        port: Option<usize>,
        expected: impl ToString,
        actual: impl ToString,
    ) -> Self {
        Self { kind, port, expected: expected.to_string(), actual: actual.to_string() }
    }

    /// The failure, if it was seen in `cycle`.
    pub fn at(self, cycle: u64) -> Failure {
        Failure::new(self.kind, cycle, Place::Axi(self.port), self.expected, self.actual)
    }
}
