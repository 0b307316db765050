//! Compares two circuits by their runs from a reset, however they keep their state.

use std::iter;

use flitforge_eda::Deadline;

use super::flushing::{LONGEST_FLUSH, junk_cycles};
use super::matching::Matching;
use super::miter::{Miter, PowerUp};
use super::{Counterexample, Reset};
use crate::Error;
use crate::logic::{Algebra, Lit, Machine, Run, Trace};
use crate::netlist::Circuit;
use crate::solve::{Abc, Answer, Engine, simulate};

/// A difference is watched for this many more cycles, to see whether power-up contents explain it.
const AFTERMATH: usize = 8;

pub enum Finding {
    /// Apart from the reset's cycle, and from these outputs in the first `settling` cycles.
    Equal {
        settling: usize,
        flushed: Vec<String>,
    },
    Different(Box<Counterexample>),
    Undecided(String),
}

pub struct Runs<'a> {
    pub abc: &'a Abc,
    pub circuits: &'a [Circuit; 2],
    /// Only if both circuits have it.
    pub reset: Option<&'a Reset>,
    pub deadline: Deadline,
}

/// A miter with a goal for each output.
struct Question {
    miter: Miter,
    mismatches: Vec<Lit>,
    goal: Lit,
}

impl Runs<'_> {
    pub fn compare(&self) -> Result<Finding, Error> {
        let clock = match self.circuits.each_ref().map(Circuit::clock) {
            [Err(problem), _] | [_, Err(problem)] => return Ok(Finding::Undecided(problem)),
            [Ok(Some(gold)), Ok(Some(gate))] if gold != gate => {
                return Ok(Finding::Undecided("the sides have other clocks or edges".into()));
            }
            [Ok(gold), Ok(gate)] => gold.or(gate).map(|(name, _)| name),
        };
        let matching = Matching::by_name(self.circuits).extended(self.circuits);
        let matched = PowerUp::Matched(&matching);

        // Each step follows only if the last found a difference that power-up contents can explain.
        let mut question = self.question(matched, &[]);
        let junk = junk_cycles(&question.miter);
        let mut equal = Finding::Equal { settling: self.reset.iter().len(), flushed: Vec::new() };
        let mut steps = [(matched, &junk[..]), (PowerUp::UnknownInGold, &[])].into_iter();
        loop {
            match self.search(&question)? {
                Answer::Never => return Ok(equal),
                Answer::Unknown => {
                    return Ok(Finding::Undecided("the solvers ran out of time".into()));
                }
                Answer::Reached(trace) if !self.is_due_to_power_up(&question.miter, &trace)? => {
                    let Question { miter, mismatches, .. } = &question;
                    let example =
                        Counterexample::new(miter, self.circuits, mismatches, &trace, clock);
                    return Ok(Finding::Different(example.into()));
                }
                Answer::Reached(_) => {}
            }
            let unexplained = Finding::Undecided(
                "outputs depend on what unmatched registers hold at power-up".into(),
            );
            let Some((power_up, junk)) = steps.next() else { return Ok(unexplained) };
            equal = if junk.is_empty() {
                unexplained
            } else {
                self.equal_once_flushed(&question.miter, junk)
            };
            question = self.question(power_up, junk);
        }
    }

    fn equal_once_flushed(&self, miter: &Miter, junk: &[Vec<u32>]) -> Finding {
        let cycles =
            |bits: &Vec<u32>| bits.iter().map(|set| 32 - set.leading_zeros() as usize).max();
        let reset_cycles = self.reset.iter().len();
        let outputs =
            miter.outputs.keys().zip(junk).filter(|(_, bits)| cycles(bits) > Some(reset_cycles));
        Finding::Equal {
            settling: junk.iter().filter_map(cycles).fold(reset_cycles, usize::max),
            flushed: outputs.map(|(name, _)| name.clone()).collect(),
        }
    }

    /// `junk` has the cycles that are not compared, by output and bit, or is empty.
    fn question(&self, power_up: PowerUp, junk: &[Vec<u32>]) -> Question {
        let mut miter = Miter::of_runs(self.circuits, power_up, self.reset);
        let mut bits = miter.mismatches();
        let machine = &mut miter.machine;
        let first = !machine.delayed(Lit::TRUE);
        let is_cycle = iter::successors(Some(first), |&earlier| Some(machine.delayed(earlier)));
        let is_cycle = Vec::from_iter(is_cycle.take(LONGEST_FLUSH));

        let graph = &mut machine.graph;
        for (output, bits) in bits.iter_mut().enumerate() {
            for (index, bit) in bits.iter_mut().enumerate() {
                let junk = junk.get(output).and_then(|sets| sets.get(index)).unwrap_or(&0);
                let skipped = junk | u32::from(self.reset.is_some());
                for cycle in (0..LONGEST_FLUSH).filter(|cycle| skipped >> cycle & 1 == 1) {
                    *bit = graph.and(*bit, !is_cycle[cycle]);
                }
            }
        }
        let mismatches = Vec::from_iter(bits.iter().map(|bits| graph.any(bits)));
        let goal = graph.any(&mismatches);
        Question { miter, mismatches, goal }
    }

    fn search(&self, Question { miter, goal, .. }: &Question) -> Result<Answer, Error> {
        let share = |parts| self.deadline.within(self.deadline.remaining() / parts);
        let simulating = share(8);
        let mut runs = [8, 64, 512].into_iter().zip(0..);
        if let Some(trace) = runs
            .find_map(|(cycles, seed)| simulate(&miter.machine, *goal, cycles, seed, simulating))
        {
            return Ok(Answer::Reached(trace));
        }
        for (engine, parts) in [(Engine::Sequential, 2), (Engine::Bounded, 2), (Engine::Pdr, 1)] {
            match self.abc.solve(&miter.machine, &[*goal], engine, share(parts))? {
                Answer::Unknown => {}
                answer => return Ok(answer),
            }
        }
        Ok(Answer::Unknown)
    }

    /// Whether each side, from some other power-up, could have done what the other does in `trace`.
    fn is_due_to_power_up(&self, miter: &Miter, trace: &Trace) -> Result<bool, Error> {
        let free_states = |side: usize| {
            let registers = self.circuits[side].registers.iter().zip(&miter.states[side]);
            let free = registers.filter(|(register, _)| register.initial.is_none());
            let watched = Vec::from_iter(free.map(|(_, state)| state.value));
            let start =
                Trace { power_up: trace.power_up.clone(), inputs: trace.inputs[..1].to_vec() };
            Vec::from_iter(
                miter.machine.replay(&start, &watched).concat().into_iter().map(Lit::from),
            )
        };
        let seen = [0, 1].map(free_states);
        let unmatched = self.question(PowerUp::Matched(&Matching::default()), &[]);
        let aftermath = trace.inputs.last().into_iter().cycle().take(AFTERMATH);

        for side in 0..2 {
            let mut choices = Machine::default();
            let mut power_up = seen.clone();
            power_up[side].fill_with(|| choices.input());
            let mut run = Run::from_power_up(&unmatched.miter.machine, &power_up.concat());
            let mut agrees = Lit::TRUE;
            for inputs in trace.inputs.iter().chain(aftermath.clone()) {
                let inputs = Vec::from_iter(inputs.iter().copied().map(Lit::from));
                let differs = run.cycle(&mut choices.graph, &inputs).get(unmatched.goal);
                agrees = choices.graph.and(agrees, !differs);
            }
            if let Answer::Never =
                self.abc.solve(&choices, &[agrees], Engine::Sat, self.deadline)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
