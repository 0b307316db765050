//! Logic with state, and its runs.

use flitforge_eda::Deadline;
use rustc_hash::FxHashMap;

use super::exhaustion::equal_gates;
use super::parity::Parities;
use super::{Algebra, Graph, Hints, Lanes, Lit, Node, Values, sums};

/// One bit of state.
#[derive(Clone, Copy)]
pub struct Latch {
    pub state: Lit,
    pub next: Lit,
    /// A constant, or a variable of [`Machine::power_up`].
    pub initial: Lit,
}

/// Each variable of its graph is an input, a latch's state, or a free choice at power-up.
#[derive(Clone, Default)]
pub struct Machine {
    pub graph: Graph,
    pub inputs: Vec<Lit>,
    pub power_up: Vec<Lit>,
    pub latches: Vec<Latch>,
    /// The places among the inputs of those that a random run should seldom set, such as a reset.
    pub rare_inputs: Vec<usize>,
    pub hints: Hints,
}

/// The values of a machine's [`power_up`](Machine::power_up), and of its inputs in each cycle.
#[derive(Clone, Debug)]
pub struct Trace {
    pub power_up: Vec<bool>,
    pub inputs: Vec<Vec<bool>>,
}

impl Machine {
    pub fn input(&mut self) -> Lit {
        self.inputs.push(self.graph.variable());
        self.inputs[self.inputs.len() - 1]
    }

    pub fn rare_input(&mut self) -> Lit {
        self.rare_inputs.push(self.inputs.len());
        self.input()
    }

    pub fn choice_at_power_up(&mut self) -> Lit {
        self.power_up.push(self.graph.variable());
        self.power_up[self.power_up.len() - 1]
    }

    /// `signal` a cycle later, and false in the first.
    pub fn delayed(&mut self, signal: Lit) -> Lit {
        let state = self.graph.variable();
        self.latches.push(Latch { state, next: signal, initial: Lit::FALSE });
        state
    }

    /// Whether `signal` has been true in every cycle up to this one.
    pub fn so_far(&mut self, signal: Lit) -> Lit {
        if signal == Lit::TRUE {
            return signal;
        }
        let state = self.graph.variable();
        let next = self.graph.and(state, signal);
        self.latches.push(Latch { state, next, initial: Lit::TRUE });
        next
    }

    /// Only what `goals` depend on, and the goals in that. A [`Trace`] fits both machines.
    pub fn cone(&self, goals: &[Lit]) -> (Self, Vec<Lit>) {
        self.copy(goals, |is_needed, graph, values| {
            self.graph.evaluate_where(|node| is_needed[node], graph, values)
        })
    }

    /// The same, with one gate for all that are the parity of the same signals.
    pub fn cone_with_shared_parities(&self, goals: &[Lit], deadline: Deadline) -> (Self, Vec<Lit>) {
        let (shared, goals) = self.copy(goals, |is_needed, graph, values| {
            self.graph.evaluate_where(
                |node| is_needed[node],
                &mut Parities::new(graph, deadline),
                values,
            )
        });
        shared.cone(&goals)
    }

    /// The same, with one gate for all that trying every value shows to be equal.
    pub fn cone_with_equal_gates_merged(
        &self,
        goals: &[Lit],
        deadline: Deadline,
    ) -> (Self, Vec<Lit>) {
        self.cone_with_merged(goals, &equal_gates(&self.graph, deadline))
    }

    /// The same, where by its node some gate is known to equal an earlier signal.
    pub fn cone_with_merged(
        &self,
        goals: &[Lit],
        equal: &FxHashMap<usize, Lit>,
    ) -> (Self, Vec<Lit>) {
        let (merged, goals) = self.copy(goals, |_, graph, values| {
            for signal in self.graph.signals() {
                let value = match (self.graph.node(signal), equal.get(&signal.node())) {
                    (Node::Variable, _) => continue,
                    (_, Some(&twin)) => values.get(twin),
                    (Node::And(a, b), _) => graph.and(values.get(a), values.get(b)),
                    (Node::Xor(a, b), _) => graph.xor(values.get(a), values.get(b)),
                };
                values.set(signal, value);
            }
        });
        merged.cone(&goals)
    }

