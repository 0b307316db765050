//! Two circuits as one machine: its clocks, its steps, and which registers answer to each other.

mod clocking;
mod matching;
mod miter;
mod reset;
mod step;

pub use clocking::{Clocking, Pin};
pub use matching::{Matching, Partner};
pub use miter::{Miter, OneCycle, Setting, Start};
pub use reset::Reset;
