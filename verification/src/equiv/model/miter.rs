//! Two circuits side by side, on the same inputs.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::step::{Depth, Inputs, Stepper};
use super::{Clocking, Matching, Pin, Reset};
use crate::logic::{Algebra, Latch, Lit, Machine, Trit, Values, Words};
use crate::netlist::{Circuit, Signals, Unknowns};

/// What all runs of two circuits have in common.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub circuits: &'a [Circuit; 2],
    pub clocking: &'a Clocking,
    /// It is active in the first cycle.
    pub reset: Option<&'a Reset>,
    pub counts_reset_cycle: bool,
}

/// What the registers without an initial value hold at first.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    /// Each pair holds anything, but the same.
    pub twins: &'a Matching,
    /// Gold registers without a twin, each with the one of its possible values that is taken.
    pub picks: &'a [(usize, bool)],
    /// By side: whether the others hold X, and not just anything.
    pub is_unknown: [bool; 2],
}

/// A register's places among the latches.
#[derive(Clone, Copy)]
pub struct Rails {
    pub value: usize,
    /// Unless it can never be X.
    pub unknown: Option<usize>,
}

/// In one [`Setting`], a trace of one miter fits any other with no more choices at power-up.
#[derive(Default)]
pub struct Miter {
    pub machine: Machine,
    pub inputs: Signals,
    pub outputs: IndexMap<String, [Vec<Trit>; 2]>,
    /// By output and bit: whether the gate side fails to give what the gold side does.
    pub mismatches: Vec<Vec<Lit>>,
    /// Whether the clock has an edge, if a step is a cycle.
    pub tick: Lit,
    pub reset_steps: usize,
    // By side, and then by register:
    pub rails: [Vec<Rails>; 2],
    pub shown: [Vec<Trit>; 2],
    /// By side: the value of each gate.
    pub signals: [Vec<Trit>; 2],
}

/// One cycle from any state in which the matched registers agree.
pub struct OneCycle {
    pub machine: Machine,
    /// The ways in which an output, or what one of those registers takes, can differ.
    pub mismatches: Vec<Lit>,
    /// Those in which it can be X on the gold side.
    pub unknowns: Vec<Lit>,
}

impl Miter {
    pub fn of_one_cycle(circuits: &[Circuit; 2], matching: &Matching) -> OneCycle {
        let mut miter = Self::default();
        let mut any_state = |_| Trit::from(miter.machine.input());
        let mut states: [Vec<Trit>; 2] =
            circuits.each_ref().map(|each| each.registers.iter().map(&mut any_state).collect());
        matching.0.iter().for_each(|&[gold, gate]| states[1][gate] = states[0][gold]);
        miter.add_inputs(circuits, &FxHashMap::default());
        let values = [0, 1].map(|side| {
            let graph = &mut miter.machine.graph;
            let mut stepper =
                Stepper::new(&circuits[side], Depth::default(), graph, Unknowns::Kept);
            stepper.evaluate(&states[side], &miter.inputs, true)
        });
        miter.compare(circuits, values.each_ref(), Lit::TRUE);

        let (graph, mut mismatches) = (&mut miter.machine.graph, miter.mismatches.concat());
        let gold_outputs = miter.outputs.values().flat_map(|[gold, _]| gold);
        let mut unknowns = Vec::from_iter(gold_outputs.map(|bit| bit.unknown));
        for pair in &matching.0 {
            let [gold, gate] = [0, 1]
                .map(|it| circuits[it].registers[pair[it]].inputs().map(|pin| values[it].get(pin)));
            let ([clock, _, load, _], has_clock) = (gold, gold[0].value.constant().is_none());
            let is_loaded = graph.or(load.value, load.unknown);
            let is_clocked =
                graph.and((has_clock || clock.unknown != Lit::FALSE).into(), !load.value);
            let is_clocked = graph.or(is_clocked, load.unknown);
            for (pin, matters) in
                [Lit::TRUE, is_clocked, Lit::TRUE, is_loaded].into_iter().enumerate()
            {
                let differs = gold[pin].is_broken_by(gate[pin], graph);
                mismatches.push(graph.and(matters, differs));
                unknowns.push(graph.and(matters, gold[pin].unknown));
            }
        }
        OneCycle { machine: miter.machine, mismatches, unknowns }
    }

