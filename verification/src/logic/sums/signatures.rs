//! What signals do on some inputs, and which of those behaviours a graph has.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sum::{Operator, Sum};
use crate::logic::{Graph, Lit, Node};

pub const PATTERN_WORDS: usize = 32;

/// The variables, and [`PATTERN_WORDS`] times a word for each.
pub type Stimulus<'a> = (&'a [Lit], &'a [Vec<u64>]);

#[derive(Clone, Copy)]
pub struct Signature([u64; PATTERN_WORDS]);

pub struct Signatures {
    /// By node.
    nodes: Vec<Signature>,
    /// The prints of the signals to imitate, and of their inverses.
    known: FxHashSet<u64>,
    /// By print: how many of the graph's first signals have it.
    counts: FxHashMap<u64, u32>,
}

impl Signature {
    pub const ZERO: Self = Self([0; PATTERN_WORDS]);

    fn of(word: impl FnMut(usize) -> u64) -> Self {
        Self(std::array::from_fn(word))
    }

    /// The sum and the carry.
    pub fn added(self, b: Self, c: Self) -> [Self; 2] {
        let (a, b, c) = (self.0, b.0, c.0);
        [
            Self::of(|at| a[at] ^ b[at] ^ c[at]),
            Self::of(|at| a[at] & b[at] | c[at] & (a[at] | b[at])),
        ]
    }

    /// That of an exclusive or is the exclusive or of the operands'.
    pub fn print(&self) -> u64 {
        self.0.iter().fold(0, |print, &word| {
            let mixed = print ^ print << 13;
            let mixed = mixed ^ mixed >> 7;
            mixed ^ mixed << 17 ^ word
        })
    }
}

impl Signatures {
    /// What `goals` need only through the products among `sums` is not to be imitated.
    pub fn of(graph: &Graph, goals: &[Lit], sums: &[Sum], (variables, patterns): Stimulus) -> Self {
        let mut signatures =
            Self { nodes: vec![Signature::ZERO], known: <_>::default(), counts: <_>::default() };
        let given = variables
            .iter()
            .zip(0..)
            .map(|(it, at)| (it.node(), Signature::of(|word| patterns[word][at])));
        signatures.add_nodes(graph, &given.collect());
        let products = sums.iter().filter(|sum| sum.operator == Operator::Multiply);
        let results = FxHashSet::from_iter(
            products.clone().flat_map(|sum| sum.result.iter().flatten()).map(|it| it.node()),
        );
        let mut pending = Vec::from_iter(
            products.flat_map(|sum| sum.operands.concat()).chain(goals.iter().copied()),
        );
        let mut is_outside = vec![false; graph.size()];
        while let Some(lit) = pending.pop() {
            if !std::mem::replace(&mut is_outside[lit.node()], true)
                && !results.contains(&lit.node())
                && let Node::And(a, b) | Node::Xor(a, b) = graph.node(lit)
            {
                pending.extend([a, b]);
            }
        }
        for signal in graph.signals().flat_map(|signal| [signal, !signal]) {
            let print = signatures.get(signal).print();
            *signatures.counts.entry(print).or_default() += 1;
        }
        let others = graph.signals().skip(1).filter(|signal| is_outside[signal.node()]);
        let prints =
            others.flat_map(|signal| [signal, !signal].map(|it| signatures.get(it).print()));
        signatures.known = prints.filter(|&print| print != 0).collect();
        signatures
    }

    /// To the nodes that the graph has gained.
    pub fn extend(&mut self, graph: &Graph) {
        self.add_nodes(graph, &FxHashMap::default());
    }

    fn add_nodes(&mut self, graph: &Graph, variables: &FxHashMap<usize, Signature>) {
        for (index, &node) in graph.nodes().iter().enumerate().skip(self.nodes.len()) {
            let both = |a, b, gate: fn(u64, u64) -> u64| {
                let (a, b) = (self.get(a), self.get(b));
                Signature::of(|at| gate(a.0[at], b.0[at]))
            };
            self.nodes.push(match node {
                Node::And(a, b) => both(a, b, |a, b| a & b),
                Node::Xor(a, b) => both(a, b, |a, b| a ^ b),
                Node::Variable => variables.get(&index).copied().unwrap_or(Signature::ZERO),
            });
        }
    }

    pub fn get(&self, lit: Lit) -> Signature {
        let flips = u64::from(lit.is_inverted()).wrapping_neg();
        Signature::of(|at| self.nodes[lit.node()].0[at] ^ flips)
    }

    /// Whether something else seems to compute the upper half of a result too.
    pub fn has_twins_of(&self, result: &[Option<Lit>]) -> bool {
        let prints = Vec::from_iter(
            result[result.len() / 2..].iter().flatten().map(|&bit| self.get(bit).print()),
        );
        let has_twin = |print: &&u64| **print != 0 && self.counts.get(print) > Some(&1);
        3 * prints.iter().filter(has_twin).count() >= prints.len()
    }

    pub fn has(&self, print: u64) -> bool {
        self.known.contains(&print)
    }
}
