//! Verilog as Yosys has read it, and as the gates that it comes to.

mod arithmetic;
mod cells;
mod circuit;
mod copies;
mod design;
mod draft;
mod elaborate;
mod front_end;
mod gates;
mod latches;
mod library_cells;
mod memory;
mod module;
mod naming;
mod needless_latches;
mod obstacle;
mod operands;
mod parts;
mod probes;
mod races;
mod read;
mod registers;
mod rtlil;
mod slang;
mod trees;
mod view;

pub(crate) use circuit::{Check, CheckKind, Circuit, Name, Register, Signals};
pub(crate) use design::{Netlist, supply_level};
pub(crate) use front_end::FrontEnd;
pub(crate) use gates::Unknowns;
pub(crate) use module::{Bit, Cell, Direction, Module, Port};
pub(crate) use obstacle::Obstacle;
pub(crate) use operands::constant;
pub(crate) use read::{Reader, Top};
pub(crate) use view::{Boxes, Semantics, TRACKED, Tracking, View};
