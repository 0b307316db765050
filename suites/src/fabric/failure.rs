//! A failure at the edge of a fabric.

use flitforge_fabric::End;
use flitforge_testbench::{Failure, FailureKind, Place};

pub(super) fn failure(
    kind: FailureKind,
    cycle: u64,
    at: End,
    expected: impl ToString,
    actual: impl ToString,
) -> Failure {
    Failure::new(kind, cycle, Place::Link(at.port), expected, actual).of(at.device)
}
