//! When the errors at a link's pins must log a fault, and when a write leaves that open.

use flitforge_models::link::ErrorRate;
use flitforge_spec::latency;
use flitforge_spec::registers::fields::ERRORS;

pub(crate) struct Alarm {
    rate: ErrorRate,
    /// The errors that make a fault, and the most that the chip's window can have had.
    limit: u64,
    most: u64,
    /// The chip's windows may be others than those of `rate`.
    is_in_doubt: bool,
    last_error: Option<u64>,
    /// The cycle of an error whose fault is on its way, and whether that is sure to be in the log.
    coming: Option<(u64, bool)>,
    /// A write to `FAULT_CAUSES` is under way.
    pub is_clearing: bool,
}

impl Alarm {
    /// `setting` is the value of `LINK_ERROR_LIMIT`.
    pub fn new(setting: u32) -> Self {
        Self {
            rate: ErrorRate::new(setting),
            limit: ERRORS.get(setting.into()),
            most: 0,
            is_in_doubt: false,
            last_error: None,
            coming: None,
            is_clearing: false,
        }
    }

    pub fn note_error(&mut self, cycle: u64) {
        self.last_error = Some(cycle);
        self.most += 1;
        let may_log = self.is_in_doubt && (1..=self.most).contains(&self.limit);
        if self.rate.count(cycle) || may_log {
            self.coming = Some((cycle, !self.is_in_doubt));
        }
    }

    /// The fault that the log may show in `cycle`: the cycle of its error, and whether it now must.
    pub fn fault(&mut self, cycle: u64) -> Option<(u64, bool)> {
        let (error, is_sure) = self.coming.as_mut()?;
        *is_sure &= !self.is_clearing && !self.is_in_doubt;
        let (error, is_sure, is_over) = (*error, *is_sure, cycle >= *error + latency::LINK_ERROR);
        self.coming.take_if(|_| is_over);
        Some((error, is_sure && is_over))
    }

    /// This lasts until a [`restart`](Self::restart).
    pub fn doubt(&mut self) {
        self.is_in_doubt = true;
    }

    /// The chip's decoder searches from another word than the bench's, and may lock much sooner. On a
    /// noisy cable it then finds errors that the bench does not.
    pub fn lose_count(&mut self) {
        self.most = self.most.max(self.limit);
    }

    /// A write of `setting` has ended in `cycle`. An error about then may count on either side of it.
    pub fn restart(&mut self, setting: u32, cycle: u64) {
        let recent = self.last_error.filter(|error| cycle < error + latency::LINK_ERROR);
        *self = Self { coming: self.coming, is_in_doubt: recent.is_some(), ..Self::new(setting) };
        recent.into_iter().for_each(|error| self.note_error(error));
    }
}
