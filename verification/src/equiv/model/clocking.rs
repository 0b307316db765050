//! How finely time must be cut for two circuits.

use flitforge_eda::Deadline;
use indexmap::IndexSet;

use super::step::{Depth, Inputs, Stepper};
use crate::Error;
use crate::logic::{Lit, Machine, Trit, Words};
use crate::netlist::{Circuit, Signals, Unknowns};
use crate::solve::{Abc, Answer, Engine};

/// Of latches that open at once, and of clocks that come from each other.
const LONGEST_CHAIN: usize = 64;

/// A bit of an input.
pub type Pin = (String, usize);

#[derive(Default)]
pub struct Clocking {
    /// If all flip-flops are straight on one edge of one input, and nothing else looks at that
    /// input: the input, and whether the edge rises. A step is then a cycle.
    pub clock: Option<(Pin, bool)>,
    /// Otherwise, the inputs that clocks are made of. Their levels are state.
    pub clock_pins: IndexSet<Pin>,
    /// The same for the inputs that reach a clock only through a latch or an asynchronous load.
    pub gating_pins: IndexSet<Pin>,
    /// By side.
    pub depths: [Depth; 2],
}

impl Clocking {
    /// The inner error says why there is none.
    pub fn of(
        abc: &Abc,
        circuits: &[Circuit; 2],
        deadline: Deadline,
    ) -> Result<Result<Self, String>, Error> {
        let pins_in = |cone: &dyn Fn(&Circuit) -> Vec<bool>| {
            IndexSet::<Pin>::from_iter(circuits.iter().flat_map(|circuit| {
                let is_in = cone(circuit);
                let bits = circuit.inputs.iter().flat_map(|(name, bits)| {
                    bits.iter().enumerate().map(move |(index, bit)| (name, index, bit))
                });
                bits.filter(move |it| is_in[it.2.node()])
                    .map(|(name, index, _)| (name.clone(), index))
            }))
        };
        let clock_pins = pins_in(&|it| it.cone(&it.pins(|it| it.clock), |_| []));
        let clock = only_clock(circuits, &clock_pins);
        let mut clocking = Self { clock, ..Self::default() };
        if clocking.clock.is_none() {
            let reaching =
                pins_in(&|it| it.cone(&it.pins(|it| it.clock), |it| [it.load, it.loaded]));
            (clocking.gating_pins, clocking.clock_pins) = (&reaching - &clock_pins, clock_pins);
        }
        for (side, circuit) in circuits.iter().enumerate() {
            match clocking.depth(abc, circuit, deadline)? {
                Ok(depth) => clocking.depths[side] = depth,
                Err(problem) => return Ok(Err(problem)),
            }
        }
        Ok(Ok(clocking))
    }

    /// Whether a step is a cycle, and not a change of some inputs.
    pub fn counts_cycles(&self) -> bool {
        self.clock_pins.is_empty() && self.depths.iter().all(|depth| depth.rounds <= 1)
    }

    /// The least that lets every step come to rest, from any state.
    fn depth(
        &self,
        abc: &Abc,
        circuit: &Circuit,
        deadline: Deadline,
    ) -> Result<Result<Depth, String>, Error> {
        let has_loads = circuit.registers.iter().any(|each| each.load != Lit::FALSE);
        let mut depth = Depth { passes: has_loads.into(), rounds: 1 };
        let is_derived = || {
            let is_in = circuit.cone(&circuit.pins(|each| each.clock), |_| []);
            circuit.registers.iter().any(|each| is_in[each.value.node()])
        };
        let checks = [
            (
                has_loads,
                Depth { passes: 1, rounds: 0 },
                "latches or asynchronous loads form a loop that does not settle",
            ),
            (
                is_derived(),
                Depth { passes: 0, rounds: 1 },
                "flip-flops clock each other without end",
            ),
        ];
        for (_, more, problem) in checks.into_iter().filter(|check| check.0) {
            loop {
                let deeper = Depth {
                    passes: depth.passes + more.passes,
                    rounds: depth.rounds + more.rounds,
                };
                let (machine, goal) = self.restless(circuit, depth, deeper);
                match abc.solve(&machine, &[goal], Engine::Sat, deadline)? {
                    Answer::Never => break,
                    Answer::Unknown => return Ok(Err("time ran out".into())),
                    _ if deeper.passes.max(deeper.rounds) > LONGEST_CHAIN => {
                        return Ok(Err(problem.into()));
                    }
                    _ => depth = deeper,
                }
            }
        }
        Ok(Ok(depth))
    }

