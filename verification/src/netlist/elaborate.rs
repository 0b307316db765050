//! From a module to its [`Circuit`].

use rustc_hash::FxHashSet;

use super::draft::Draft;
use super::json::{Bit, is_public};
use super::resolve::{Loop, Resolver};
use super::{Boxes, Cell, Circuit, Netlist, Signals};
use crate::logic::Lit;

/// Why a module cannot be turned into a circuit.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("it is too large to flatten")]
    TooLarge,
    #[error("the module `{0}` has no body")]
    NoBody(String),
    #[error("`{0}` has more than one driver")]
    Conflict(String),
    #[error("there is a combinational loop through `{0}`")]
    Loop(String),
    #[error("only synchronous logic is supported, and not {0}")]
    Unsupported(String),
    #[error("the probed `{target}` {problem}")]
    Probe { target: String, problem: String },
}

impl Obstacle {
    pub(super) fn cell(cell: &Cell) -> Self {
        // That is what `async2sync` makes of a latch.
        let is_latch = matches!(cell.kind.as_str(), "$ff" | "$_FF_");
        let what = if is_latch { "a latch".to_owned() } else { format!("a `{}` cell", cell.kind) };
        let place = cell.attributes.get("src").map(|place| format!(" at {place}"));
        Self::Unsupported(what + &place.unwrap_or_default())
    }

    pub(super) fn inout(port: &str) -> Self {
        Self::Unsupported(format!("the inout port `{port}`"))
    }
}

impl Netlist {
    /// The module `top`, with all its parts flattened but for `boxes`. It has only the registers that an output depends on.
    pub fn circuit(
        &self,
        top: &str,
        boxes: &Boxes,
        most_gates: usize,
    ) -> Result<Circuit, Obstacle> {
        Ok(Draft::of(self, top, boxes, most_gates, true)?.finish()?.without_dead_registers())
    }

    /// The harness `top`, flattened. Each X is a free input.
    pub fn harness(&self, top: &str) -> Result<Circuit, Obstacle> {
        let boxes = Boxes::default();
        let mut draft = Draft::of(self, top, &boxes, usize::MAX, false)?;
        draft.connect_probes()?;
        for scope in 0..draft.scopes.len() {
            for (name, net) in draft.scopes[scope].module.nets.iter().filter(|n| is_public(n.0)) {
                let name = format!("{}{name}", draft.scopes[scope].path);
                draft.circuit.split.extend(net.attributes.get("split").map(|_| name.clone()));
                let value = draft.read(scope, &net.bits)?;
                draft.circuit.wires.insert(name, value);
            }
        }
        draft.finish()
    }
}

impl Draft<'_> {
    fn finish(mut self) -> Result<Circuit, Obstacle> {
        let mut circuit = std::mem::take(&mut self.circuit);
        let draft = std::mem::take(&mut circuit.graph);
        let mut resolver = Resolver::new(&draft, &self.drivers);
        resolve(&mut circuit, &mut resolver).map_err(|Loop(path)| {
            Obstacle::Loop(path.iter().rev().find_map(|&lit| self.name_of(lit)).unwrap_or_default())
        })?;

        let states = circuit.registers.iter().map(|each| &each.state);
        let known = circuit.inputs.values().flatten().chain(states).chain([&circuit.unknown]);
        let known = FxHashSet::from_iter(known.copied());
        for &(in_draft, variable) in resolver.free.iter().filter(|(_, new)| !known.contains(new)) {
            let name = self.name_of(in_draft).unwrap_or_else(|| "X".into());
            circuit.inputs.entry(name).or_default().push(variable);
        }
        circuit.graph = resolver.graph;
        Ok(circuit)
    }

    /// `None` unless it is the bit of a wire.
    fn name_of(&self, lit: Lit) -> Option<String> {
        self.scopes.iter().find_map(|scope| {
            let wire = lit.node().checked_sub(scope.wires.first()?.node())?;
            (wire < scope.wires.len()).then(|| scope.name_of(Bit::Wire(wire)))
        })
    }
}

fn resolve(circuit: &mut Circuit, resolver: &mut Resolver) -> Result<(), Loop> {
    let Circuit { inputs, outputs, registers, unknown, checks, wires, .. } = circuit;
    let signals = [inputs, outputs, wires].into_iter().flat_map(Signals::values_mut).flatten();
    let registers = registers.iter_mut().flat_map(|r| [&mut r.state, &mut r.next, &mut r.clock]);
    let checks = checks.iter_mut().flat_map(|check| [&mut check.is_active, &mut check.condition]);
    for lit in signals.chain(registers).chain(checks).chain([unknown]) {
        *lit = resolver.bit(*lit)?;
    }
    Ok(())
}
