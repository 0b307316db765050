//! Leaves to PDR what no guess explains, such as that a register holds X only while it is not valid.
//!
//! Each latch that seems to equal another, or to be 0, is replaced by that. If no run then breaks
//! one of those claims, or lets an output differ, the same holds without the replacements: up to the
//! first broken claim, both machines run alike.

use super::problem::Induction;
use super::samples::Samples;
use crate::Error;
use crate::logic::{Algebra, Latch, Lit, Machine, Run, Words};
use crate::solve::{Answer, Engine};

/// A latch, and the one that it equals or else 0.
type Claim = (usize, Option<usize>);

impl Induction<'_> {
    /// Whether it has shown that no output ever differs.
    pub fn proves_by_speculation(&self) -> Result<bool, Error> {
        let Some(samples) = Samples::of_random_runs(self) else { return Ok(false) };
        let (machine, mut claims) = (&self.miter.machine, self.claims(&samples));
        let nexts = Vec::from_iter(machine.latches.iter().map(|latch| latch.next));
        loop {
            let (reduced, goal) = self.reduced(&claims);
            let trace = match self.abc.solve(&reduced, &[goal], Engine::Pdr, self.deadline)? {
                Answer::Reached(trace) => trace,
                answer => return Ok(matches!(answer, Answer::Never)),
            };
            let (state, count) =
                (machine.replay(&trace, &nexts).pop().unwrap_or_default(), claims.len());
            claims.retain(|&(latch, other)| state[latch] == other.is_some_and(|it| state[it]));
            if claims.len() == count {
                return Ok(false);
            }
        }
    }

    /// They hold at power-up and in all samples, and no latch that one leads to has one itself.
    fn claims(&self, samples: &Samples) -> Vec<Claim> {
        let ([gold, gate], latches) = (&self.miter.rails, &self.miter.machine.latches);
        let holds = |&(latch, other): &Claim| {
            latches[latch].initial == other.map_or(Lit::FALSE, |it| latches[it].initial)
                && samples.of(latch) == samples.of(other.unwrap_or(samples.zero()))
        };
        let pairs = gold.iter().zip(self.partners);
        let values = pairs
            .filter_map(|(ours, &theirs)| Some((ours.value, Some(gate[theirs?.register].value))));
        let unknowns = gold.iter().chain(gate).filter_map(|rails| Some((rails.unknown?, None)));
        values.chain(unknowns).filter(holds).collect()
    }

    /// With its goal. A trace of it fits the miter.
    fn reduced(&self, claims: &[Claim]) -> (Machine, Lit) {
        let (machine, mut reduced) = (&self.miter.machine, Machine::default());
        let inputs = Vec::from_iter(machine.inputs.iter().map(|_| reduced.input()));
        let power_up =
            Vec::from_iter(machine.power_up.iter().map(|_| reduced.choice_at_power_up()));
        let own = reduced.graph.variables(machine.latches.len());
        let mut state = own.clone();
        for &(latch, other) in claims {
            state[latch] = other.map_or(Lit::FALSE, |it| own[it]);
        }
        let (start, mut run) =
            (Run::from_power_up(machine, &power_up), Run::from_state(machine, state));
        let mut goals = vec![run.cycle(&mut reduced.graph, &inputs).get(self.goal)];
        let nexts = run.state();
        for &(latch, other) in claims {
            goals.push(reduced.graph.xor(nexts[latch], other.map_or(Lit::FALSE, |it| nexts[it])));
        }
        let latch =
            |at: usize| Latch { state: own[at], next: nexts[at], initial: start.state()[at] };
        reduced.latches = (0..own.len()).map(latch).collect();
        let goal = reduced.graph.any(&goals);
        (reduced, goal)
    }
}
