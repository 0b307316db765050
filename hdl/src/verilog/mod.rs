//! Prints the netlist as Verilog-2005, with the names and comments of its Rust.

mod expression;
mod idle;
mod module;
mod modules;
mod names;
mod primitives;
mod printer;
mod terms;
mod text;
mod wires;

pub(crate) use modules::{locate, module_names, print};
pub(crate) use names::is_reserved;
pub(crate) use printer::Mark;
