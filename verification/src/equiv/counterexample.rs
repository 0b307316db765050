//! A run on which two circuits differ.

use super::miter::Miter;
use crate::logic::{Lit, Trace, Trit};
use crate::netlist::Circuit;
use crate::waves::Waves;

/// Beyond this, the registers are mostly a memory's bits, and are left out of the waves.
const MOST_SHOWN_REGISTERS: usize = 20_000;
const SIDES: [&str; 2] = ["gold", "gate"];

#[derive(Clone)]
pub struct Counterexample {
    pub signal: String,
    pub cycle: usize,
    pub values: [String; 2],
    /// The circuit's inputs in that cycle.
    pub inputs: Vec<(String, String)>,
    pub waves: Waves,
}

impl Counterexample {
    /// `mismatches` has a goal for each output, of which `trace` reaches one in its last cycle.
    pub fn new(
        miter: &Miter,
        circuits: &[Circuit; 2],
        mismatches: &[Lit],
        trace: &Trace,
        clock: Option<&str>,
    ) -> Self {
        let known = |bits: &Vec<Lit>| Vec::from_iter(bits.iter().copied().map(Trit::from));
        let mut signals = Vec::from_iter(
            miter.inputs.iter().map(|(name, bits)| (format!("inputs.{name}"), known(bits))),
        );
        for (side, title) in SIDES.iter().enumerate() {
            let mut words = indexmap::IndexMap::<&str, Vec<Trit>>::new();
            words.extend(miter.outputs.iter().map(|(name, sides)| (&**name, sides[side].clone())));
            let registers = circuits[side].registers.iter().zip(&miter.states[side]);
            let named =
                registers.filter_map(|(register, &state)| Some((register.names.first()?, state)));
            for ((name, index), state) in named.take(MOST_SHOWN_REGISTERS) {
                let word = words.entry(name).or_default();
                word.resize(word.len().max(index + 1), Trit::X);
                word[*index] = state;
            }
            signals.extend(words.into_iter().map(|(name, word)| (format!("{title}.{name}"), word)));
        }
        let waves = Waves::of(&miter.machine, trace, &signals);

        let cycle = trace.inputs.len() - 1;
        let differs = miter.machine.replay(trace, mismatches).swap_remove(cycle);
        // A module's own outputs come after the inputs of its boxes, and say more.
        let signal = miter.outputs.keys().zip(differs).rfind(|&(_, differs)| differs);
        let signal = signal.map(|(name, _)| name.clone()).unwrap_or_default();
        let value = |scope: &str, name: &str| {
            waves.value(&format!("{scope}.{name}"), cycle).unwrap_or_default()
        };
        let inputs = miter.inputs.keys().filter(|name| Some(name.as_str()) != clock);
        Self {
            values: SIDES.map(|side| value(side, &signal)),
            inputs: inputs.map(|name| (name.clone(), value("inputs", name))).collect(),
            signal,
            cycle,
            waves: waves.clocked_by(clock.iter().map(|name| format!("inputs.{name}")).collect()),
        }
    }
}
