//! A module with its parts flattened into gates and registers.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::gates::{Gate, Gates};
use crate::logic::{Hints, Lit};
use crate::verilog::Finding;

/// Words by their names, each with its lowest bit first.
pub type Signals = IndexMap<String, Vec<Lit>>;

#[derive(Default)]
pub struct Circuit {
    pub gates: Gates,
    /// The module's own, and the outputs of the parts that are boxed.
    pub inputs: Signals,
    /// The module's own, and the inputs of the parts that are boxed.
    pub outputs: Signals,
    /// The inputs that come from boxes.
    pub boxed_inputs: Vec<String>,
    pub registers: Vec<Register>,
    /// Where each X comes from.
    pub sites: Vec<Finding>,
    /// The conditions of `if` and `case`.
    pub branches: Vec<Lit>,
    pub hints: Hints,
    // For a proof:
    pub checks: Vec<Check>,
    /// The named wires of its harness.
    pub wires: Signals,
    /// The inputs whose values are to be tried one by one.
    pub split: Vec<String>,
}

/// One bit of a flip-flop or a latch.
#[derive(Clone, Default)]
pub struct Register {
    /// Of each wire that it drives directly.
    pub names: Vec<Name>,
    /// What it shows: `loaded` while `load` is 1, and else what it has stored.
    pub value: Lit,
    /// It stores `next` when this rises. A latch has none.
    pub clock: Lit,
    pub next: Lit,
    pub load: Lit,
    pub loaded: Lit,
    pub initial: Option<bool>,
    /// The same for the bits of one variable, unless that is a memory.
    pub word: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name {
    pub word: Arc<str>,
    /// As the source has it, unless the word has one bit.
    pub index: Option<i64>,
}

/// An `assert`, `assume` or `cover`.
pub struct Check {
    /// Its label or else its place, after the names of the instances that lead to it.
    pub name: String,
    pub kind: CheckKind,
    pub is_active: Lit,
    pub condition: Lit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CheckKind {
    Assert,
    Assume,
    Cover,
}

impl Circuit {
    /// By node: whether `roots` depend on it, also through the pins of a register that `through` gives.
    pub fn cone<const N: usize>(
        &self,
        roots: &[Lit],
        through: fn(&Register) -> [Lit; N],
    ) -> Vec<bool> {
        let registers = self.registers.iter().map(|each| (each.value.node(), each));
        let registers = FxHashMap::from_iter(registers.filter(|_| N > 0));
        self.gates.cone(roots, |source, pending| {
            pending.extend(registers.get(&source.node()).into_iter().flat_map(|it| through(it)));
        })
    }

    /// One of each register.
    pub fn pins(&self, pin: fn(&Register) -> Lit) -> Vec<Lit> {
        self.registers.iter().map(pin).collect()
    }

    /// By register: whether an X can get into it, if those of `at_first` have one.
    pub fn may_be_unknown(&self, at_first: impl Fn(usize) -> bool) -> Vec<bool> {
        const MOST_PASSES: usize = 32;
        let mut marks = Vec::from_iter((0..self.registers.len()).map(at_first));
        let mut is_marked = vec![false; self.gates.size()];
        for _ in 0..MOST_PASSES {
            let registers = self.registers.iter().zip(&marks);
            registers.for_each(|(register, &mark)| is_marked[register.value.node()] = mark);
            // An operation that only passes an X on has `when` marked.
            self.gates.spread(&mut is_marked, |gate| self.makes_unknown(gate));
            let is_reached = |each: &Register| {
                is_marked[each.value.node()]
                    || each.inputs().iter().any(|pin| is_marked[pin.node()])
            };
            let reached = Vec::from_iter(self.registers.iter().map(is_reached));
            if std::mem::replace(&mut marks, reached) == marks {
                return marks;
            }
        }
        vec![true; marks.len()]
    }

    /// The sites whose X may get as far as an `if` or a `case`.
    pub fn sites_of_branches(&self) -> Vec<Finding> {
        let is_needed = self.cone(&self.branches, Register::inputs);
        let nodes = (0..is_needed.len()).filter(|&node| is_needed[node]);
        let sites = nodes.filter_map(|node| match self.gates.gate(Lit::of_node(node)) {
            Gate::Spoilt { site, .. } if site != PASSED_ON => Some(&self.sites[site as usize]),
            _ => None,
        });
        IndexSet::<_>::from_iter(sites).into_iter().cloned().collect()
    }

    fn makes_unknown(&self, gate: Gate) -> bool {
        matches!(gate, Gate::Spoilt { site, .. } if site != PASSED_ON)
    }
}

/// The site of an operation that makes a whole word X if any bit of its operands is.
pub const PASSED_ON: u32 = 0;

impl Register {
    /// A word that keeps what it powers up with.
    pub fn held(gates: &mut Gates, name: &str, width: usize) -> Vec<Self> {
        let bit = |(value, index)| {
            let names = vec![Name { word: name.into(), index: Some(index) }];
            Self { names, value, ..Self::default() }
        };
        gates.sources(width).into_iter().zip(0..).map(bit).collect()
    }

    pub fn name(&self) -> String {
        match self.names.first() {
            Some(Name { word, index: Some(index) }) => format!("{word}[{index}]"),
            Some(Name { word, index: None }) => word.to_string(),
            None => "a register".to_owned(),
        }
    }

    pub fn inputs(&self) -> [Lit; 4] {
        [self.clock, self.next, self.load, self.loaded]
    }

    pub fn inputs_mut(&mut self) -> [&mut Lit; 4] {
        [&mut self.clock, &mut self.next, &mut self.load, &mut self.loaded]
    }
}
