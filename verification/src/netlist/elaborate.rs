//! From a module to its [`Circuit`].

use flitforge_eda::Deadline;
use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::module::is_public;
use super::obstacle::Obstacle;
use super::view::{Boxes, Semantics, View};
use super::{Circuit, Netlist};
use crate::logic::Lit;
use crate::verilog::Finding;

impl View<'_> {
    /// The module `top`, with all its parts flattened but for `boxes`. It has only what an output depends on.
    pub fn circuit(
        self,
        top: &str,
        boxes: &Boxes,
        most_gates: usize,
        deadline: Deadline,
    ) -> Result<Circuit, Obstacle> {
        Draft::of(self, top, boxes, most_gates, deadline)?.finish(false)
    }
}

impl Netlist {
    /// The harness `top`, flattened, with its checks and its named wires.
    pub fn harness(&self, top: &str) -> Result<Circuit, Obstacle> {
        let (view, boxes) =
            (View { netlist: self, semantics: Semantics::default() }, Boxes::default());
        let mut draft = Draft::of(view, top, &boxes, usize::MAX, Deadline::NEVER)?;
        draft.connect_probes()?;
        for scope in 0..draft.scopes.len() {
            for (name, net) in draft.scopes[scope].module.nets.iter().filter(|n| is_public(n.0)) {
                let name = format!("{}{name}", draft.scopes[scope].path);
                draft.circuit.split.extend(net.attributes.get("split").map(|_| name.clone()));
                let value = draft.read(scope, &net.bits(), "")?;
                draft.circuit.wires.insert(name, value);
            }
        }
        draft.finish(true)
    }
}

impl Draft<'_> {
    fn finish(mut self, is_harness: bool) -> Result<Circuit, Obstacle> {
        self.check_write_clocks()?;
        self.drop_needless_latches();
        self.name_registers();
        let are_late = self.view.semantics.doubts_timing.then(|| self.find_late_clocks());
        let mut circuit = std::mem::take(&mut self.circuit);
        let draft = std::mem::take(&mut circuit.gates);
        let (mut sorter, first_site, mut undriven) =
            (draft.sorted(is_harness), circuit.sites.len(), Vec::new());
        let mut note = |wire| {
            undriven.push(wire);
            (first_site + undriven.len() - 1) as u32
        };
        let mut copy = |sorter: &mut super::gates::Sorter, lit: &mut Lit| {
            *lit = sorter.copy(*lit, &mut note).map_err(|path| self.loop_through(&path))?;
            Ok(())
        };

        let Circuit { inputs, outputs, wires, checks, registers, .. } = &mut circuit;
        let signals = [inputs, outputs, wires].into_iter().flat_map(|it| it.values_mut()).flatten();
        let checks = checks.iter_mut().flat_map(|it| [&mut it.is_active, &mut it.condition]);
        signals.chain(checks).try_for_each(|lit| copy(&mut sorter, lit))?;
        // A register is live once its value has been copied, which may bring others to life.
        let places = FxHashMap::from_iter(registers.iter().zip(0..).map(|(it, at)| (it.value, at)));
        let mut live = vec![false; registers.len()];
        for register in registers.iter().filter(|_| is_harness) {
            copy(&mut sorter, &mut { register.value })?;
        }
        while let Some(source) = sorter.copied_sources.pop() {
            let Some(&index): Option<&usize> = places.get(&source) else { continue };
            live[index] = true;
            copy(&mut sorter, &mut registers[index].value)?;
            registers[index].inputs_mut().into_iter().try_for_each(|lit| copy(&mut sorter, lit))?;
        }
        circuit.branches = circuit.branches.iter().filter_map(|&it| sorter.copied(it)).collect();
        let copy = |bit| sorter.copied(bit).or_else(|| sorter.copied(draft.driver(bit)));
        circuit.hints = circuit.hints.copied(copy);
        circuit.hints.sums.sort_by_key(|sum| sum.result.iter().flatten().max().copied());
        circuit.gates = sorter.gates;
        let site = |&wire: &Lit| {
            let (name, place) = self.describe(wire).unwrap_or_default();
            Finding { place, cause: format!("`{name}` has no driver") }
        };
        circuit.sites.extend(undriven.iter().map(site));
        if let Some(are_late) = are_late {
            self.doubt_timing(&mut circuit, &live, &are_late);
        }
        if self.view.semantics.has_two_states {
            circuit.gates.drop_unknowns();
        }
        let mut live = live.into_iter();
        circuit.registers.retain(|_| live.next() == Some(true));
        Ok(circuit)
    }

    fn loop_through(&self, path: &[Lit]) -> Obstacle {
        let mut wires = path.iter().rev().filter_map(|&lit| self.describe(lit));
        let (name, place) = wires.find(|(name, _)| !name.contains('$')).unwrap_or_default();
        Obstacle::Loop(format!("`{name}` at {place}"))
    }
}
