//! What a circuit does in one step: its inputs settle, its outputs are seen, and then its clocks move.

use crate::logic::{Algebra, Graph, Lit, Ternary, Trit, Values, Words};
use crate::netlist::{Circuit, Signals, Unknowns};

#[derive(Clone, Copy, Default)]
pub struct Depth {
    /// How many open latches a value may have to go through.
    pub passes: usize,
    /// How many edges may follow from each other.
    pub rounds: usize,
}

pub struct Inputs<'a> {
    pub now: &'a Signals,
    /// Once the clocks have moved.
    pub after: &'a Signals,
    /// Once the first edge has had its effect, which a box may show.
    pub later: &'a Signals,
    /// If all flip-flops are on one edge: whether it comes.
    pub tick: Option<Lit>,
}

pub struct Step {
    /// Of each gate, before the clocks move.
    pub values: Values<Trit>,
    /// By register.
    pub shown: Vec<Trit>,
    pub nexts: Vec<Trit>,
    /// Whether the last round had an edge.
    pub fired_last: Lit,
}

pub struct Stepper<'a> {
    circuit: &'a Circuit,
    depth: Depth,
    graph: &'a mut Graph,
    unknowns: Unknowns<'a>,
    /// By node: whether an asynchronous load depends on it.
    feeds_loads: Vec<bool>,
}

impl<'a> Stepper<'a> {
    pub fn new(
        circuit: &'a Circuit,
        depth: Depth,
        graph: &'a mut Graph,
        unknowns: Unknowns<'a>,
    ) -> Self {
        let loads = Vec::from_iter(circuit.registers.iter().flat_map(|it| [it.load, it.loaded]));
        Self { circuit, depth, graph, unknowns, feeds_loads: circuit.cone(&loads, |_| []) }
    }

    pub fn step(mut self, stored: &[Trit], inputs: &Inputs) -> Step {
        let registers = &self.circuit.registers;
        let shown = self.settle(stored, inputs.now);
        let values = self.evaluate(&shown, inputs.now, true);
        let (mut nexts, mut fired_last) = (shown.clone(), Lit::FALSE);
        if let Some(tick) = inputs.tick {
            let clocked =
                registers.iter().zip(&mut nexts).filter(|(it, _)| it.clock.constant().is_none());
            for (register, next) in clocked {
                let logic = &mut Ternary(self.graph);
                let fires = logic.and(tick.into(), !values.get(register.load));
                *next = logic.mux(fires, values.get(register.next), *next);
            }
            return Step { values, shown, nexts, fired_last };
        }

        let mut clocks = values.get_all(&self.circuit.pins(|each| each.clock));
        for round in 0..self.depth.rounds {
            let inputs = if round == 0 { inputs.after } else { inputs.later };
            // A latch that this edge opens comes too late for it.
            let sampled = self.evaluate(&nexts, inputs, true);
            nexts = self.settle(&nexts, inputs);
            let settled = self.evaluate(&nexts, inputs, true);
            let mut edges = Vec::new();
            for ((register, next), clock) in registers.iter().zip(&mut nexts).zip(&mut clocks) {
                let (logic, was) = (&mut Ternary(self.graph), *clock);
                *clock = settled.get(register.clock);
                let rises = if *clock == was { Trit::default() } else { logic.and(!was, *clock) };
                let fires = logic.and(rises, !settled.get(register.load));
                *next = logic.mux(fires, sampled.get(register.next), *next);
                edges.push(fires.value);
            }
            fired_last = self.graph.any(&edges);
        }
        Step { values, shown, nexts, fired_last }
    }

    /// What the registers show.
    fn settle(&mut self, stored: &[Trit], inputs: &Signals) -> Vec<Trit> {
        (0..self.depth.passes).fold(stored.to_vec(), |shown, _| {
            let values = self.evaluate(&shown, inputs, false);
            let registers = self.circuit.registers.iter().zip(stored);
            let logic = &mut Ternary(self.graph);
            registers
                .map(|(it, &kept)| logic.mux(values.get(it.load), values.get(it.loaded), kept))
                .collect()
        })
    }

    /// All gates, or only those that feed asynchronous loads.
    pub fn evaluate(&mut self, shown: &[Trit], inputs: &Signals, is_whole: bool) -> Values<Trit> {
        let Circuit { gates, registers, .. } = self.circuit;
        let mut values = Values::new(gates.size());
        for (name, bits) in &self.circuit.inputs {
            bits.iter().zip(&inputs[name]).for_each(|(&bit, &pin)| values.set(bit, pin.into()));
        }
        registers.iter().zip(shown).for_each(|(register, &bit)| values.set(register.value, bit));
        let is_wanted = |node: usize| is_whole || self.feeds_loads[node];
        gates.evaluate(is_wanted, self.graph, &mut values, &mut self.unknowns);
        values
    }
}
