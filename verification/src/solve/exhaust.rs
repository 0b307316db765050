//! Tries all values of a few inputs, which takes less time than starting a solver.

use super::Answer;
use crate::logic::{Lanes, Lit, Machine, Trace, counting};

/// In evaluations of a gate.
const MOST_WORK: usize = 4_000_000;

/// `None` if the machine has latches, or it is too much work.
pub fn exhaust(machine: &Machine, goals: &[Lit]) -> Option<Answer> {
    let is_needed = machine.graph.cone(goals, |_| None);
    let support = Vec::from_iter(machine.inputs.iter().filter(|input| is_needed[input.node()]));
    let rows = 1usize.checked_shl(support.len() as u32)?;
    if !machine.latches.is_empty() || (rows / 64).saturating_mul(machine.graph.size()) > MOST_WORK {
        return None;
    }
    let mut values = machine.graph.values();
    for first in (0..rows as u64).step_by(64) {
        support
            .iter()
            .zip(0..)
            .for_each(|(&&input, place)| values.set(input, counting(first, place)));
        machine.graph.evaluate(&mut Lanes, &mut values);
        let lanes = goals.iter().fold(0, |lanes, &goal| lanes | values.get(goal));
        if lanes != 0 {
            let bit = |&input: &Lit| values.get(input) >> lanes.trailing_zeros() & 1 == 1;
            let (power_up, inputs) =
                (vec![false; machine.power_up.len()], machine.inputs.iter().map(bit));
            return Some(Answer::Reached(Trace { power_up, inputs: vec![inputs.collect()] }));
        }
    }
    Some(Answer::Never)
}
