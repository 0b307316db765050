//! A module with its parts flattened into gates and registers.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::logic::{Graph, Lit};

/// Words by their names, each with its lowest bit first.
pub type Signals = IndexMap<String, Vec<Lit>>;

#[derive(Default)]
pub struct Circuit {
    pub graph: Graph,
    /// The module's own, the outputs of the parts that are boxed, and wires without a driver.
    pub inputs: Signals,
    /// The module's own, and the inputs of the parts that are boxed.
    pub outputs: Signals,
    pub registers: Vec<Register>,
    /// The variable that stands for every X.
    pub unknown: Lit,
    // For a proof:
    pub checks: Vec<Check>,
    /// The named wires of its harness.
    pub wires: Signals,
    /// The inputs whose values are to be tried one by one.
    pub split: Vec<String>,
}

/// One bit of state.
#[derive(Clone)]
pub struct Register {
    /// Each wire that it drives directly, with the bit's index there.
    pub names: Vec<(String, usize)>,
    pub state: Lit,
    pub next: Lit,
    /// It takes `next` when this rises.
    pub clock: Lit,
    pub initial: Option<bool>,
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
    pub(super) fn without_dead_registers(mut self) -> Self {
        let behind = self.registers.iter().map(|each| (each.state.node(), [each.next, each.clock]));
        let behind = FxHashMap::from_iter(behind);
        let outputs = Vec::from_iter(self.outputs.values().flatten().copied());
        let is_live = self.graph.cone(&outputs, |node| behind.get(&node).copied());
        self.registers.retain(|each| is_live[each.state.node()]);
        self
    }

    pub fn uses_unknown(&self) -> bool {
        let outputs = self.outputs.values().flatten().copied();
        let roots = Vec::from_iter(outputs.chain(self.registers.iter().map(|each| each.next)));
        self.graph.cone(&roots, |_| None)[self.unknown.node()]
    }

    /// The one input that clocks every register, and whether by its rising edge. `None` without
    /// registers.
    pub fn clock(&self) -> Result<Option<(&str, bool)>, String> {
        let Some(first) = self.registers.first() else { return Ok(None) };
        let is_clock = |bits: &Vec<Lit>| bits.len() == 1 && bits[0].node() == first.clock.node();
        let Some((name, _)) = self.inputs.iter().find(|(_, bits)| is_clock(bits)) else {
            return Err(format!("the clock of `{}` is not an input", first.name()));
        };
        match self.registers.iter().find(|each| each.clock != first.clock) {
            Some(other) => {
                Err(format!("`{}` has another clock or edge than `{}`", other.name(), first.name()))
            }
            None => Ok(Some((name, !first.clock.is_inverted()))),
        }
    }
}

impl Register {
    pub fn name(&self) -> &str {
        self.names.first().map_or("a register", |(name, _)| name)
    }
}
