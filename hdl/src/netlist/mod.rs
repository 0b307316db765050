//! The typed netlist between a block's Rust and its Verilog.
//!
//! Every node is unsigned and has an exact width, and the operands of an operator are equally wide.
//! Verilog's rules for widening by context therefore never change a value.

mod arrival;
mod broadcast;
mod checks;
mod fold;
mod graph;
mod inline;
mod loops;
mod module;
mod partitions;
mod path;
mod rewire;
mod shapes;
mod usage;

pub(crate) use broadcast::distribute;
pub(crate) use checks::{unexplained_register, with_checks};
pub(crate) use fold::{fold, specialise};
pub(crate) use graph::{BinaryOp, Graph, NetId, NodeId, Op, ReduceOp};
pub(crate) use loops::combinational_paths;
pub(crate) use module::{
    Broadcast, Definition, DefinitionId, Instance, Module, Net, Origin, Register, Reset, Role,
};
pub(crate) use partitions::partitions;
pub(crate) use path::{Path, pack};
pub(crate) use rewire::{gather, modules};
pub(crate) use shapes::{Paths, RamShape, SelectorShape};
pub(crate) use usage::Usage;
