//! An X in gold allows anything, so a proof says nothing of what is always X.

use std::time::Duration;

use flitforge_eda::Deadline;

use super::question::{Runs, search};
use crate::Error;
use crate::equiv::model::Miter;
use crate::logic::{Lit, Machine};
use crate::solve::{Answer, Explorer};

const QUICK: Duration = Duration::from_secs(2);
const ROUNDS: usize = 8;
const MOST_TRIES: usize = 12;

/// What was left out of a comparison.
pub enum Gaps {
    /// Only these outputs have such bits, which both sides tie to X.
    Agreed(Vec<String>),
    /// In a sentence.
    Unchecked(String),
}

impl Runs<'_> {
    /// An output that only twins' power-up values ever make known is X in every simulation. That
    /// counts too, if it is quickly shown of `strictest`.
    pub(super) fn gaps(&self, proved: &Miter, strictest: &Miter) -> Result<Gaps, Error> {
        let hasty = || Runs { deadline: self.deadline.within(QUICK), ..*self };
        if !std::ptr::eq(proved, strictest)
            && let (gaps @ Gaps::Unchecked(_), true) = hasty().gaps_in(strictest)?
        {
            return Ok(gaps);
        }
        Ok(match (self.gaps_in(proved)?.0, hasty().unwritten_condition(proved)?) {
            (Gaps::Agreed(_), Some(name)) => Gaps::Unchecked(format!(
                "the register `{name}` is always X in gold, decides an `if` or `case`, and has no twin"
            )),
            (gaps, _) => gaps,
        })
    }

    /// On a register that is never written, a simulator takes the `else` for ever, and shows what the X hides here.
    fn unwritten_condition(&self, miter: &Miter) -> Result<Option<String>, Error> {
        let gold = &self.circuits[0];
        let decides = gold.cone(&gold.branches, |_| []);
        let registers = gold.registers.iter().zip(&miter.shown[0]);
        let registers = registers.filter(|(register, _)| decides[register.value.node()]);
        let (registers, goals): (Vec<_>, Vec<_>) =
            registers.map(|(it, shown)| (it, !shown.unknown)).unzip();
        let (never, is_proved) = self.never_true(&miter.machine, &goals)?;
        Ok(never.first().filter(|_| is_proved).map(|&first| registers[first].name()))
    }

    /// With whether the solvers have settled it.
    fn gaps_in(&self, miter: &Miter) -> Result<(Gaps, bool), Error> {
        let (mut agreed, mut names, mut goals) = (Vec::new(), Vec::new(), Vec::new());
        for (name, [gold, gate]) in &miter.outputs {
            for (index, (gold, gate)) in gold.iter().zip(gate).enumerate() {
                if gate.unknown != Lit::TRUE {
                    names.push(match miter.outputs[name][0].len() {
                        1 => format!("the output `{name}`"),
                        _ => format!("bit {index} of the output `{name}`"),
                    });
                    goals.push(!gold.unknown);
                } else if agreed.last() != Some(name) {
                    agreed.push(name.clone());
                }
            }
        }
        if goals.is_empty() {
            return Ok((
                Gaps::Unchecked("no output was compared: all are X on both sides".into()),
                true,
            ));
        }
        let (never, is_proved) = self.never_true(&miter.machine, &goals)?;
        let Some(&first) = never.first() else { return Ok((Gaps::Agreed(agreed), true)) };
        let finding =
            if is_proved { "is always X in gold" } else { "was not shown to be 0 or 1 in gold" };
        let problem = format!("{} {finding}, so it was never compared; see --ignore", names[first]);
        Ok((Gaps::Unchecked(problem), is_proved))
    }

    /// The places of the goals for which no run was found, and whether there is none.
    pub(super) fn never_true(
        &self,
        machine: &Machine,
        goals: &[Lit],
    ) -> Result<(Vec<usize>, bool), Error> {
        let mut open = unseen(machine, goals, self.deadline);
        while !open.is_empty() {
            let wanted = Vec::from_iter(open.iter().map(|&index| goals[index]));
            let trace = match search(self.abc, machine, &wanted, self.deadline)? {
                Answer::Reached(trace) => trace,
                answer => return Ok((open, matches!(answer, Answer::Never))),
            };
            let mut reached = machine
                .replay(&trace, &wanted)
                .concat()
                .into_iter()
                .skip((trace.inputs.len() - 1) * wanted.len());
            open.retain(|_| reached.next() != Some(true));
        }
        Ok((open, true))
    }
}

/// The places of the goals that random runs do not reach.
pub fn unseen(machine: &Machine, goals: &[Lit], deadline: Deadline) -> Vec<usize> {
    let (machine, goals) = &machine.cone(goals);
    let mut explorer = Explorer::new(machine, 1);
    let deadline = deadline.within(deadline.remaining() / 16);
    for _ in 0..MOST_TRIES {
        explorer.run(Lit::FALSE, ROUNDS / 2, |round| round < ROUNDS && !deadline.has_passed());
        if explorer.unseen(goals).is_empty() {
            break;
        }
    }
    explorer.unseen(goals)
}
