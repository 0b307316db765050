//! The base case or the step of the induction, as logic without latches.

use rand::Rng;

use super::hypothesis::{Hypothesis, Table};
use super::problem::Induction;
use crate::Error;
use crate::logic::{Algebra, Graph, Lanes, Lit, Machine, Run, Trit, Words};
use crate::solve::{Answer, Engine};

const RANDOM_ROUNDS: usize = 24;
const MOST_NEW_SAMPLES: usize = 6;

#[derive(Default)]
pub struct Frame {
    machine: Machine,
    /// The state that it ends in.
    state: Vec<Lit>,
    // The ways in which that state can break the hypothesis, from the likeliest and cheapest:
    constants: Vec<Lit>,
    relations: Vec<Lit>,
    partners: Vec<Lit>,
    mismatches: Vec<Lit>,
    /// Whether it leaves out the states with an X that they need not have.
    is_definite: bool,
}

/// Which claims are checked.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Constants,
    /// All but the rest.
    Guesses,
    /// That trusted partners and the outputs agree.
    Rest,
}

pub enum Probe {
    /// As far as was looked.
    Holds,
    /// With states that do not fit.
    Breaks(Vec<Vec<u64>>),
    /// An output can differ, or the solver has given up. A weaker hypothesis cannot help.
    Fails,
}

impl Frame {
    /// From power-up to the first state that must fit.
    pub fn of_start(induction: &Induction, hypothesis: &Hypothesis) -> Self {
        let (machine, mut frame) = (&induction.miter.machine, Self::default());
        let power_up = Vec::from_iter(machine.power_up.iter().map(|_| frame.machine.input()));
        frame.run(
            induction,
            hypothesis,
            Run::from_power_up(machine, &power_up),
            induction.settling,
        );
        frame
    }

    /// One step from any state that fits. Its inputs stand for exactly those states.
    pub fn of_step(induction: &Induction, hypothesis: &Hypothesis, is_definite: bool) -> Self {
        let (machine, mut frame) =
            (&induction.miter.machine, Self { is_definite, ..Self::default() });
        let mut state = Vec::from_iter(machine.latches.iter().map(|_| frame.machine.input()));
        state.push(Lit::FALSE);
        hypothesis
            .unknowns
            .iter()
            .flatten()
            .filter(|_| is_definite)
            .for_each(|&it| state[it] = Lit::FALSE);
        let follow_links = |state: &mut [Lit]| {
            for (latch, link) in hypothesis.links.iter().enumerate() {
                state[latch] =
                    link.map_or(state[latch], |it| state[it.latch].inverted_if(it.inverts));
            }
        };
        follow_links(&mut state);
        hypothesis.tables.iter().for_each(|table| frame.pick_row(table, &mut state));
        follow_links(&mut state);
        let signals = frame.signals(machine, hypothesis, &state);
        for (derivation, Trit { value, unknown }) in hypothesis.derived.iter().zip(signals) {
            state[derivation.latch] =
                frame.machine.graph.mux(unknown, state[derivation.latch], value);
        }
        follow_links(&mut state);
        state.pop();
        frame.run(induction, hypothesis, Run::from_state(machine, state), 1);
        frame
    }

    fn pick_row(&mut self, table: &Table, state: &mut [Lit]) {
        let mut rows = Vec::from_iter(
            table.rows.iter().map(|row| Vec::from_iter(row.iter().map(|&it| Lit::from(it)))),
        );
        while rows.len() > 1 {
            let (picks_last, graph) = (self.machine.input(), &mut self.machine.graph);
            rows = rows
                .chunks(2)
                .map(|pair| graph.choose(picks_last, &pair[pair.len() - 1], &pair[0]))
                .collect();
        }
        let graph = &mut self.machine.graph;
        let is_free = is_excused(graph, table, state);
        for (&column, &bit) in table.columns.iter().zip(rows.iter().flatten()) {
            state[column] = graph.mux(is_free, state[column], bit);
        }
    }

