//! An X in gold allows anything, so a proof says nothing of what is always X.

use std::time::Duration;

use flitforge_eda::Deadline;

use super::{Runs, search};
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
        if !std::ptr::eq(proved, strictest) {
            let hasty = Runs { deadline: self.deadline.within(QUICK), ..*self };
            if let (gaps @ Gaps::Unchecked(_), true) = hasty.gaps_in(strictest, false)? {
                return Ok(gaps);
            }
        }
        Ok(self.gaps_in(proved, true)?.0)
    }

    /// With whether the solvers have settled it.
    fn gaps_in(&self, miter: &Miter, counts_registers: bool) -> Result<(Gaps, bool), Error> {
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
        // On such a register a simulator takes the `else` for ever, and shows what the X hides here.
        let gold = &self.circuits[0];
        let decides = gold.cone(&gold.branches, |_| []);
        let outputs = goals.len();
        for (register, shown) in gold.registers.iter().zip(&miter.shown[0]) {
            if counts_registers && decides[register.value.node()] {
                names.push(format!("the register `{}`", register.name()));
                goals.push(!shown.unknown);
            }
        }

        let (never, is_proved) = self.never_true(&miter.machine, &goals)?;
        let Some(&first) = never.first() else { return Ok((Gaps::Agreed(agreed), true)) };
        let finding =
            if is_proved { "is always X in gold" } else { "was not shown to be 0 or 1 in gold" };
        let result = match first < outputs {
            true => "so it was never compared; see --ignore",
            false => "decides an `if` or `case`, and has no twin",
        };
        Ok((Gaps::Unchecked(format!("{} {finding}, {result}", names[first])), is_proved))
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
