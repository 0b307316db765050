//! Verilog as Yosys has read it, and as the gates that it comes to.

mod arithmetic;
mod cells;
mod circuit;
mod copies;
mod design;
mod draft;
mod elaborate;
mod gates;
mod latches;
mod library_cells;
mod memory;
mod module;
mod naming;
mod needless_latches;
mod parts;
mod probes;
mod races;
mod read;
mod registers;
mod rtlil;

pub(crate) use cells::constant;
pub(crate) use circuit::{Check, CheckKind, Circuit, Name, Register, Signals};
pub(crate) use design::{Netlist, supply_level};
pub(crate) use elaborate::{Boxes, Obstacle, Semantics, TRACKED, Tracking, View};
pub(crate) use gates::Unknowns;
pub(crate) use module::{Bit, Cell, Direction, Module, Port};
pub(crate) use read::{FrontEnd, Reader, Top};
