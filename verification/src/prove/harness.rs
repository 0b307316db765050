//! A harness around its subject, as a machine with goals.

use crate::Error;
use crate::logic::{Algebra, Latch, Lit, Machine, Trace, Trit};
use crate::netlist::{CheckKind, Circuit, Signals};
use crate::waves::Waves;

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
        let clock = circuit.clock().map_err(Error::BadInput)?.map(|(name, _)| name.to_owned());
        let Circuit { graph, inputs, outputs, registers, checks, wires, split, .. } = circuit;
        let mut machine = Machine { graph, ..Machine::default() };
        machine.inputs.extend(inputs.values().flatten());
        for register in registers {
            let initial = register.initial.map_or_else(|| machine.choice_at_power_up(), Lit::from);
            machine.latches.push(Latch { state: register.state, next: register.next, initial });
        }

        let (mut assumed, mut assertions, mut covers) = (Lit::TRUE, Vec::new(), Vec::new());
        // A check that is never active is as good as missing.
        for check in checks.into_iter().filter(|check| check.is_active != Lit::FALSE) {
            let graph = &mut machine.graph;
            let fails = graph.and(check.is_active, !check.condition);
            match check.kind {
                CheckKind::Assume => assumed = graph.and(assumed, !fails),
                CheckKind::Assert => assertions.push((check.name, fails)),
                CheckKind::Cover => {
                    covers.push((check.name, graph.and(check.is_active, check.condition)))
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
        waves.clocked_by(self.clock.iter().map(|clock| format!("harness.{clock}")).collect())
    }
}

/// The signals of the checks with this label, in whichever instance.
pub fn labelled(checks: &[(String, Lit)], label: &str) -> Vec<Lit> {
    let has_label = |name: &str| name.rsplit('.').next() == Some(label);
    checks.iter().filter(|(name, _)| has_label(name)).map(|&(_, signal)| signal).collect()
}
