//! When the errors at a link's pins must log a fault, and when a write leaves that open.

use flitforge_models::link::ErrorRate;

/// Cycles from an error at the pins until every register shows its fault. The next error comes later.
const LAG: u64 = 16;

pub(super) struct Alarm {
    rate: ErrorRate,
    /// The chip may have counted other errors than `rate`.
    is_in_doubt: bool,
    last_error: Option<u64>,
    /// The cycle of an error whose fault is on its way, and whether that is sure to be in the log.
    coming: Option<(u64, bool)>,
    is_clearing: bool,
}

impl Alarm {
    pub fn new(limit: u32) -> Self {
        let rate = ErrorRate::new(limit);
        Self { rate, is_in_doubt: false, last_error: None, coming: None, is_clearing: false }
    }

    pub fn note_error(&mut self, cycle: u64) {
        self.last_error = Some(cycle);
        if self.rate.count(cycle) || self.is_in_doubt {
            self.coming = Some((cycle, !self.is_in_doubt));
        }
    }

    /// The fault that the log may show in `cycle`: the cycle of its error, and whether it now must.
    pub fn fault(&mut self, cycle: u64) -> Option<(u64, bool)> {
        let (error, is_sure) = self.coming.as_mut()?;
        *is_sure &= !self.is_clearing && !self.is_in_doubt;
        let (error, is_sure, is_over) = (*error, *is_sure, cycle >= *error + LAG);
        self.coming.take_if(|_| is_over);
        Some((error, is_sure && is_over))
    }

    /// Whether a write to `FAULT_CAUSES` is under way.
    pub fn set_clearing(&mut self, is_clearing: bool) {
        self.is_clearing = is_clearing;
    }

    /// Until the next [`restart`](Self::restart), any error may log a fault.
    pub fn doubt(&mut self, cycle: u64) {
        self.is_in_doubt = true;
        if let Some(error) = self.last_error.filter(|error| cycle < error + LAG) {
            self.coming = Some((error, false));
        }
    }

    /// A write of `limit` has ended in `cycle`. An error about then may count on either side of it.
    pub fn restart(&mut self, limit: u32, cycle: u64) {
        self.rate = ErrorRate::new(limit);
        self.is_in_doubt = self.last_error.is_some_and(|error| cycle < error + LAG);
    }
}
