//! A module while it is being built: its nets, and what has been assigned to them so far.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use rust_hdl::core::prelude::AtomKind;
use rustc_hash::FxHashMap;

use super::scope::{Part, PartKind, Scope, Source};
use super::signal::{Address, SignalInfo, SignalType};
use crate::netlist::{Broadcast, Instance, Module, Net, NetId, NodeId, Op, Path, Register, Role};

/// A refusal of the statement that is being lowered.
pub(super) type Lowered<T> = Result<T, String>;

/// A problem within one block, which does not know where it is instantiated.
pub(super) struct Refusal {
    pub problem: String,
    /// The file and line.
    pub source: Option<String>,
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(problem: T) -> Self {
        Self { problem: problem.into(), source: None }
    }
}

pub(super) struct Described {
    pub module: Module,
    /// The line of each net's first assignment.
    pub lines: FxHashMap<NetId, usize>,
    /// By instance.
    pub clocks: BTreeMap<usize, Derivation>,
}

/// A value, with the width and the sign that it has in Rust.
#[derive(Clone)]
pub(super) enum Typed {
    /// A Rust integer, which takes the type of the signal that it meets. It may have a name.
    Integer(BigInt, String),
    /// One of two integers, or of more in turn.
    Either(NodeId, Box<[Typed; 2]>),
    Bits {
        node: NodeId,
        signed: bool,
    },
    Clock(Derivation),
    /// What a statement gives.
    Nothing,
}

/// What a signal or a `let` stands for.
#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Net {
        net: NetId,
        signed: bool,
    },
    Constant {
        node: NodeId,
        signed: bool,
    },
    OwnClock,
    /// An index into [`Lowering::unclocked`].
    PartClock(usize),
}

#[derive(Default)]
pub(super) struct Lowering {
    pub module: Module,
    pub symbols: FxHashMap<Address, Symbol>,
    /// What has been assigned to each net on the way to the current statement.
    pub assigned: Vec<Option<NodeId>>,
    /// Each part that has a clock, until that is connected.
    pub unclocked: Vec<Option<Path>>,
    /// For each of those: its instance, unless it is not printed as one.
    pub clocked_instances: Vec<Option<usize>>,
    pub clocks: BTreeMap<usize, Derivation>,
    /// Whether a signal decides if the current statement runs.
    pub is_conditional: bool,
    pub line: Option<usize>,
    /// The comment that the next assignment takes.
    pub comment: &'static str,
    lines: FxHashMap<NetId, usize>,
    /// The constants that were given each name.
    names: FxHashMap<String, Vec<NodeId>>,
}

impl Lowering {
    pub fn of(module: Module) -> Self {
        Self { module, ..Self::default() }
    }

    pub fn new(scope: &Scope, source: Source) -> Self {
        let module = Module {
            file: source.portable_file(),
            about: [source.contract, source.about],
            clocked: scope.signals.iter().any(|it| it.is_port() && it.of_type == SignalType::Clock),
            is_inline: source.is_inline,
            ..Module::default()
        };
        let mut lowering = Self::of(module);
        scope.signals.iter().for_each(|signal| lowering.declare_own(signal, &source));
        scope.parts.iter().for_each(|part| lowering.declare_part(part, &source));
        if !source.is_plain && lowering.module.clocked {
            lowering.unclocked.fill(None);
            for Register { d, q, .. } in lowering.module.registers.clone() {
                lowering.assigned[d] = Some(lowering.settled(q));
            }
        }
        lowering.module.block = source.block;
        lowering
    }

    fn declare_own(&mut self, signal: &SignalInfo, source: &Source) {
        let signed = signal.of_type == SignalType::Signed;
        let role = match signal.kind {
            AtomKind::InputParameter => Role::Input,
            AtomKind::OutputParameter => Role::Output,
            _ => Role::Local,
        };
        let symbol = match &signal.constant {
            Some(value) => {
                let node = self.named(value, signal.width, &signal.path.flat().to_uppercase());
                Symbol::Constant { node, signed }
            }
            // The scan has refused any other port that is a clock; a local one stays unknown.
            None if signal.of_type == SignalType::Clock && signal.is_port() => Symbol::OwnClock,
            None if signal.of_type == SignalType::Clock => return,
            None => {
                let net = Net::new(signal.path.clone(), signal.width, role);
                let net = self.add_net(Net { doc: source.doc_of(&signal.path), ..net });
                Symbol::Net { net, signed }
            }
        };
        self.symbols.insert(signal.address, symbol);
    }

