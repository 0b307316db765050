//! Two circuits side by side, on the same inputs.

use indexmap::IndexMap;

use super::Reset;
use super::matching::Matching;
use crate::logic::{Latch, Lit, Machine, Ternary, Trit};
use crate::netlist::{Circuit, Signals};

#[derive(Default)]
pub struct Miter {
    pub machine: Machine,
    pub inputs: Signals,
    pub outputs: IndexMap<String, [Vec<Trit>; 2]>,
    /// By side and register.
    pub states: [Vec<Trit>; 2],
    nexts: [Vec<Trit>; 2],
    clocks: [Vec<Lit>; 2],
}

/// What the registers without an initial value hold at first.
#[derive(Clone, Copy)]
pub enum PowerUp<'a> {
    /// Anything, but matched ones the same.
    Matched(&'a Matching),
    /// X on the gold side, and anything on the other.
    UnknownInGold,
}

impl Miter {
    /// One cycle from any state in which the matched registers agree. The goals are the ways in which
    /// an output or one of those can then differ.
    pub fn of_one_cycle(circuits: &[Circuit; 2], matching: &Matching) -> (Machine, Vec<Lit>) {
        let mut miter = Self::default();
        let mut any_state = |_| Trit::from(miter.machine.input());
        miter.states =
            circuits.each_ref().map(|each| each.registers.iter().map(&mut any_state).collect());
        matching.0.iter().for_each(|&[gold, gate]| miter.states[1][gate] = miter.states[0][gold]);
        miter.add_inputs(circuits);
        miter.add_logic(circuits);

        let mut goals = miter.mismatches().concat();
        let graph = &mut miter.machine.graph;
        for &[gold, gate] in &matching.0 {
            goals.push(miter.nexts[0][gold].is_broken_by(miter.nexts[1][gate], graph));
            goals.push(!graph.equal(&[miter.clocks[0][gold]], &[miter.clocks[1][gate]]));
        }
        (miter.machine, goals)
    }

    /// From power-up, with the reset active in the first cycle and free after it.
    pub fn of_runs(circuits: &[Circuit; 2], power_up: PowerUp, reset: Option<&Reset>) -> Self {
        let mut miter = Self::default();
        let machine = &mut miter.machine;
        let mut initials = circuits.each_ref().map(|circuit| {
            let values = circuit.registers.iter().map(|register| register.initial);
            Vec::from_iter(
                values.map(|value| value.map_or_else(|| machine.choice_at_power_up(), Lit::from)),
            )
        });
        if let PowerUp::Matched(matching) = power_up {
            matching.0.iter().for_each(|&[gold, gate]| initials[1][gate] = initials[0][gold]);
        }
        let starts_unknown = [matches!(power_up, PowerUp::UnknownInGold), false];
        for side in 0..2 {
            let has_unknown = starts_unknown[side] || circuits[side].uses_unknown();
            miter.states[side].extend(circuits[side].registers.iter().map(|_| Trit {
                value: machine.graph.variable(),
                unknown: if has_unknown { machine.graph.variable() } else { Lit::FALSE },
            }));
        }

        miter.add_inputs(circuits);
        if let Some(Reset { name, is_active_high }) = reset {
            let has_started = miter.machine.delayed(Lit::TRUE);
            let pin = &mut miter.inputs[name][0];
            *pin = miter.machine.graph.mux(has_started, *pin, Lit::from(*is_active_high));
        }
        miter.add_logic(circuits);

        for side in 0..2 {
            for (index, &initial) in initials[side].iter().enumerate() {
                let (state, next) = (miter.states[side][index], miter.nexts[side][index]);
                let latches = &mut miter.machine.latches;
                latches.push(Latch { state: state.value, next: next.value, initial });
                if state.unknown != Lit::FALSE {
                    let initial = Lit::from(starts_unknown[side] && initial.constant().is_none());
                    latches.push(Latch { state: state.unknown, next: next.unknown, initial });
                }
            }
        }
        miter
    }

    /// By output and bit: whether the gate side fails to give what the gold side does.
    pub fn mismatches(&mut self) -> Vec<Vec<Lit>> {
        let graph = &mut self.machine.graph;
        let compare = |[gold, gate]: &[Vec<Trit>; 2]| match gold.len() == gate.len() {
            true => {
                gold.iter().zip(gate).map(|(gold, &gate)| gold.is_broken_by(gate, graph)).collect()
            }
            // Only one side connects this input of a box.
            false => vec![Lit::TRUE],
        };
        self.outputs.values().map(compare).collect()
    }

    fn add_inputs(&mut self, circuits: &[Circuit; 2]) {
        for (name, bits) in circuits.iter().flat_map(|circuit| &circuit.inputs) {
            let shared = self.inputs.entry(name.clone()).or_default();
            shared.resize_with(bits.len().max(shared.len()), || self.machine.input());
        }
    }

    fn add_logic(&mut self, circuits: &[Circuit; 2]) {
        for (side, circuit) in circuits.iter().enumerate() {
            let mut values = circuit.graph.values();
            values.set(circuit.unknown, Trit::X);
            for (name, bits) in &circuit.inputs {
                bits.iter()
                    .zip(&self.inputs[name])
                    .for_each(|(&bit, &pin)| values.set(bit, pin.into()));
            }
            let registers = || circuit.registers.iter();
            registers()
                .zip(&self.states[side])
                .for_each(|(each, &state)| values.set(each.state, state));
            circuit.graph.evaluate(&mut Ternary(&mut self.machine.graph), &mut values);

            for (name, bits) in &circuit.outputs {
                self.outputs.entry(name.clone()).or_default()[side] = values.get_all(bits);
            }
            self.nexts[side] = registers().map(|each| values.get(each.next)).collect();
            self.clocks[side] = registers().map(|each| values.get(each.clock).value).collect();
        }
    }
}
