//! Compares logic without latches, with all the help that a solver may need.

use std::time::Duration;

use flitforge_eda::Deadline;
use rustc_hash::FxHashMap;

use super::simulate::Stimulus;
use super::{Abc, Answer, Engine};
use crate::Error;
use crate::logic::{Lanes, Lit, Machine, Run};

/// Most comparisons take the solver far less, and need no help.
const FIRST_TRY: Duration = Duration::from_secs(3);
/// Below this many gates, X is no burden.
const SMALL: usize = 20_000;
const RANDOM_ROUNDS: usize = 16;
/// Of the solver, for faults that random values do not show.
const MOST_CALLS: usize = 12;

impl Abc {
    /// Whether any of `goals` can be true. `first` is the engine to start with.
    pub fn compare(
        &self,
        machine: &Machine,
        goals: &[Lit],
        first: Engine,
        deadline: Deadline,
    ) -> Result<Answer, Error> {
        let share = |parts| deadline.within(deadline.remaining() / parts);
        let (mut machine, mut goals) = machine.cone(goals);
        if machine.graph.size() > SMALL && !machine.hints.faults.is_empty() {
            let never = self.impossible(
                &machine,
                machine.hints.faults.clone(),
                share(4).within(FIRST_TRY),
            )?;
            let constants =
                never.iter().map(|fault| (fault.node(), Lit::from(fault.is_inverted())));
            (machine, goals) = machine.cone_with_merged(&goals, &FxHashMap::from_iter(constants));
        }
        let answer = self.solve(&machine, &goals, first, deadline.within(FIRST_TRY))?;
        if !matches!(answer, Answer::Unknown) || deadline.has_passed() {
            return Ok(answer);
        }
        if !machine.hints.sums.is_empty() {
            let patterns = self.patterns(&machine, share(8))?;
            (machine, goals) = machine.cone_with_sums_rebuilt(&goals, &patterns, share(3));
        }
        let (machine, goals) = machine.cone_with_equal_gates_merged(&goals, share(4));
        self.solve(&machine, &goals, Engine::Parities, deadline)
    }

    /// Some of `signals`, which are never true.
    fn impossible(
        &self,
        machine: &Machine,
        signals: Vec<Lit>,
        deadline: Deadline,
    ) -> Result<Vec<Lit>, Error> {
        let (cone, copies) = machine.cone(&signals);
        let (mut stimulus, mut run) = (Stimulus::new(&cone, 0), Run::from_state(&cone, Vec::new()));
        let mut open = Vec::from_iter(signals.into_iter().zip(copies));
        for _ in 0..RANDOM_ROUNDS {
            let values = run.cycle(&mut Lanes, &stimulus.cycle());
            open.retain(|&(_, copy)| values.get(copy) == 0);
        }
        for _ in 0..MOST_CALLS {
            let copies = Vec::from_iter(open.iter().map(|&(_, copy)| copy));
            let mut are_true = match self.solve(&cone, &copies, Engine::Sweeping, deadline)? {
                Answer::Never => return Ok(open.into_iter().map(|(signal, _)| signal).collect()),
                Answer::Reached(trace) => cone.replay(&trace, &copies).concat().into_iter(),
                Answer::Unknown => break,
            };
            open.retain(|_| are_true.next() != Some(true));
        }
        Ok(Vec::new())
    }
}
