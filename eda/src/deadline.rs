//! One time limit, shared by the steps of a piece of work.

use std::fmt::Display;
use std::time::{Duration, Instant};

use crate::EdaError;

/// The moment at which work is given up.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    end: Option<Instant>,
    limit: Duration,
}

impl Deadline {
    /// No time limit.
    pub const NEVER: Self = Self { end: None, limit: Duration::MAX };

    /// `limit` from now.
    pub fn after(limit: Duration) -> Self {
        Self { end: Instant::now().checked_add(limit), limit }
    }

    /// `limit` from now, or this if it comes sooner.
    pub fn within(self, limit: Duration) -> Self {
        if limit < self.remaining() { Self::after(limit) } else { self }
    }

    /// Whether the time is up.
    pub fn has_passed(self) -> bool {
        self.remaining().is_zero()
    }

    /// The time that is left.
    pub fn remaining(self) -> Duration {
        self.end.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()))
    }

    /// An error that names `work`, if the time is up.
    pub fn check(self, work: impl Display) -> Result<(), EdaError> {
        if self.has_passed() { Err(self.missed_by(work)) } else { Ok(()) }
    }

    pub(crate) fn missed_by(self, work: impl Display) -> EdaError {
        EdaError::TimedOut { work: work.to_string(), limit: self.limit }
    }
}