    /// From power-up.
    pub fn of_runs(setting: Setting, start: Start) -> Self {
        Self::default().with_runs(setting, start, None)
    }

    /// The same, with a further choice at power-up, after all others, for each site of the gate side.
    /// A site gives X only if its choice is true. It is for replays, in which a choice lasts.
    pub fn with_switched_sites(setting: Setting, start: Start) -> Self {
        let mut miter = Self::default();
        let switches = miter.machine.graph.variables(setting.circuits[1].sites.len());
        miter = miter.with_runs(setting, start, Some(&switches));
        miter.machine.power_up.extend(switches);
        miter
    }

    fn with_runs(mut self, setting: Setting, start: Start, switches: Option<&[Lit]>) -> Self {
        let Setting { circuits, clocking, .. } = setting;
        let (is_resetting, after) = self.add_clocks(setting);
        let mut later = after.clone();
        let boxed = circuits.iter().flat_map(|circuit| &circuit.boxed_inputs);
        for name in boxed.filter(|_| clocking.depths.iter().any(|depth| depth.rounds > 1)) {
            let is_timing = |index| {
                (clocking.clock_pins.iter().chain(&clocking.gating_pins))
                    .any(|pin| *pin == (name.clone(), index))
            };
            let bits = later[name].iter_mut().enumerate().filter(|(index, _)| !is_timing(*index));
            bits.for_each(|(_, bit)| *bit = self.machine.input());
        }

        let initials = self.initials(circuits, start);
        let values = [0, 1].map(|side| {
            let (circuit, initials, machine) =
                (&circuits[side], &initials[side], &mut self.machine);
            let may_be_unknown = circuit.may_be_unknown(|index| initials[index].is_none());
            let stored = Vec::from_iter(may_be_unknown.into_iter().map(|may| Trit {
                value: machine.graph.variable(),
                unknown: if may { machine.graph.variable() } else { Lit::FALSE },
            }));
            let unknowns =
                switches.filter(|_| side == 1).map_or(Unknowns::Kept, Unknowns::Switched);
            let tick = clocking.counts_cycles().then_some(self.tick);
            let inputs = Inputs { now: &self.inputs, after: &after, later: &later, tick };
            let step = Stepper::new(circuit, clocking.depths[side], &mut machine.graph, unknowns)
                .step(&stored, &inputs);
            for ((state, next), initial) in stored.into_iter().zip(step.nexts).zip(initials) {
                let mut add = |state, next, initial| {
                    machine.latches.push(Latch { state, next, initial });
                    machine.latches.len() - 1
                };
                let value = add(state.value, next.value, initial.unwrap_or_default());
                let unknown = Some(state.unknown).filter(|&it| it != Lit::FALSE);
                let unknown = unknown.map(|it| add(it, next.unknown, initial.is_none().into()));
                self.rails[side].push(Rails { value, unknown });
            }
            self.signals[side] =
                (0..circuit.gates.size()).map(|it| step.values.get(Lit::of_node(it))).collect();
            self.shown[side] = step.shown;
            step.values
        });
        let counts = if setting.counts_reset_cycle { Lit::TRUE } else { !is_resetting };
        self.compare(circuits, values.each_ref(), counts);
        self
    }

    /// By side and register. `None` is X.
    fn initials(&mut self, circuits: &[Circuit; 2], start: Start) -> [Vec<Option<Lit>>; 2] {
        let mut side = |side: usize| {
            let initial = |given: Option<bool>| match given {
                None if !start.is_unknown[side] => Some(self.machine.choice_at_power_up()),
                given => given.map(Lit::from),
            };
            Vec::from_iter(circuits[side].registers.iter().map(|each| each.initial).map(initial))
        };
        let (gate, mut gold) = (side(1), side(0));
        start.twins.0.iter().for_each(|&[ours, theirs]| gold[ours] = gate[theirs]);
        start.picks.iter().for_each(|&(ours, value)| gold[ours] = Some(value.into()));
        [gold, gate]
    }

