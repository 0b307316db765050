//! Two ways to find a difference that share nothing with `equiv`'s proof.

mod bench;
mod sat;
mod simulator;
mod walk;

pub use sat::{SatResult, solve};
pub use simulator::Simulator;
pub use walk::{Findings, Runs, walk};
