//! The typed netlist between rust-hdl's syntax tree and Verilog.
//!
//! Every node is unsigned and has an exact width, and the operands of an operator are equally wide.
//! Verilog's rules for widening by context therefore never change a value.

mod graph;
mod loops;
mod usage;

pub(crate) use graph::{BinaryOp, Graph, NodeId, Op, ReduceOp};
pub(crate) use loops::{Paths, combinational_paths};
pub(crate) use usage::Usage;

use num_bigint::BigUint;

use crate::primitives::{RamShape, SelectorShape};

/// An index into [`Module::nets`].
pub(crate) type NetId = usize;
/// An index into the design's distinct definitions.
pub(crate) type DefinitionId = usize;

/// What becomes one Verilog module. Equal definitions are merged.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Definition {
    Logic(Module),
    Ram(RamShape),
    Selector(SelectorShape),
}

impl Definition {
    /// How many of the ports `clk` and `rst` it has.
    pub fn clock_pins(&self) -> usize {
        match self {
            Self::Logic(module) if module.clocked => 2,
            Self::Ram(_) => 1,
            _ => 0,
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Module {
    pub block: String,
    pub about: String,
    pub clocked: bool,
    pub graph: Graph,
    pub nets: Vec<Net>,
    pub registers: Vec<Register>,
    pub instances: Vec<Instance>,
}

/// A signal of the block, or a port signal of one of its parts.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Net {
    pub path: Path,
    pub width: usize,
    pub role: Role,
    /// What the block drives it with, if the block drives it.
    pub value: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Input,
    Output,
    Local,
    PartInput,
    PartOutput,
}

impl Role {
    pub fn is_port(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Register {
    pub path: Path,
    pub d: NetId,
    pub q: NetId,
    pub reset: Option<BigUint>,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub path: Path,
    pub definition: DefinitionId,
    /// The part's port signals in its own order, each with its path inside the part.
    pub pins: Vec<(Path, NetId)>,
}

/// Field names and `Vec` indices joined by `$`, as rust-hdl spells them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Path(pub String);

impl Path {
    pub fn join(&self, inner: &str) -> Self {
        Self(if self.0.is_empty() { inner.to_owned() } else { format!("{}${inner}", self.0) })
    }

    /// A Verilog name for this one signal or part.
    pub fn flat(&self) -> String {
        self.0.replace('$', "_").replace(RAW, "")
    }

    /// The Verilog name that all elements of a `Vec` share.
    pub fn packed(&self) -> String {
        self.fields().collect::<Vec<_>>().join("_")
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.0.split('$').filter(|step| !is_index(step)).map(|field| field.trim_start_matches(RAW))
    }
}

/// Stands before a field that is named with a Rust keyword.
const RAW: &str = "r#";

fn is_index(step: &str) -> bool {
    step.starts_with(|first: char| first.is_ascii_digit())
}

/// As in Rust source.
impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.split('$').enumerate().try_for_each(|(at, step)| match at {
            _ if is_index(step) => write!(f, "[{step}]"),
            0 => write!(f, "{step}"),
            _ => write!(f, ".{step}"),
        })
    }
}

/// Groups port signals into packed ports, in the order of first appearance.
pub(crate) fn pack<'a, T>(
    signals: impl IntoIterator<Item = (&'a Path, T)>,
) -> Vec<(String, Vec<T>)> {
    let mut ports: Vec<(String, Vec<T>)> = Vec::new();
    for (path, signal) in signals {
        let name = path.packed();
        match ports.iter_mut().find(|(known, _)| *known == name) {
            Some((_, elements)) => elements.push(signal),
            None => ports.push((name, vec![signal])),
        }
    }
    ports
}
