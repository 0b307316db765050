//! The cheap way to equivalence: if matched registers agree, they and the outputs go on agreeing.

use std::time::Duration;

use flitforge_eda::Deadline;

use super::Method;
use super::matching::Matching;
use super::miter::Miter;
use crate::Error;
use crate::logic::Lit;
use crate::netlist::Circuit;
use crate::solve::{Abc, Answer, Engine, simulate};

const SIMULATED_CYCLES: usize = 8;
/// Most modules take the solver far less, and need no help.
const FIRST_TRY: Duration = Duration::from_secs(3);

/// `None` does not mean that they differ: they may keep their state in other ways.
pub fn compare(
    abc: &Abc,
    circuits: &[Circuit; 2],
    deadline: Deadline,
) -> Result<Option<Method>, Error> {
    let named = Matching::by_name(circuits).extended(circuits);
    if let Some(method) = compare_by(abc, circuits, &named, deadline)? {
        return Ok(Some(method));
    }
    // Names can mislead.
    let unnamed = Matching::default().extended(circuits);
    let is_new = unnamed.is_complete(circuits) && unnamed != named;
    if is_new { compare_by(abc, circuits, &unnamed, deadline) } else { Ok(None) }
}

fn compare_by(
    abc: &Abc,
    circuits: &[Circuit; 2],
    matching: &Matching,
    deadline: Deadline,
) -> Result<Option<Method>, Error> {
    let (mut machine, goals) = Miter::of_one_cycle(circuits, matching);
    let any_goal = machine.graph.any(&goals);
    if any_goal == Lit::FALSE {
        return Ok(Some(Method::Identical));
    }
    if simulate(&machine, any_goal, SIMULATED_CYCLES, 0, deadline).is_some() {
        return Ok(None);
    }
    let mut answer = abc.solve(&machine, &goals, Engine::Sweeping, deadline.within(FIRST_TRY))?;
    if matches!(answer, Answer::Unknown) && !deadline.has_passed() {
        let (machine, goals) = machine.cone(&goals);
        let (machine, goals) = machine.cone_with_equal_gates_merged(&goals);
        answer = abc.solve(&machine, &goals, Engine::Sweeping, deadline)?;
    }
    Ok(matches!(answer, Answer::Never).then_some(Method::Combinational))
}
