//! Verilog as Yosys has read it, and as the gates that it comes to.

mod cells;
mod circuit;
mod draft;
mod elaborate;
mod json;
mod memory;
mod probes;
mod read;
mod resolve;

pub(crate) use circuit::{Check, CheckKind, Circuit, Register, Signals};
pub(crate) use draft::Boxes;
pub(crate) use elaborate::Obstacle;
pub(crate) use json::{Bit, Cell, Direction, Module};
pub(crate) use read::{Netlist, Reader};
