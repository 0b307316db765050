//! A run on which two circuits differ.

use indexmap::IndexMap;

use super::model::{Miter, Setting, Start};
use crate::logic::{Lanes, Lit, Run, Trace, Trit};
use crate::netlist::{Circuit, Name};
use crate::verilog::Finding;
use crate::waves::{Clock, Waves};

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
    /// Where the X comes from, if the gate side has one there.
    pub origin: Option<Finding>,
    pub waves: Waves,
}

impl Counterexample {
    /// An output of `miter` differs in the last cycle of `trace`.
    pub fn new(setting: Setting, start: Start, miter: &Miter, trace: &Trace) -> Self {
        let (cycle, clocking) = (trace.inputs.len() - 1, setting.clocking);
        let mut differs =
            miter.machine.replay(trace, &miter.mismatches.concat()).swap_remove(cycle).into_iter();
        let bits = miter.outputs.iter().zip(&miter.mismatches);
        let bits = bits.flat_map(|((name, _), bits)| (0..bits.len()).map(move |bit| (name, bit)));
        // A module's own outputs come after the inputs of its boxes, and say more.
        let (signal, bit) =
            bits.filter(|_| differs.next() == Some(true)).last().expect("the trace shows one");

        let waves = Waves::of(&miter.machine, trace, &signals(miter, setting.circuits));
        let value = |scope: &str, name: &str| {
            waves.value(&format!("{scope}.{name}"), cycle).unwrap_or_default()
        };
        let clock = clocking.clock.as_ref().map(|((name, _), rises)| {
            let ticks = miter.machine.replay(trace, &[miter.tick]).concat();
            let rests = (0..ticks.len()).filter(|&cycle| !ticks[cycle]).collect();
            Clock { path: format!("inputs.{name}"), rises: *rises, rests }
        });
        let is_clock =
            |name: &String| clocking.clock.as_ref().is_some_and(|((it, _), _)| it == name);
        let early = clocking.clock_pins.iter().chain(&clocking.gating_pins);
        let values = SIDES.map(|side| value(side, signal));
        Self {
            origin: values[1]
                .contains('x')
                .then(|| origin(setting, start, trace, signal, bit))
                .flatten(),
            inputs: miter
                .inputs
                .keys()
                .filter(|it| !is_clock(it))
                .map(|it| (it.clone(), value("inputs", it)))
                .collect(),
            signal: signal.clone(),
            values,
            cycle,
            waves: waves
                .clocked_by(clock)
                .led_by(early.map(|(name, _)| format!("inputs.{name}")).collect()),
        }
    }
}

fn signals(miter: &Miter, circuits: &[Circuit; 2]) -> Vec<(String, Vec<Trit>)> {
    let known = |bits: &Vec<Lit>| Vec::from_iter(bits.iter().copied().map(Trit::from));
    let mut signals = Vec::from_iter(
        miter.inputs.iter().map(|(name, bits)| (format!("inputs.{name}"), known(bits))),
    );
    for (side, title) in SIDES.iter().enumerate() {
        let mut words = IndexMap::<&str, Vec<Trit>>::new();
        let registers = circuits[side].registers.iter().zip(&miter.shown[side]);
        let named = registers.filter_map(|(register, &bit)| Some((register.names.first()?, bit)));
        for (Name { word, index }, bit) in named.take(MOST_SHOWN_REGISTERS) {
            let index = index.unwrap_or(0).clamp(0, MOST_SHOWN_REGISTERS as i64) as usize;
            let word = words.entry(word).or_default();
            word.resize(word.len().max(index + 1), Trit::X);
            word[index] = bit;
        }
        words.extend(miter.outputs.iter().map(|(name, sides)| (&**name, sides[side].clone())));
        signals.extend(words.into_iter().map(|(name, word)| (format!("{title}.{name}"), word)));
    }
    signals
}

/// Lets more and more sites give their X, until the output's bit has one at the end of `trace`.
fn origin(
    setting: Setting,
    start: Start,
    trace: &Trace,
    output: &str,
    bit: usize,
) -> Option<Finding> {
    let (miter, sites) = (Miter::with_switched_sites(setting, start), &setting.circuits[1].sites);
    let unknown = miter.outputs[output][1].get(bit)?.unknown;
    let lanes =
        |bits: &[bool]| Vec::from_iter(bits.iter().map(|&bit| u64::from(bit).wrapping_neg()));
    let is_spoilt_by = |last: usize| {
        let switches = Vec::from_iter((0..sites.len()).map(|site| site <= last));
        let choices = &trace.power_up[..miter.machine.power_up.len() - sites.len()];
        let mut run = Run::from_power_up(&miter.machine, &lanes(&[choices, &switches].concat()));
        trace.inputs.iter().fold(0, |_, inputs| run.cycle(&mut Lanes, &lanes(inputs)).get(unknown))
            != 0
    };
    // The first site only passes an X on.
    let first = Vec::from_iter(0..sites.len()).partition_point(|&last| !is_spoilt_by(last));
    sites.get(first).filter(|_| first > 0).cloned()
}
