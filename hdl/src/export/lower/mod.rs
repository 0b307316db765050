//! Runs a block's syntax tree symbolically, which gives each net that the block drives one value.

mod expression;
mod integer;
mod names;
mod statement;

use std::collections::HashMap;

use rust_hdl::core::ast::VerilogStatement;
use rust_hdl::core::prelude::AtomKind;

use self::expression::Typed;
use super::error::Refusal;
use super::library::Library;
use super::scan::{Part, PartKind, Scope};
use super::{SignalInfo, SignalType};
use crate::annotation::Annotation;
use crate::netlist::{
    Definition, DefinitionId, Graph, Instance, Module, Net, NetId, NodeId, Path, Register, Role,
};

/// A refusal of the statement that is being lowered.
type Lowered<T> = Result<T, String>;

/// What a name in the tree stands for.
#[derive(Clone)]
enum Symbol {
    Net {
        net: NetId,
        signed: bool,
    },
    /// A constant, or the block's own clock.
    Fixed(Typed),
    /// The clock of a part, and whether it has been connected.
    PartClock {
        connected: bool,
    },
}

#[derive(Default)]
struct Lowering {
    graph: Graph,
    nets: Vec<Net>,
    symbols: HashMap<String, Symbol>,
    /// What has been assigned to each net on the way to the current statement.
    assigned: Vec<Option<NodeId>>,
    /// The line of each net's first assignment.
    lines: HashMap<NetId, usize>,
    /// The loops around the current statement, outermost first.
    loop_variables: Vec<(String, usize)>,
    /// Whether a signal decides if the current statement runs.
    is_conditional: bool,
    line: Option<usize>,
}

/// Adds the block's module to the library, which must have its parts.
pub(super) fn lower(
    scope: &Scope,
    annotation: Annotation,
    statements: &[VerilogStatement],
    library: &mut Library,
) -> Result<DefinitionId, Refusal> {
    let Annotation { block, file, about, constants, .. } = annotation;
    let refusal = |problem, line: Option<usize>| Refusal {
        problem,
        source: Some(line.map_or(file.clone(), |line| format!("{file}:{line}"))),
    };

    let mut lowering = Lowering::default();
    for (name, fixed) in constants {
        let value = lowering.constant(fixed.value, fixed.width, false);
        lowering.symbols.insert(name, Symbol::Fixed(value));
    }
    scope.signals.iter().for_each(|signal| lowering.declare_own(signal));
    let (mut registers, mut instances) = (Vec::new(), Vec::new());
    for part in &scope.parts {
        let (path, pins) = (part.path.clone(), lowering.declare_pins(part));
        match part.kind {
            PartKind::Register { ref reset } => {
                registers.push(Register { path, d: pins[0].1, q: pins[1].1, reset: reset.clone() });
            }
            PartKind::Instance(definition) => instances.push(Instance { path, definition, pins }),
        }
    }

    lowering.assigned = vec![None; lowering.nets.len()];
    lowering.block(statements).map_err(|problem| refusal(problem, lowering.line))?;
    lowering.line = None;
    lowering.settle(scope).map_err(|problem| refusal(problem, lowering.line))?;

    let Lowering { graph, nets, lines, .. } = lowering;
    let clocked =
        scope.signals.iter().any(|port| port.is_port() && port.of_type == SignalType::Clock);
    let module = Module { block, about, clocked, graph, nets, registers, instances };
    library.add(Definition::Logic(module)).map_err(|cycle| {
        let names = Vec::from_iter(cycle.iter().map(|(_, path)| format!("`{path}`")));
        let line = cycle.iter().filter_map(|(net, _)| lines.get(net).copied()).min();
        refusal(format!("a combinational loop runs through {}", names.join(", ")), line)
    })
}

impl Lowering {
    fn declare_own(&mut self, signal: &SignalInfo) {
        let signed = signal.of_type == SignalType::Signed;
        let symbol = match (&signal.constant, signal.kind) {
            (Some(value), _) => {
                Symbol::Fixed(self.constant(value.clone(), Some(signal.width), signed))
            }
            // The scan has refused any other port that is a clock; a local one stays unknown.
            _ if signal.of_type == SignalType::Clock && signal.is_port() => {
                Symbol::Fixed(Typed::Clock)
            }
            _ if signal.of_type == SignalType::Clock => return,
            (_, AtomKind::InputParameter) => self.add_net(signal.path.clone(), signal, Role::Input),
            (_, AtomKind::OutputParameter) => {
                self.add_net(signal.path.clone(), signal, Role::Output)
            }
            _ => self.add_net(signal.path.clone(), signal, Role::Local),
        };
        self.symbols.insert(signal.path.0.clone(), symbol);
    }

    fn declare_pins(&mut self, part: &Part) -> Vec<(Path, NetId)> {
        let mut pins = Vec::new();
        for port in &part.ports {
            let path = part.path.join(&port.path.0);
            let symbol = if port.of_type == SignalType::Clock {
                Symbol::PartClock { connected: false }
            } else {
                pins.push((port.path.clone(), self.nets.len()));
                let role = if port.is_input() { Role::PartInput } else { Role::PartOutput };
                self.add_net(path.clone(), port, role)
            };
            self.symbols.insert(path.0, symbol);
        }
        pins
    }

    fn add_net(&mut self, path: Path, signal: &SignalInfo, role: Role) -> Symbol {
        self.nets.push(Net { path, width: signal.width, role, value: None });
        Symbol::Net { net: self.nets.len() - 1, signed: signal.of_type == SignalType::Signed }
    }

    /// Gives each net its last assignment, which must leave nothing to an earlier cycle.
    fn settle(&mut self, scope: &Scope) -> Lowered<()> {
        for Part { path, .. } in &scope.parts {
            if let Some(Symbol::PartClock { connected: false }) =
                self.symbols.get(&path.join("clock").0)
            {
                return Err(format!("`{path}` has no clock; name it in `dff_setup!` or `clock!`"));
            }
        }
        for (id, &value) in self.assigned.iter().enumerate() {
            if let Some(latch) = value.and_then(|value| self.graph.unassigned(value)) {
                self.line = self.lines.get(&latch).copied();
                let path = &self.nets[latch].path;
                return Err(format!("`{path}` would be a latch: assign all of it on every path"));
            }
            let net = &mut self.nets[id];
            if value.is_none() && matches!(net.role, Role::Output | Role::PartInput) {
                return Err(format!("nothing drives `{}`", net.path));
            }
            net.value = value;
        }
        Ok(())
    }
}