    /// The same, with its sums and products built as the rest of it has them. It has no latches.
    /// Each of `patterns` has a word for each input.
    pub fn cone_with_sums_rebuilt(
        &self,
        goals: &[Lit],
        patterns: &[Vec<u64>],
        deadline: Deadline,
    ) -> (Self, Vec<Lit>) {
        let (mut machine, goals) = self.cone(goals);
        let (sums, inputs) = (std::mem::take(&mut machine.hints.sums), &machine.inputs);
        let replacements =
            sums::rebuilt(&mut machine.graph, &goals, &sums, (inputs, patterns), deadline);
        let goals = machine.graph.with_replacements(&goals, &replacements);
        machine.cone(&goals)
    }

    fn copy(
        &self,
        goals: &[Lit],
        copy_gates: impl FnOnce(&[bool], &mut Graph, &mut Values<Lit>),
    ) -> (Self, Vec<Lit>) {
        let behind = self.latches.iter().map(|at| (at.state.node(), [at.next, at.initial]));
        let behind = FxHashMap::from_iter(behind);
        let is_needed = self.graph.cone(goals, |node| behind.get(&node).copied());

        let (mut cone, mut values) = (Self::default(), self.graph.values());
        self.inputs.iter().for_each(|&old| values.set(old, cone.input()));
        cone.rare_inputs.clone_from(&self.rare_inputs);
        self.power_up.iter().for_each(|&old| values.set(old, cone.choice_at_power_up()));
        let latches = || self.latches.iter().filter(|latch| is_needed[latch.state.node()]);
        latches().for_each(|old| values.set(old.state, cone.graph.variable()));
        copy_gates(&is_needed, &mut cone.graph, &mut values);
        cone.latches.extend(latches().map(|old| {
            let [state, next, initial] = [old.state, old.next, old.initial].map(|l| values.get(l));
            Latch { state, next, initial }
        }));
        let copy =
            |lit: Lit| (is_needed[lit.node()] || lit.constant().is_some()).then(|| values.get(lit));
        cone.hints = self.hints.copied(copy);
        (cone, values.get_all(goals))
    }

    /// The values of `watched` in each cycle of `trace`.
    pub fn replay(&self, trace: &Trace, watched: &[Lit]) -> Vec<Vec<bool>> {
        let lanes = |bits: &[bool]| Vec::from_iter(bits.iter().map(|&bit| u64::from(bit)));
        let mut run = Run::from_power_up(self, &lanes(&trace.power_up));
        let cycle = |inputs: &Vec<bool>| {
            let values = run.cycle(&mut Lanes, &lanes(inputs));
            watched.iter().map(|&lit| values.get(lit) & 1 == 1).collect()
        };
        trace.inputs.iter().map(cycle).collect()
    }
}

/// A machine that goes from cycle to cycle, in any [`Algebra`].
pub struct Run<'a, V> {
    machine: &'a Machine,
    state: Vec<V>,
    values: Values<V>,
}

impl<'a, V: Copy + Default + std::ops::Not<Output = V>> Run<'a, V> {
    pub fn from_power_up(machine: &'a Machine, power_up: &[V]) -> Self {
        let mut values = machine.graph.values();
        machine.power_up.iter().zip(power_up).for_each(|(&lit, &value)| values.set(lit, value));
        let state = machine.latches.iter().map(|latch| values.get(latch.initial)).collect();
        Self { machine, state, values }
    }

    /// `state` has a value for each latch.
    pub fn from_state(machine: &'a Machine, state: Vec<V>) -> Self {
        Self { machine, state, values: machine.graph.values() }
    }

    /// What the latches hold for the next cycle.
    pub fn state(&self) -> &[V] {
        &self.state
    }

    /// The values during the next cycle.
    pub fn cycle(&mut self, algebra: &mut impl Algebra<Value = V>, inputs: &[V]) -> &Values<V> {
        let Machine { graph, latches, .. } = self.machine;
        let variables = latches.iter().map(|latch| &latch.state).chain(&self.machine.inputs);
        for (&variable, &value) in variables.zip(self.state.iter().chain(inputs)) {
            self.values.set(variable, value);
        }
        graph.evaluate(algebra, &mut self.values);
        self.state.clear();
        self.state.extend(latches.iter().map(|latch| self.values.get(latch.next)));
        &self.values
    }
}