    /// Those of the derivations, in `state`.
    fn signals(&mut self, machine: &Machine, hypothesis: &Hypothesis, state: &[Lit]) -> Vec<Trit> {
        let signals = || hypothesis.derived.iter().map(|derivation| derivation.signal);
        let roots = Vec::from_iter(signals().flat_map(|signal| [signal.value, signal.unknown]));
        let (is_needed, mut values) =
            (machine.graph.cone(&roots, |_| None), machine.graph.values());
        machine.latches.iter().zip(state).for_each(|(latch, &bit)| values.set(latch.state, bit));
        machine.graph.evaluate_where(|node| is_needed[node], &mut self.machine.graph, &mut values);
        signals()
            .map(|it| Trit { value: values.get(it.value), unknown: values.get(it.unknown) })
            .collect()
    }

    fn run(
        &mut self,
        induction: &Induction,
        hypothesis: &Hypothesis,
        mut run: Run<Lit>,
        steps: usize,
    ) {
        let (machine, mismatches) = (&induction.miter.machine, induction.miter.mismatches.concat());
        for _ in 0..steps {
            let first = self.machine.inputs.len();
            self.machine.rare_inputs.extend(machine.rare_inputs.iter().map(|rare| first + rare));
            let inputs = Vec::from_iter(machine.inputs.iter().map(|_| self.machine.input()));
            let values = run.cycle(&mut self.machine.graph, &inputs);
            self.mismatches.extend(values.get_all(&mismatches));
            self.machine.hints.extend(machine.hints.copied(|bit| Some(values.get(bit))));
        }
        self.state = run.state().to_vec();
        let state = [run.state(), &[Lit::FALSE]].concat();
        let signals = self.signals(machine, hypothesis, &state);

        let graph = &mut self.machine.graph;
        let bit = |latch: usize| Trit {
            value: state[latch],
            unknown: hypothesis.unknowns[latch].map_or(Lit::FALSE, |it| state[it]),
        };
        let mut differ = |ours: Trit, theirs: Trit| {
            let differs = graph.xor(ours.value, theirs.value);
            graph.all(&[!ours.unknown, !theirs.unknown, differs])
        };
        for (latch, link) in hypothesis.links.iter().enumerate() {
            let Some(link) = link else { continue };
            let goals = match link.latch == self.state.len() {
                true => &mut self.constants,
                false if hypothesis.is_trusted[latch] => &mut self.partners,
                false => &mut self.relations,
            };
            goals.push(differ(bit(latch), state[link.latch].inverted_if(link.inverts).into()));
        }
        let derived = hypothesis.derived.iter().zip(signals);
        self.relations
            .extend(derived.map(|(derivation, signal)| differ(bit(derivation.latch), signal)));
        for table @ Table { columns, rows, .. } in &hypothesis.tables {
            let mut excuses = vec![is_excused(graph, table, &state)];
            excuses.extend(table.unknowns.iter().filter(|_| self.is_definite).map(|&it| state[it]));
            for row in rows {
                let cells = columns.iter().zip(row);
                let cells = Vec::from_iter(cells.map(|(&it, &value)| {
                    graph.or(bit(it).unknown, bit(it).value.inverted_if(!value))
                }));
                excuses.push(graph.all(&cells));
            }
            self.constants.push(!graph.any(&excuses));
        }
    }

    fn goals(&self, stage: Stage) -> Vec<Lit> {
        match stage {
            Stage::Constants => self.constants.clone(),
            Stage::Guesses => [&self.constants[..], &self.relations].concat(),
            Stage::Rest => [&self.partners[..], &self.mismatches].concat(),
        }
    }

    pub fn simulate(&self, stage: Stage, random: &mut impl Rng) -> Probe {
        self.try_inputs(stage, RANDOM_ROUNDS, || {
            let mut inputs = Vec::from_iter(self.machine.inputs.iter().map(|_| lopsided(random)));
            self.machine.rare_inputs.iter().for_each(|&rare| inputs[rare] = seldom(random, 3));
            inputs
        })
    }