    /// Adds the inputs. Returns whether the reset's cycle is still on, and the inputs once the clocks have moved.
    fn add_clocks(&mut self, Setting { circuits, clocking, reset, .. }: Setting) -> (Lit, Signals) {
        let reset = reset.map(|reset| ((reset.name.clone(), 0), reset.is_active_high));
        let is_reset = |pin: &Pin| reset.as_ref().is_some_and(|reset| reset.0 == *pin);
        let has_one_clock = clocking.clock_pins.iter().filter(|pin| !is_reset(pin)).count() == 1;
        // Several clocks need not all run in the first cycle. One goes through both its edges.
        self.reset_steps = reset.iter().len() * (1 + usize::from(has_one_clock));
        let machine = &mut self.machine;
        let is_resetting = !(0..self.reset_steps).fold(Lit::TRUE, |it, _| machine.delayed(it));
        let is_forced = machine.graph.and(is_resetting, has_one_clock.into());

        self.tick = Lit::TRUE;
        if clocking.depths.iter().any(|depth| depth.passes > 0) && clocking.clock.is_some() {
            let rests = machine.rare_input();
            self.tick = machine.graph.or(!rests, is_resetting);
        }
        let moves_clocks =
            if clocking.gating_pins.is_empty() { Lit::TRUE } else { !machine.input() };
        let (mut now, mut after) = (FxHashMap::default(), Vec::new());
        now.extend(clocking.clock.clone().map(|(pin, rises)| (pin, Lit::from(!rises))));
        for pin in clocking.clock_pins.iter().chain(&clocking.gating_pins) {
            let is_clock = clocking.clock_pins.contains(pin);
            let state = machine.graph.variable();
            let (initial, wanted) = match &reset {
                Some((_, level)) if is_reset(pin) => {
                    (Lit::from(*level), machine.rare_input().inverted_if(!level))
                }
                _ if is_clock => {
                    let stays = machine.input();
                    (machine.choice_at_power_up(), machine.graph.xor(!state, stays))
                }
                _ => (machine.choice_at_power_up(), machine.input()),
            };
            let free = machine.graph.mux(moves_clocks.inverted_if(!is_clock), wanted, state);
            let next =
                machine.graph.mux(is_forced, state.inverted_if(is_clock && !is_reset(pin)), free);
            machine.latches.push(Latch { state, next, initial });
            now.insert(pin.clone(), state);
            after.push((pin, next));
        }
        if let Some((pin, level)) = reset.filter(|(pin, _)| !now.contains_key(pin)) {
            let again = machine.rare_input();
            now.insert(pin, machine.graph.or(is_resetting, again).inverted_if(!level));
        }
        self.add_inputs(circuits, &now);
        let mut moved = self.inputs.clone();
        after.into_iter().for_each(|((name, index), next)| moved[name][*index] = next);
        (is_resetting, moved)
    }

    fn add_inputs(&mut self, circuits: &[Circuit; 2], given: &FxHashMap<Pin, Lit>) {
        for (name, bits) in circuits.iter().flat_map(|circuit| &circuit.inputs) {
            let (shared, mut pin) =
                (self.inputs.entry(name.clone()).or_default(), (name.clone(), 0));
            for index in shared.len()..bits.len() {
                pin.1 = index;
                shared.push(given.get(&pin).copied().unwrap_or_else(|| self.machine.input()));
            }
        }
    }

    fn compare(&mut self, circuits: &[Circuit; 2], values: [&Values<Trit>; 2], counts: Lit) {
        for (side, circuit) in circuits.iter().enumerate() {
            self.machine
                .hints
                .extend(circuit.hints.copied(|bit| Some(values[side].get(bit).value)));
            for (name, bits) in &circuit.outputs {
                self.outputs.entry(name.clone()).or_default()[side] = values[side].get_all(bits);
            }
        }
        let graph = &mut self.machine.graph;
        let compare = |[gold, gate]: &[Vec<Trit>; 2]| {
            let bit = |(gold, &gate): (&Trit, _)| {
                let differs = gold.is_broken_by(gate, graph);
                graph.and(counts, differs)
            };
            // Or else only one side connects this input of a box.
            if gold.len() == gate.len() {
                gold.iter().zip(gate).map(bit).collect()
            } else {
                vec![counts]
            }
        };
        self.mismatches = self.outputs.values().map(compare).collect();
    }
}