    /// A machine, and when the `deeper` step does something that the other does not.
    fn restless(&self, circuit: &Circuit, depth: Depth, deeper: Depth) -> (Machine, Lit) {
        let mut machine = Machine::default();
        let words = circuit.inputs.iter();
        let now =
            Signals::from_iter(words.map(|(name, bits)| {
                (name.clone(), bits.iter().map(|_| machine.input()).collect())
            }));
        let mut after = now.clone();
        for (name, index) in self.clock_pins.iter().chain(&self.gating_pins) {
            after
                .get_mut(name)
                .into_iter()
                .flat_map(|it| it.get_mut(*index))
                .for_each(|it| *it = machine.input());
        }
        let stored = Vec::from_iter(circuit.registers.iter().map(|_| Trit::from(machine.input())));
        let inputs = Inputs { now: &now, after: &after, later: &after, tick: None };
        let [step, deeper_step] = [depth, deeper].map(|depth| {
            let unknowns = Unknowns::Switched(&vec![Lit::FALSE; circuit.sites.len()]);
            Stepper::new(circuit, depth, &mut machine.graph, unknowns).step(&stored, &inputs)
        });
        let graph = &mut machine.graph;
        let [shown, deeper_shown] =
            [&step, &deeper_step].map(|it| Vec::from_iter(it.shown.iter().map(|bit| bit.value)));
        let goal = if deeper.rounds > depth.rounds {
            deeper_step.fired_last
        } else {
            !graph.equal(&shown, &deeper_shown)
        };
        (machine, goal)
    }
}

fn only_clock(circuits: &[Circuit; 2], pins: &IndexSet<Pin>) -> Option<(Pin, bool)> {
    let pin = pins.first().filter(|_| pins.len() == 1)?;
    let inputs = circuits
        .each_ref()
        .map(|it| it.inputs.get(&pin.0).and_then(|bits| bits.get(pin.1)).copied());
    // Whether a signal is the pin's inverse, if it is that or the pin.
    let inverts = |side: usize, bit: Lit| {
        inputs[side].filter(|it| it.node() == bit.node()).map(|_| bit.is_inverted())
    };
    let mut edges = IndexSet::new();
    for (side, circuit) in circuits.iter().enumerate() {
        let clocks =
            circuit.pins(|each| each.clock).into_iter().filter(|it| it.constant().is_none());
        edges.extend(clocks.map(|clock| inverts(side, clock)));

        let mut data =
            Vec::from_iter(circuit.registers.iter().flat_map(|it| [it.next, it.load, it.loaded]));
        for (name, bits) in &circuit.outputs {
            let twins = circuits[1 - side].outputs.get(name);
            let is_handed_on = |&(index, &bit): &(usize, &Lit)| {
                let twin = twins.and_then(|twins| twins.get(index));
                inverts(side, bit)
                    .is_some_and(|it| twin.and_then(|&twin| inverts(1 - side, twin)) == Some(it))
            };
            data.extend(
                bits.iter().enumerate().filter(|it| !is_handed_on(it)).map(|(_, &bit)| bit),
            );
        }
        if inputs[side].is_some_and(|input| circuit.cone(&data, |_| [])[input.node()]) {
            return None;
        }
    }
    let falls = edges.first().filter(|_| edges.len() == 1).copied()??;
    Some((pin.clone(), !falls))
}
