//! Finds the latches that are always open. A `case` that has an arm for every value but no `default`
//! comes to one, since it may run no arm on an X.

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::PASSED_ON;
use super::draft::Draft;
use super::gates::{Gate, Gates};
use crate::logic::{Algebra, Graph, Lanes, Lit, Words, counting};

const MOST_VARIABLES: usize = 16;
const MOST_STEPS: usize = 5000;

impl Draft<'_> {
    /// Makes wires of them.
    pub fn drop_needless_latches(&mut self) {
        let gates = &mut self.circuit.gates;
        let subjects =
            FxHashSet::from_iter(self.subjects.iter().map(|&it| gates.driver(it).node()));
        let (mut answers, keeps) = (FxHashMap::default(), self.view.semantics.branches_see_unknown);
        for (register, (_, cell)) in self.circuit.registers.iter().zip(&self.origins) {
            if cell.kind == "$dlatch" || cell.kind.ends_with("mux") {
                let load = gates.driver(register.load);
                if *answers.entry(load).or_insert_with(|| is_never_zero(gates, load, &subjects)) {
                    let value = match keeps {
                        // A simulator keeps an old value then. What counts is that it need not be X.
                        true => gates.and(register.loaded, load),
                        false => gates.spoilt(register.loaded, !load, PASSED_ON),
                    };
                    gates.replace(register.value, Gate::Wire(value));
                }
            }
        }
    }
}

/// For any values of `subjects`.
fn is_never_zero(gates: &Gates, load: Lit, subjects: &FxHashSet<usize>) -> bool {
    let mut cone = Cone {
        gates,
        subjects,
        graph: Graph::default(),
        copies: FxHashMap::default(),
        variables: Vec::new(),
    };
    let Some(load) = cone.copy(load, &mut { MOST_STEPS }) else { return false };
    let mut values = cone.graph.values();
    cone.variables.len() <= MOST_VARIABLES
        && (0..1 << cone.variables.len()).step_by(64).all(|first| {
            cone.variables
                .iter()
                .zip(0..)
                .for_each(|(&it, place)| values.set(it, counting(first, place)));
            cone.graph.evaluate(&mut Lanes, &mut values);
            values.get(load) == u64::MAX
        })
}

struct Cone<'a> {
    gates: &'a Gates,
    subjects: &'a FxHashSet<usize>,
    graph: Graph,
    copies: FxHashMap<usize, Lit>,
    variables: Vec<Lit>,
}

impl Cone<'_> {
    fn copy(&mut self, lit: Lit, steps: &mut usize) -> Option<Lit> {
        *steps = steps.checked_sub(1)?;
        let lit = self.gates.driver(lit);
        if lit.constant().is_some() {
            return Some(lit);
        } else if let Some(copy) = self.copies.get(&lit.node()) {
            return Some(copy.inverted_if(lit.is_inverted()));
        }
        let gate = Some(self.gates.gate(lit)).filter(|_| !self.subjects.contains(&lit.node()));
        let copy = match gate {
            Some(gate @ (Gate::And(..) | Gate::Xor(..) | Gate::Mux(..))) => {
                let [a, b, c] = gate.operands().map(|operand| self.copy(operand, steps));
                match gate {
                    Gate::And(..) => self.graph.and(a?, b?),
                    Gate::Xor(..) => self.graph.xor(a?, b?),
                    _ => self.graph.mux(a?, b?, c?),
                }
            }
            _ => {
                self.variables.push(self.graph.variable());
                self.variables[self.variables.len() - 1]
            }
        };
        self.copies.insert(lit.node(), copy);
        Some(copy.inverted_if(lit.is_inverted()))
    }
}
