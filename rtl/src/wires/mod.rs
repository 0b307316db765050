//! The registers that `wire_stages` puts on long wires: between a port and the crossbar, and in the reset's way.

mod enqueue;
mod multicast;
mod reset;
mod run;
mod stage;

pub use reset::ResetStages;
pub use run::Wires;
