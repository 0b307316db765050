//! The ways in which a run can end.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Failure};

/// How a test or a run ended. A later value outweighs an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every check was made, and held.
    Passed,
    /// No check failed, but not all were made: time ran out.
    Inconclusive,
    /// A check failed.
    Failed,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Inconclusive => "inconclusive",
            Self::Failed => "FAILED",
        })
    }
}

/// The result of anything that runs the clock.
pub(crate) type Checked<T = ()> = Result<T, Stop>;

/// Why a test ended early.
#[derive(Debug)]
pub(crate) enum Stop {
    Failed(Box<Failure>),
    Inconclusive(&'static str),
    Error(Box<Error>),
}

impl Stop {
    pub const TIME_UP: Self = Self::Inconclusive("the time limit was reached");
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(Box::new(failure))
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(Box::new(error))
    }
}

/// The end of a test, as reports give it.
pub(crate) struct Ending {
    pub verdict: Verdict,
    pub failure: Option<Failure>,
    pub reason: Option<&'static str>,
}

impl Ending {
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
