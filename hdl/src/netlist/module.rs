//! Modules: their nets, registers and instances.

use num_bigint::BigUint;

use super::graph::{Graph, NetId, NodeId};
use super::path::Path;
use super::shapes::{RamShape, SelectorShape};

/// An index into the design's distinct definitions.
pub(crate) type DefinitionId = usize;

/// What becomes one Verilog module. Equal definitions are merged.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Definition {
    Logic(Box<Module>),
    Ram(RamShape),
    Selector(SelectorShape),
    ClockGate,
    Sentinel,
}

impl Definition {
    /// How many of the ports `clk` and `rst` it has.
    pub fn clock_pins(&self) -> usize {
        match self {
            Self::Logic(module) if module.clocked => 2,
            Self::Ram(_) | Self::ClockGate => 1,
            _ => 0,
        }
    }

    pub fn instances(&self) -> &[Instance] {
        match self {
            Self::Logic(module) => &module.instances,
            _ => &[],
        }
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Module {
    pub block: String,
    /// The Rust source.
    pub file: String,
    /// The doc comments of the struct and of its `impl Logic`.
    pub about: [&'static str; 2],
    pub clocked: bool,
    /// Is printed as part of the module around it.
    pub is_inline: bool,
    pub graph: Graph,
    /// By node: the net that it was first computed for.
    pub purposes: Vec<NetId>,
    /// Values that a net had before its last assignment.
    pub earlier_values: Vec<(NodeId, NetId)>,
    pub nets: Vec<Net>,
    pub registers: Vec<Register>,
    pub instances: Vec<Instance>,
    /// The outputs of each part that was inlined.
    pub inlined_outputs: Vec<Vec<NetId>>,
    /// The named constants that an instance sets, with their defaults.
    pub parameters: Vec<Argument>,
    /// Until they have been wired.
    pub broadcasts: Vec<Broadcast>,
}

/// Where a signal is sent or heard that reaches its listeners without ports in the source.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Broadcast {
    pub name: &'static str,
    pub net: NetId,
    pub is_source: bool,
}

/// A signal or a `let` of the block, or a port signal of one of its parts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Net {
    pub path: Path,
    pub width: usize,
    pub role: Role,
    /// What the block drives it with, if the block drives it.
    pub value: Option<NodeId>,
    /// The doc comment of its field.
    pub doc: &'static str,
    /// Those above its assignments.
    pub comments: Vec<&'static str>,
}

impl Net {
    pub fn new(path: Path, width: usize, role: Role) -> Self {
        Self { path, width, role, value: None, doc: "", comments: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Input,
    Output,
    Local,
    /// Only a name for some bits of another net.
    Field,
    PartInput,
    PartOutput,
}

impl Role {
    pub fn is_port(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Register {
    pub path: Path,
    pub doc: &'static str,
    pub d: NetId,
    pub q: NetId,
    pub reset: Option<Reset>,
    /// When it holds something that counts, if the block has said.
    pub matters: Option<NetId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reset {
    pub value: BigUint,
    pub name: Option<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub path: Path,
    pub doc: &'static str,
    pub definition: DefinitionId,
    /// The values of its module's parameters.
    pub arguments: Vec<Argument>,
    /// The part's port signals in its own order, each with its path inside the part.
    pub pins: Vec<(Path, NetId)>,
    /// Its `clk` and `rst`, where they are not the module's.
    pub clock: [Option<NetId>; 2],
}

impl Instance {
    /// In the Verilog.
    pub fn name(&self) -> String {
        format!("u_{}", self.path.flat())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Argument {
    pub origin: Origin,
    pub name: String,
    pub width: usize,
    pub value: BigUint,
}

/// Where a constant stands in a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Node(NodeId),
    /// As the value after reset of the register that has this output.
    Reset(NetId),
}
