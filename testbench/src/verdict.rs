//! The ways in which a run can end.

use std::cell::OnceCell;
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
pub type Checked<T = ()> = Result<T, Stop>;

/// Why a test ended early.
#[derive(Debug)]
#[must_use = "a test fails by returning this"]
pub enum Stop {
    /// A check failed.
    Failed(Box<Failure>),
    /// For this reason, it can say nothing of the chip.
    Inconclusive(&'static str),
    /// The whole run cannot go on.
    Error(Box<Error>),
}

impl Stop {
    /// The run has reached its time limit.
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

/// Remembers the first [`Stop`], so that a test which drops one cannot pass.
#[derive(Default)]
pub(crate) struct FirstStop(OnceCell<Stop>);

impl FirstStop {
    pub fn keep(&self, stop: Stop) -> Stop {
        self.0.get_or_init(|| again(&stop));
        stop
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.0.get(), Some(Stop::Failed(_)))
    }

    pub fn check(&self) -> Checked {
        self.0.get().map_or(Ok(()), |stop| Err(again(stop)))
    }
}

fn again(stop: &Stop) -> Stop {
    match stop {
        Stop::Failed(failure) => Stop::Failed(failure.clone()),
        Stop::Inconclusive(reason) => Stop::Inconclusive(reason),
        Stop::Error(_) => Stop::Inconclusive("it went on after an error of the simulator"),
    }
}
