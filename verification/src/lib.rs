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
#[doc(hidden)]
pub mod plot;
pub mod prove;
pub mod regress;
pub mod report;
mod solve;
pub mod sweep;
pub mod synth;
mod verilog;
mod waves;

pub use error::Error;

/// Stands before the name of every module that is generated here.
const PREFIX: &str = "sw_";

/// For serde: the revision of a journal or a result that names none.
fn first_revision() -> u32 {
    flitforge_hdl::folder::FIRST_REVISION
}
