//! Proves a harness's assertions with ABC, and finds traces to its covers.

use std::time::Duration;

use flitforge_eda::Deadline;

use super::harness::Harness;
use super::report::Finding;
use crate::Error;
use crate::logic::{Algebra, Lit, Machine, Run, Trace};
use crate::solve::{Abc, Answer, Engine, simulate};

/// How long to look for a real trace to an assertion that is not inductive.
const SEARCH: Duration = Duration::from_secs(10);
const MOST_SPLIT_BITS: usize = 20;

pub struct Prover<'a> {
    pub abc: &'a Abc,
    pub harness: &'a Harness,
    pub deadline: Deadline,
}

impl Prover<'_> {
    pub fn by_pdr(&self) -> Result<Finding, Error> {
        let (machine, goal) = self.harness.reaching(&self.failures());
        Ok(match self.abc.solve(&machine, &[goal], Engine::Pdr, self.deadline)? {
            Answer::Never => Finding::Proved,
            Answer::Reached(trace) => self.failure(&trace),
            Answer::Unknown => Finding::out_of_time(),
        })
    }

    /// The assertions hold in the first `depth` cycles, and in any cycle after `depth` in which they did.
    pub fn by_induction(&self, depth: usize) -> Result<Finding, Error> {
        if self.harness.split.len() > MOST_SPLIT_BITS {
            return Err(Error::BadInput(format!("more than {MOST_SPLIT_BITS} bits are split")));
        }
        for cycles in 1..=depth {
            match self.last_cycle_fails(&self.harness.machine, cycles)? {
                Answer::Never => {}
                Answer::Reached(trace) => return Ok(self.failure(&trace)),
                Answer::Unknown => return Ok(Finding::out_of_time()),
            }
        }
        let mut anywhere = Machine { power_up: Vec::new(), ..self.harness.machine.clone() };
        for index in 0..anywhere.latches.len() {
            anywhere.latches[index].initial = anywhere.choice_at_power_up();
        }
        let step = match self.last_cycle_fails(&anywhere, depth + 1)? {
            Answer::Never => return Ok(Finding::Proved),
            Answer::Unknown => return Ok(Finding::Bounded { cycles: depth, obstacle: None }),
            Answer::Reached(trace) => trace,
        };
        Ok(match self.search(&self.failures(), self.deadline.within(SEARCH))? {
            Answer::Reached(trace) => self.failure(&trace),
            _ => {
                let broken = self.harness.broken_by(&anywhere, &step).join(", ");
                let obstacle = Some((broken, self.harness.waves(&anywhere, &step)));
                Finding::Bounded { cycles: depth, obstacle }
            }
        })
    }

    /// Looks for a legal trace to one of `events`, with simulation and a solver taking ever longer turns.
    pub fn search(&self, events: &[Lit], deadline: Deadline) -> Result<Answer, Error> {
        let (machine, goal) = self.harness.reaching(events);
        for round in 0..u32::BITS {
            let turn = Duration::from_secs(1 << round.min(20));
            let simulating = deadline.within(turn);
            // Short runs try many power-up states, and long ones get far.
            let lengths = [16, 16, 16, 16, 256, 256, 4096 << round.min(8)];
            let mut runs = lengths.into_iter().zip(u64::from(round) << 8..);
            if let Some(trace) =
                runs.find_map(|(cycles, seed)| simulate(&machine, goal, cycles, seed, simulating))
            {
                return Ok(Answer::Reached(trace));
            }
            match self.abc.solve(&machine, &[goal], Engine::Bounded, deadline.within(turn))? {
                Answer::Unknown if !deadline.has_passed() => {}
                answer => return Ok(answer),
            }
            if round == 2 {
                // What cannot be reached is often plainly so.
                match self.abc.solve(&machine, &[goal], Engine::Pdr, deadline.within(turn))? {
                    Answer::Unknown => {}
                    answer => return Ok(answer),
                }
            }
        }
        Ok(Answer::Unknown)
    }

    fn failures(&self) -> Vec<Lit> {
        self.harness.assertions.iter().map(|&(_, fails)| fails).collect()
    }

    fn failure(&self, trace: &Trace) -> Finding {
        let Harness { machine, .. } = self.harness;
        let broken = self.harness.broken_by(machine, trace).join(", ");
        let cycle = trace.inputs.len() - 1;
        Finding::Failed {
            why: format!("{broken} fails in cycle {cycle}"),
            waves: Some(self.harness.waves(machine, trace)),
        }
    }

    /// Whether an assertion can first fail in the last of `cycles`. Each is solved by itself, and may
    /// rely on those that are written before it.
    fn last_cycle_fails(&self, machine: &Machine, cycles: usize) -> Result<Answer, Error> {
        let (mut unrolled, failures) = (Machine::default(), self.failures());
        let mut fresh = |count| Vec::from_iter((0..count).map(|_| unrolled.input()));
        let power_up = fresh(machine.power_up.len());
        let inputs = Vec::from_iter((0..cycles).map(|_| fresh(machine.inputs.len())));
        let split_at = Vec::from_iter(
            self.harness
                .split
                .iter()
                .filter_map(|bit| machine.inputs.iter().position(|at| at == bit)),
        );

        // Constants for the split inputs of the last cycle may leave nothing to solve.
        let mut goals = vec![Vec::new(); failures.len()];
        for case in 0..1usize << split_at.len() {
            if self.deadline.has_passed() {
                return Ok(Answer::Unknown);
            }
            let (graph, mut inputs) = (&mut unrolled.graph, inputs.clone());
            let mut is_legal = Lit::TRUE;
            for (bit, &at) in split_at.iter().enumerate() {
                let value = case >> bit & 1 == 1;
                let variable = std::mem::replace(&mut inputs[cycles - 1][at], value.into());
                is_legal = graph.and(is_legal, variable.inverted_if(!value));
            }
            let mut run = Run::from_power_up(machine, &power_up);
            for (cycle, inputs) in inputs.iter().enumerate() {
                let values = run.cycle(graph, inputs);
                is_legal = graph.and(is_legal, values.get(self.harness.assumed));
                for (goals, fails) in goals.iter_mut().zip(values.get_all(&failures)) {
                    goals.extend((cycle + 1 == cycles).then(|| graph.and(is_legal, fails)));
                    is_legal = graph.and(is_legal, !fails);
                }
            }
        }

        let solve = |goals: &Vec<Lit>| self.abc.solve(&unrolled, goals, Engine::Sat, self.deadline);
        for answer in goals.iter().map(solve) {
            match answer? {
                Answer::Never => {}
                Answer::Unknown => return Ok(Answer::Unknown),
                Answer::Reached(Trace { inputs: flat, .. }) => {
                    let mut bits = flat.into_iter().flatten();
                    let mut next = |count| Vec::from_iter(bits.by_ref().take(count));
                    let power_up = next(machine.power_up.len());
                    let inputs = (0..cycles).map(|_| next(machine.inputs.len())).collect();
                    return Ok(Answer::Reached(Trace { power_up, inputs }));
                }
            }
        }
        Ok(Answer::Never)
    }
}
