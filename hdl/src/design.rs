//! The result of an export: Verilog files, and what a user of them needs to know.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::netlist::Definition;

/// A block and everything inside it, as Verilog.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Design {
    /// The name of the top module.
    pub top: String,
    /// One file for each distinct module, each after the modules that it instantiates.
    pub files: Vec<VerilogFile>,
    /// Whether the top module has the inputs `clk` and `rst`.
    pub clocked: bool,
    /// The top module's other ports.
    pub ports: Vec<Port>,
    /// The RAM modules, which an SRAM macro can replace.
    pub memories: Vec<Memory>,
    /// The modules that together hold all logic. Their outputs come straight from registers, so that each
    /// can be timed alone; a design that cannot be cut like that has only its top here.
    pub partitions: Vec<String>,
    /// The modules of which one parent holds several, which a tool may treat as units.
    pub arrays: Vec<ModuleArray>,
    pub(crate) netlist: Netlist,
}

/// What each file was printed from, but for any check bits.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Netlist(pub Arc<[Definition]>);

impl fmt::Debug for Netlist {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Netlist").finish_non_exhaustive()
    }
}

/// Several instances of one module, side by side.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModuleArray {
    /// The module.
    pub module: String,
    /// How many the parent holds.
    pub copies: usize,
    /// How many of that parent there are in the whole design.
    pub parents: usize,
    /// The module's inputs, without `clk` and `rst`.
    pub inputs: Vec<String>,
    /// Their bits in all.
    pub input_bits: usize,
}

/// The text of one module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerilogFile {
    /// The module's name and `.v`.
    pub name: String,
    /// Verilog-2005.
    pub text: String,
}

impl VerilogFile {
    /// The module's name.
    pub fn module(&self) -> &str {
        self.name.trim_end_matches(".v")
    }
}

/// A port of a module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Port {
    /// The Rust field names that lead to the signal, joined by `_`.
    pub name: String,
    /// Which side drives it.
    pub direction: PortDirection,
    /// Its bits. The signals of a `Vec` are packed, element 0 lowest.
    pub width: usize,
}

/// Which side drives a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PortDirection {
    /// The outside.
    Input,
    /// The module.
    Output,
}

/// One shape of RAM.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Memory {
    /// The module to replace.
    pub module: String,
    /// Words.
    pub depth: usize,
    /// Bits in a word.
    pub width: usize,
    /// How many there are in the whole design.
    pub instances: usize,
    /// The same, by their places.
    #[serde(default)]
    pub uses: Vec<MemoryUse>,
}

/// The RAMs of one shape that have the same job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MemoryUse {
    /// The instances that lead there from the top, with `*` for each index.
    pub path: String,
    /// How many have that path.
    pub instances: usize,
    /// What they are for, if the design's author has said.
    pub holds: Option<String>,
}
