//! The cheap way to equivalence: if matched registers agree, they and the outputs go on agreeing.

use flitforge_eda::Deadline;

use super::Method;
use super::model::{Matching, Miter, OneCycle};
use crate::Error;
use crate::logic::{Lit, Machine, Words};
use crate::netlist::Circuit;
use crate::solve::{Abc, Answer, Engine, simulate};

const SIMULATED_CYCLES: usize = 8;

#[derive(Clone, Copy)]
pub struct Agreement {
    pub method: Method,
    /// Whether the gold side can make an X, where anything counted as agreeing.
    pub has_unknowns: bool,
}

/// `None` does not mean that they differ: they may keep their state in other ways.
pub fn compare(
    abc: &Abc,
    circuits: &[Circuit; 2],
    deadline: Deadline,
) -> Result<Option<Agreement>, Error> {
    let named = Matching::by_name(circuits).extended(circuits);
    if let Some(agreement) = compare_by(abc, circuits, &named, deadline)? {
        return Ok(Some(agreement));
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
) -> Result<Option<Agreement>, Error> {
    let OneCycle { mut machine, mismatches, unknowns } = Miter::of_one_cycle(circuits, matching);
    let is_identical = mismatches.iter().all(|&goal| goal == Lit::FALSE);
    if !is_impossible(abc, &mut machine, &mismatches, deadline)? {
        return Ok(None);
    }
    let method = if is_identical { Method::Identical } else { Method::Combinational };
    let has_unknowns = !is_impossible(abc, &mut machine, &unknowns, deadline)?;
    Ok(Some(Agreement { method, has_unknowns }))
}

fn is_impossible(
    abc: &Abc,
    machine: &mut Machine,
    goals: &[Lit],
    deadline: Deadline,
) -> Result<bool, Error> {
    let any_goal = machine.graph.any(goals);
    Ok(any_goal == Lit::FALSE
        || simulate(machine, any_goal, SIMULATED_CYCLES, 0, deadline).is_none()
            && matches!(abc.compare(machine, goals, Engine::Parities, deadline)?, Answer::Never))
}