    fn declare_part(&mut self, part: &Part, source: &Source) {
        let mut pins = Vec::new();
        for port in &part.ports {
            let symbol = if port.of_type == SignalType::Clock {
                self.unclocked.push(Some(part.path.clone()));
                let is_printed = matches!(part.kind, PartKind::Instance { is_inline: false, .. });
                self.clocked_instances.push(is_printed.then_some(self.module.instances.len()));
                Symbol::PartClock(self.unclocked.len() - 1)
            } else {
                let role = if port.is_input() { Role::PartInput } else { Role::PartOutput };
                let net = self.add_net(Net::new(part.path.join(&port.path.0), port.width, role));
                pins.push((port.path.clone(), net));
                Symbol::Net { net, signed: port.of_type == SignalType::Signed }
            };
            self.symbols.insert(port.address, symbol);
        }
        let (path, doc) = (part.path.clone(), source.doc_of(&part.path));
        match part.kind {
            PartKind::Register { ref reset } => {
                let (d, q, reset) = (pins[0].1, pins[1].1, reset.clone());
                self.module.registers.push(Register { path, doc, d, q, reset, matters: None });
            }
            PartKind::Instance { definition, .. } => {
                self.module.instances.push(Instance {
                    path,
                    doc,
                    definition,
                    pins,
                    ..Instance::default()
                });
            }
            PartKind::Broadcast { name, is_source } => {
                self.module.broadcasts.push(Broadcast { name, net: pins[0].1, is_source });
            }
        }
    }

    pub fn add_net(&mut self, net: Net) -> NetId {
        self.module.nets.push(net);
        self.assigned.push(None);
        self.module.nets.len() - 1
    }

    pub fn settled(&mut self, net: NetId) -> NodeId {
        self.module.graph.node(Op::Net(net), self.module.nets[net].width)
    }

    /// The low bits of `value`. A truth has no name, so that it can rule out a branch.
    pub fn named(&mut self, value: &BigInt, width: usize, name: &str) -> NodeId {
        let graph = &mut self.module.graph;
        let (_, value) = (value & ((BigInt::from(1) << width) - 1_u8)).into_parts();
        if name.is_empty() || width <= 1 {
            return graph.constant(value, width);
        }
        let namesakes = self.names.entry(name.to_owned()).or_default();
        let is_same =
            |&&node: &&NodeId| graph.width(node) == width && graph.value(node) == Some(&value);
        if let Some(&known) = namesakes.iter().find(is_same) {
            return known;
        }
        let own = match namesakes.len() {
            0 => name.to_owned(),
            _ if namesakes.iter().all(|&node| graph.width(node) != width) => {
                format!("{name}_W{width}")
            }
            earlier => format!("{name}_V{earlier}"),
        };
        namesakes.push(graph.node(Op::Named(own, value), width));
        namesakes[namesakes.len() - 1]
    }

    /// Makes `value` the net's value so far.
    pub fn record(&mut self, net: NetId, value: NodeId) {
        let module = &mut self.module;
        module
            .earlier_values
            .extend(self.assigned[net].replace(value).map(|earlier| (earlier, net)));
        module.purposes.resize(module.graph.len(), net);
        let comment = std::mem::take(&mut self.comment);
        if !comment.is_empty() {
            module.nets[net].comments.push(comment);
        }
        if let Some(line) = self.line {
            self.lines.entry(net).or_insert(line);
        }
    }

    pub fn refusal(&self, problem: String) -> Refusal {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        Refusal { problem, source: Some(format!("{}{line}", self.module.file)) }
    }

    /// Gives each net its last assignment, which must leave nothing to an earlier cycle.
    pub fn finish(mut self) -> Result<Described, Refusal> {
        self.line = None;
        if let Some(part) = self.unclocked.iter().flatten().next() {
            let advice = "give the block a `clock`, and with `#[hdl_gen]` name the part in \
                `dff_setup!` or `clock!`";
            return Err(self.refusal(format!("`{part}` has no clock; {advice}")));
        }
        for (id, value) in std::mem::take(&mut self.assigned).into_iter().enumerate() {
            if let Some(latch) = value.and_then(|value| self.module.graph.unassigned(value)) {
                self.line = self.lines.get(&latch).copied();
                let path = &self.module.nets[latch].path;
                let problem = format!("`{path}` would be a latch: assign all of it on every path");
                return Err(self.refusal(problem));
            }
            let net = &self.module.nets[id];
            if value.is_none() && matches!(net.role, Role::Output | Role::PartInput) {
                return Err(self.refusal(format!("nothing drives `{}`", net.path)));
            }
            self.module.nets[id].value = value;
        }
        self.module.purposes.resize(self.module.graph.len(), 0);
        Ok(Described { module: self.module, lines: self.lines, clocks: self.clocks })
    }
}

/// What sets a clock apart from the block's own.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Derivation {
    pub clk: Option<NodeId>,
    pub rst: Option<NodeId>,
    pub enable: Option<NodeId>,
}
