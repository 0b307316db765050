//! Which of a link's errors log a fault.

use flitforge_spec::registers::fields::{ERRORS, SPAN};

/// The windows in which a link's errors count, from a reset or a write to `LINK_ERROR_LIMIT` on.
#[derive(Clone, Debug)]
pub struct ErrorRate {
    limit: u32,
    /// The first cycle after the latest window, and the errors in that.
    end: u64,
    errors: u64,
}

impl ErrorRate {
    /// With this value of `LINK_ERROR_LIMIT`, and no window open.
    pub fn new(limit: u32) -> Self {
        Self { limit, end: 0, errors: 0 }
    }

    /// Counts an error in `cycle`, and says whether it logs a fault.
    pub fn count(&mut self, cycle: u64) -> bool {
        if cycle >= self.end {
            (self.end, self.errors) = (cycle + (1 << SPAN.get(self.limit.into())), 0);
        }
        self.errors += 1;
        self.errors == ERRORS.get(self.limit.into())
    }
}
