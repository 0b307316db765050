//! Shows that the flitforge switch is right, and that its tests would notice if it were not.
//!
//! `docs/verification.md` is the overview.

pub mod equiv;
mod error;
mod liberty;
mod logic;
pub mod mutate;
mod netlist;
#[doc(hidden)]
pub mod plan;
pub mod prove;
mod solve;
pub mod synth;
mod verilog;
mod waves;

pub use error::Error;

/// Stands before the name of every module that is generated here.
pub const PREFIX: &str = "sw_";
