//! Wrong versions of a [`Design`](crate::Design), to see its tests and proofs fail.
//!
//! They are made in the netlist and speak of the Rust's names, so no change to the Verilog's look
//! can break them.

mod change;
mod flips;
mod gates;
mod instances;
mod mutations;
mod named;

pub use change::{Change, Shown};
pub use flips::FlipFlops;
pub use named::Fault;