    pub fn solve(
        &self,
        stage: Stage,
        induction: &Induction,
        random: &mut impl Rng,
    ) -> Result<Probe, Error> {
        let trace = match induction.abc.compare(
            &self.machine,
            &self.goals(stage),
            Engine::Sweeping,
            induction.deadline,
        )? {
            Answer::Never => return Ok(Probe::Holds),
            Answer::Unknown => return Ok(Probe::Fails),
            Answer::Reached(trace) => trace,
        };
        // Its neighbours often break more. Lane 0 is the solution itself.
        let mut rarity = (3..9).cycle();
        let probe = self.try_inputs(stage, MOST_NEW_SAMPLES, || {
            let rarity = rarity.next().unwrap_or_default();
            let near = |&bit: &bool| u64::from(bit).wrapping_neg() ^ seldom(random, rarity) & !1;
            trace.inputs[0].iter().map(near).collect()
        });
        Ok(if matches!(probe, Probe::Holds) { Probe::Fails } else { probe })
    }

    fn try_inputs(
        &self,
        stage: Stage,
        rounds: usize,
        mut inputs: impl FnMut() -> Vec<u64>,
    ) -> Probe {
        let (mut run, goals) = (Run::from_state(&self.machine, Vec::new()), self.goals(stage));
        let (mut is_broken, mut clean, mut tainted) = (vec![false; goals.len()], Vec::new(), None);
        for _ in 0..rounds {
            let values = run.cycle(&mut Lanes, &inputs());
            let any = |goals: &[Lit]| goals.iter().fold(0, |lanes, &goal| lanes | values.get(goal));
            if stage == Stage::Rest && any(&self.mismatches) != 0 {
                return Probe::Fails;
            }
            // Where partners part, the state was likely one that only a wrong guess allows.
            let sound = if stage == Stage::Rest { !0 } else { !any(&self.partners) };
            let only = |lanes: u64| {
                let first = |word: u64| (word >> lanes.trailing_zeros() & 1).wrapping_neg();
                Vec::from_iter(
                    values
                        .get_all(&self.state)
                        .into_iter()
                        .map(|it| it & lanes | first(it) & !lanes),
                )
            };
            let broken = goals
                .iter()
                .zip(&mut is_broken)
                .filter(|(goal, _)| values.get(**goal) & sound != 0);
            if broken.fold(false, |is_new, (_, it)| is_new | !std::mem::replace(it, true)) {
                clean.extend((clean.len() < MOST_NEW_SAMPLES).then(|| only(sound)));
            } else if let (lanes @ 1.., None) = (any(&goals), &tainted) {
                tainted = Some(only(lanes & lanes.wrapping_neg()));
            }
        }
        clean.extend(tainted.filter(|_| clean.is_empty()));
        if clean.is_empty() { Probe::Holds } else { Probe::Breaks(clean) }
    }
}

fn is_excused(graph: &mut Graph, table: &Table, state: &[Lit]) -> Lit {
    let all = |set: &Vec<usize>| graph.all(&Vec::from_iter(set.iter().map(|&latch| state[latch])));
    let excuses = Vec::from_iter(table.unless.iter().map(all));
    graph.any(&excuses)
}

/// Each lane is set with a chance of one in two to the `rarity`.
fn seldom(random: &mut impl Rng, rarity: usize) -> u64 {
    (0..rarity).fold(!0, |lanes, _| lanes & random.random::<u64>())
}

/// Half of the lanes are fair. The others are mostly 0 or mostly 1, which makes long carries.
fn lopsided(random: &mut impl Rng) -> u64 {
    let fair = seldom(random, 1);
    let some = fair & seldom(random, 2);
    let few = some & seldom(random, 3);
    (fair & 0xffff_ffff | some & 0xffff << 32 | few & 0xffff << 48) ^ 0xff00_ff00 << 32
}
