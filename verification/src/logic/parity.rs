//! Merges gates that are the parity of the same signals.
//!
//! Synthesis regroups the XOR trees of CRCs, ECC and hashes, and a SAT solver takes exponential time to
//! see that two such trees agree.

use std::collections::BTreeSet;

use flitforge_eda::Deadline;
use rustc_hash::FxHashMap;

use super::{Algebra, Graph, Lit, Node};

/// A parity of more signals counts as a signal of its own.
const MOST_TERMS: usize = 1024;
const MOST_CUTS: usize = 12;
const MOST_STEPS: usize = 256;
/// The truth tables of a cut's leaves.
const LEAF_TABLES: [u8; 3] = [0xaa, 0xcc, 0xf0];

/// Signals that decide a gate's value, none of them inverted.
type Cut = BTreeSet<Lit>;

/// Adds gates to a graph, but until the deadline no second one for a parity that it has.
pub struct Parities<'a> {
    graph: &'a mut Graph,
    deadline: Deadline,
    /// For each XOR node, the signals that it is the parity of.
    terms: FxHashMap<Lit, BTreeSet<Lit>>,
    by_terms: FxHashMap<BTreeSet<Lit>, Lit>,
    cuts: FxHashMap<Lit, Vec<Cut>>,
}

impl<'a> Parities<'a> {
    pub fn new(graph: &'a mut Graph, deadline: Deadline) -> Self {
        let (terms, by_terms, cuts) = Default::default();
        Self { graph, deadline, terms, by_terms, cuts }
    }

    fn terms_of(&self, signal: Lit) -> BTreeSet<Lit> {
        let itself = || BTreeSet::from_iter(Some(plain(signal)).filter(|&lit| lit != Lit::FALSE));
        self.terms.get(&plain(signal)).cloned().unwrap_or_else(itself)
    }

    /// The smallest few cuts of a gate with these operands.
    fn cuts_of(&self, operands: [Lit; 2]) -> Vec<Cut> {
        let [left, right] = operands.map(|operand| {
            let deeper = self.cuts.get(&plain(operand)).into_iter().flatten().cloned();
            Vec::from_iter(deeper.chain([Cut::from([plain(operand)])]))
        });
        let unions = left.iter().flat_map(|left| right.iter().map(move |right| left | right));
        let mut cuts = Vec::from_iter(unions.filter(|cut| cut.len() <= LEAF_TABLES.len()));
        cuts.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        cuts.dedup();
        cuts.truncate(MOST_CUTS);
        cuts
    }

    /// `None` if that takes more than `steps`: paths part and meet, so their number can explode.
    fn truth_table(&self, signal: Lit, cut: &Cut, steps: &mut usize) -> Option<u8> {
        *steps = steps.checked_sub(1)?;
        let leaf = cut.iter().position(|&leaf| leaf == plain(signal));
        let mut table_of = |operand| self.truth_table(operand, cut, steps);
        let table = match (leaf, self.graph.node(signal)) {
            (Some(leaf), _) => LEAF_TABLES[leaf],
            (None, Node::And(a, b)) => table_of(a)? & table_of(b)?,
            (None, Node::Xor(a, b)) => table_of(a)? ^ table_of(b)?,
            (None, Node::Variable) => unreachable!("every path to a variable crosses the cut"),
        };
        Some(if signal.is_inverted() { !table } else { table })
    }

    /// Works out the cuts of `gate`, and keeps them for the gates that it feeds.
    fn note(&mut self, gate: Lit) -> &[Cut] {
        if let Node::And(a, b) | Node::Xor(a, b) = self.graph.node(gate) {
            let cuts = self.cuts_of([a, b]);
            self.cuts.insert(plain(gate), cuts);
        }
        self.cuts.get(&plain(gate)).map_or(&[], Vec::as_slice)
    }
}

impl Algebra for Parities<'_> {
    type Value = Lit;

    /// A netlist may spell an XOR out in other gates.
    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let gate = self.graph.and(a, b);
        if self.deadline.has_passed() {
            return gate;
        }
        for cut in self.note(gate).to_vec() {
            let parity = LEAF_TABLES[..cut.len()].iter().fold(0, |table, leaf| table ^ leaf);
            let table = self.truth_table(gate, &cut, &mut { MOST_STEPS });
            if let Some(difference @ (0 | u8::MAX)) = table.map(|table| table ^ parity) {
                let start = Lit::from(difference != 0);
                return cut.into_iter().fold(start, |sum, leaf| self.xor(sum, leaf));
            }
        }
        gate
    }

    fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        if self.deadline.has_passed() {
            return self.graph.xor(a, b);
        }
        let terms = &self.terms_of(a) ^ &self.terms_of(b);
        let sum = match self.by_terms.get(&terms) {
            Some(&known) => known,
            None if terms.len() <= 1 => terms.first().copied().unwrap_or(Lit::FALSE),
            None => {
                let gate = self.graph.xor(plain(a), plain(b));
                self.note(gate);
                if terms.len() <= MOST_TERMS {
                    self.terms.insert(gate, terms.clone());
                    self.by_terms.insert(terms, gate);
                }
                gate
            }
        };
        sum.inverted_if(a.is_inverted() != b.is_inverted())
    }
}

fn plain(signal: Lit) -> Lit {
    signal.inverted_if(signal.is_inverted())
}

#[cfg(test)]
mod tests {
    use rand::seq::{IndexedRandom, SliceRandom};
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::logic::Lanes;

    fn xor_of_nands(gates: &mut Parities, a: Lit, b: Lit) -> Lit {
        let not_both = !gates.and(a, b);
        let (only_a, only_b) = (gates.and(a, not_both), gates.and(b, not_both));
        !gates.and(!only_a, !only_b)
    }

    #[test]
    fn a_parity_in_another_order_and_of_other_gates_is_the_same_node() {
        let mut graph = Graph::default();
        let mut inputs = graph.variables(200);
        let mut gates = Parities::new(&mut graph, Deadline::NEVER);
        let plain = inputs.iter().fold(Lit::FALSE, |sum, &input| gates.xor(sum, input));
        inputs.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
        let spelt = inputs.into_iter().reduce(|sum, input| xor_of_nands(&mut gates, sum, input));
        assert_eq!(spelt, Some(plain));
    }

    #[test]
    fn every_gate_of_random_logic_keeps_its_truth_table() {
        for seed in 0..500 {
            let (mut random, mut graph) = (ChaCha8Rng::seed_from_u64(seed), Graph::default());
            let table = |input: usize| (0..64).fold(0u64, |t, row| t | (row >> input & 1) << row);
            let inputs = Vec::from_iter((0..6).map(|input| (graph.variable(), table(input))));
            let (mut gates, mut signals) =
                (Parities::new(&mut graph, Deadline::NEVER), inputs.clone());
            for _ in 0..100 {
                let [(a, x), (b, y)] = [(); 2].map(|()| {
                    let &(signal, table) = signals.choose(&mut random).unwrap();
                    if random.random() { (!signal, !table) } else { (signal, table) }
                });
                signals.push(match random.random_range(0..3) {
                    0 => (gates.and(a, b), x & y),
                    1 => (gates.xor(a, b), x ^ y),
                    _ => (xor_of_nands(&mut gates, a, b), x ^ y),
                });
            }
            let mut values = graph.values();
            inputs.into_iter().for_each(|(input, table)| values.set(input, table));
            graph.evaluate(&mut Lanes, &mut values);
            assert!(signals.iter().all(|&(signal, table)| values.get(signal) == table), "{seed}");
        }
    }
}
