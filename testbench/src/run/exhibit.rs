//! What a chip leaves behind for `--waves` and `--log`.

use crate::logbook::Spool;
use crate::sim::waves::Tape;

/// The records of one chip, from its power-up.
pub struct Exhibit {
    pub(crate) has_failed: bool,
    /// How many chips its test had powered up before it.
    pub(crate) number: u64,
    /// Of its contents at power-up.
    pub(crate) seed: u64,
    pub(crate) tape: Option<Tape>,
    pub(crate) log: Option<Spool>,
}

impl Exhibit {
    /// A test shows the last chip that has failed, or else the last of all.
    pub(crate) fn outranks(&self, other: &Self) -> bool {
        (self.has_failed, self.number) > (other.has_failed, other.number)
    }
}
