//! How a test fails.

use std::fmt::Debug;

use flitforge_spec::packet::Header;

use super::Bench;
use crate::failure::{Place, Subject};
use crate::verdict::{Checked, Stop};
use crate::{Failure, FailureKind};

impl Bench<'_> {
    /// A failure in the latest cycle. The test has failed by this, even if it does not return it.
    pub fn fail(
        &self,
        kind: FailureKind,
        place: Place,
        expected: impl ToString,
        actual: impl ToString,
    ) -> Stop {
        self.first_stop.keep(Failure::new(kind, self.cycle, place, expected, actual).into())
    }

    /// As [`fail`](Self::fail), and the report shows the life of the latest packet that came in or left
    /// with `header`.
    pub fn fail_for(
        &self,
        header: Header,
        kind: FailureKind,
        place: Place,
        expected: impl ToString,
        actual: impl ToString,
    ) -> Stop {
        self.fail_about(Subject::Like(header), kind, place, expected, actual)
    }

    pub(super) fn fail_about(
        &self,
        subject: Subject,
        kind: FailureKind,
        place: Place,
        expected: impl ToString,
        actual: impl ToString,
    ) -> Stop {
        self.first_stop
            .keep(Failure::new(kind, self.cycle, place, expected, actual).about(subject).into())
    }

    /// Fails unless `actual` equals `expected`. The report shows both in hex, as values of `what`.
    pub fn expect_equal<A: Debug + PartialEq<E>, E: Debug>(
        &self,
        what: &str,
        actual: A,
        expected: E,
    ) -> Checked {
        if actual == expected {
            return Ok(());
        }
        let (expected, actual) = (format!("{what} to be {expected:x?}"), format!("{actual:x?}"));
        Err(self.fail(FailureKind::UnmetExpectation, Place::Test, expected, actual))
    }

    pub(super) fn misuse(&self, expected: impl ToString, actual: impl ToString) -> Stop {
        self.fail(FailureKind::Misuse, Place::Test, expected, actual)
    }

    pub(super) fn require_port(&self, port: usize) -> Checked {
        self.require_below("a port", port, self.ports())
    }

    pub(super) fn require_below(&self, what: &str, value: usize, limit: usize) -> Checked {
        match limit {
            0 => Err(self.misuse(format!("{what} that the chip has, and it has none"), value)),
            _ if value >= limit => Err(self.misuse(format!("{what} below {limit}"), value)),
            _ => Ok(()),
        }
    }
}
