//! How a test ended, for a report.

use crate::verdict::{Stop, Verdict};
use crate::{Error, Failure};

/// The end of a test, as reports give it.
pub struct Ending {
    /// How it ended.
    pub verdict: Verdict,
    /// What failed, if it did.
    pub failure: Option<Failure>,
    /// Why it is inconclusive, if it is.
    pub reason: Option<&'static str>,
}

impl Ending {
    /// That of a test that ran to its end, or to `stop`. A failure gets the command `replay`.
    pub fn of(stop: Option<Stop>, replay: String) -> Result<Self, Error> {
        let (verdict, failure, reason) = match stop {
            None => (Verdict::Passed, None, None),
            Some(Stop::Inconclusive(reason)) => (Verdict::Inconclusive, None, Some(reason)),
            Some(Stop::Failed(failure)) => {
                (Verdict::Failed, Some(Failure { replay, ..*failure }), None)
            }
            Some(Stop::Error(error)) => return Err(*error),
        };
        Ok(Self { verdict, failure, reason })
    }
}
