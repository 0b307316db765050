//! Asks whether a machine can reach a goal.

mod abc;
mod aiger;
mod compare;
mod exhaust;
mod explore;
mod patterns;
mod simulate;

pub(crate) use abc::{Abc, Engine};
pub(crate) use explore::Explorer;
pub(crate) use simulate::simulate;

use crate::logic::Trace;

pub(crate) enum Answer {
    /// In no cycle of any run.
    Never,
    /// In the last cycle of this trace, as a replay has shown.
    Reached(Trace),
    Unknown,
}
