//! A harness around its subject, as a machine with goals.

use crate::Error;
use crate::logic::{Algebra, Latch, Lit, Machine, Trace, Trit, Values, Words};
use crate::netlist::{CheckKind, Circuit, Signals, Unknowns};
use crate::waves::{Clock, Waves};

pub struct Harness {
    pub machine: Machine,
    /// Every assumption holds in this cycle.
    pub assumed: Lit,
    /// Each with the signal that is true when it fails, in the order of the source.
    pub assertions: Vec<(String, Lit)>,
    pub covers: Vec<(String, Lit)>,
    /// The inputs whose values are tried one by one.
    pub split: Vec<Lit>,
    pub ports: Signals,
    wires: Signals,
    clock: Option<String>,
}

impl Harness {
    pub fn of(circuit: Circuit) -> Result<Self, Error> {
        let clock = clock_of(&circuit).map_err(Error::BadInput)?;
        let Circuit { gates, inputs, outputs, registers, checks, wires, split, .. } = circuit;
        let (mut machine, mut values) = (Machine::default(), Values::<Trit>::new(gates.size()));
        inputs.values().flatten().for_each(|&input| values.set(input, machine.input().into()));
        registers.iter().for_each(|each| values.set(each.value, machine.graph.variable().into()));
        let unknowns = &mut Unknowns::Free(&mut machine.inputs);
        gates.evaluate(|_| true, &mut machine.graph, &mut values, unknowns);
        let bit = |lit: Lit| values.get(lit).value;
        let [inputs, outputs, wires] = [inputs, outputs, wires].map(|signals| {
            let words = signals.into_iter();
            Signals::from_iter(
                words.map(|(name, word)| (name, word.into_iter().map(bit).collect())),
            )
        });
        for register in registers {
            let initial = register.initial.map_or_else(|| machine.choice_at_power_up(), Lit::from);
            let (state, next) = (bit(register.value), bit(register.next));
            machine.latches.push(Latch { state, next, initial });
        }

        let (mut assumed, mut assertions, mut covers) = (Lit::TRUE, Vec::new(), Vec::new());
        // A check that is never active is as good as missing.
        for check in checks.into_iter().filter(|check| bit(check.is_active) != Lit::FALSE) {
            let (graph, is_active) = (&mut machine.graph, bit(check.is_active));
            let fails = graph.and(is_active, !bit(check.condition));
            match check.kind {
                CheckKind::Assume => assumed = graph.and(assumed, !fails),
                CheckKind::Assert => assertions.push((check.name, fails)),
                CheckKind::Cover => {
                    covers.push((check.name, graph.and(is_active, bit(check.condition))))
                }
            }
        }
        let input = |name: &String| {
            inputs
                .get(name)
                .ok_or_else(|| Error::BadInput(format!("`{name}` is split, but no input")))
        };
        let split = split.iter().map(input).collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        let split = split.copied().collect();
        let ports = inputs.into_iter().chain(outputs).collect();
        Ok(Self { machine, assumed, assertions, covers, split, ports, wires, clock })
    }

    /// The machine, with a goal: one of `events` happens, and the assumptions have held up to then.
    pub fn reaching(&self, events: &[Lit]) -> (Machine, Lit) {
        let mut machine = self.machine.clone();
        let (is_legal, happens) = (machine.so_far(self.assumed), machine.graph.any(events));
        let goal = machine.graph.and(is_legal, happens);
        (machine, goal)
    }

    /// The assertions that fail in the last cycle of `trace`, which is one of `machine`.
    pub fn broken_by(&self, machine: &Machine, trace: &Trace) -> Vec<&str> {
        let failures = Vec::from_iter(self.assertions.iter().map(|&(_, fails)| fails));
        let last = machine.replay(trace, &failures).pop().unwrap_or_default();
        let broken = self.assertions.iter().zip(last).filter(|&(_, fails)| fails);
        broken.map(|((name, _), _)| name.as_str()).collect()
    }

    pub fn waves(&self, machine: &Machine, trace: &Trace) -> Waves {
        let signal = |(name, bits): (&String, &Vec<Lit>)| {
            (format!("harness.{name}"), bits.iter().copied().map(Trit::from).collect())
        };
        let waves = Waves::of(machine, trace, &Vec::from_iter(self.wires.iter().map(signal)));
        let clock =
            |name| Clock { path: format!("harness.{name}"), rises: true, rests: Vec::new() };
        waves.clocked_by(self.clock.as_ref().map(clock))
    }
}

/// The one input that clocks every register. `None` without registers.
fn clock_of(circuit: &Circuit) -> Result<Option<String>, String> {
    let Some(first) = circuit.registers.first() else { return Ok(None) };
    let is_clock = |bits: &Vec<Lit>| bits.len() == 1 && bits[0].node() == first.clock.node();
    let Some((name, _)) = circuit.inputs.iter().find(|(_, bits)| is_clock(bits)) else {
        return Err(format!("the clock of `{}` is not an input", first.name()));
    };
    match circuit.registers.iter().find(|each| each.clock != first.clock || each.load != Lit::FALSE)
    {
        Some(other) => {
            Err(format!("`{}` has another clock or edge than `{}`", other.name(), first.name()))
        }
        None => Ok(Some(name.clone())),
    }
}

/// The signals of the checks with this label, in whichever instance.
pub fn labelled(checks: &[(String, Lit)], label: &str) -> Vec<Lit> {
    let has_label = |name: &str| name.rsplit('.').next() == Some(label);
    checks.iter().filter(|(name, _)| has_label(name)).map(|&(_, signal)| signal).collect()
}
