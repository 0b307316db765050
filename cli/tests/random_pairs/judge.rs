//! Holds a verdict against the oracles.

use std::path::Path;

use crate::equiv::Verdict;
use crate::oracles::{Findings, Runs, SatResult, Simulator, solve, walk};
use crate::pair::Pair;
use crate::tree::Construct;

/// Why a verdict stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    BothAgree,
    IcarusAgrees,
    BothDiffer,
    IcarusDiffers,
    YosysDiffers,
    OraclesIncomplete,
    Ambiguous,
    NotAllCompared,
}

/// An error says why the verdict is wrong, in its first line, and then gives the evidence.
pub fn judge(pair: &Pair, verdict: Verdict, folder: &Path) -> Result<Support, String> {
    match verdict {
        Verdict::Equivalent => judge_equivalent(pair, folder),
        Verdict::Different => judge_different(pair, folder),
        Verdict::Inconclusive | Verdict::BadInput => judge_no_answer(pair, folder),
        Verdict::Crashed => Err("it has an exit status that is no verdict".to_owned()),
        Verdict::Overran => Err("it ran past its time limit".to_owned()),
    }
}

fn judge_equivalent(pair: &Pair, folder: &Path) -> Result<Support, String> {
    let simulator = &mut Simulator::start(pair, folder);
    let required = walk(pair, simulator, Runs::Required, true);
    if let Some(run) = required.difference {
        return Err(format!("Icarus shows a difference\n{run}"));
    }
    if required.uncompared != 0 && pair.is_plain() {
        let permitted = walk(pair, simulator, Runs::Permitted, false);
        // Bits that are X on both sides are excused, if any other is compared.
        let all_bits = (1 << pair.width(&pair.outputs())) - 1;
        let excused =
            if permitted.uncompared == all_bits { 0 } else { permitted.undefined_in_gate };
        if is_whole_story(&required) && permitted.uncompared & !excused != 0 {
            return Err("an output is never 0 or 1 on the gold side".to_owned());
        }
    }
    match solve(pair, folder) {
        SatResult::Difference(run) => Err(format!("Yosys shows a difference\n{run}")),
        SatResult::NoDifference => Ok(Support::BothAgree),
        SatResult::NotModelled => Ok(Support::IcarusAgrees),
    }
}

/// The oracles are complete for a plain pair whose whole story the walk tells, since its two
/// readings are the same. But the walk changes one input at a time, which misses runs where
/// data is a clock too.
fn judge_different(pair: &Pair, folder: &Path) -> Result<Support, String> {
    let simulator = &mut Simulator::start(pair, folder);
    let permitted = walk(pair, simulator, Runs::Permitted, true);
    let yosys_differs = matches!(solve(pair, folder), SatResult::Difference(_));
    match (permitted.difference.is_some(), yosys_differs) {
        (true, true) => return Ok(Support::BothDiffer),
        (true, false) => return Ok(Support::IcarusDiffers),
        (false, true) => return Ok(Support::YosysDiffers),
        (false, false) => {}
    }
    let is_complete = pair.is_plain()
        && !pair.has_any(&[Construct::BareAnd, Construct::OpenCase])
        && permitted.is_exhaustive
        && is_whole_story(&walk(pair, simulator, Runs::Required, false));
    if is_complete {
        return Err("no run shows a difference".to_owned());
    }
    Ok(Support::OraclesIncomplete)
}

fn judge_no_answer(pair: &Pair, folder: &Path) -> Result<Support, String> {
    if !pair.is_plain() {
        return Ok(Support::Ambiguous);
    }
    let required = walk(pair, &mut Simulator::start(pair, folder), Runs::Required, false);
    if required.uncompared != 0 || !is_whole_story(&required) {
        return Ok(Support::NotAllCompared);
    }
    let truth = required.difference.unwrap_or("Icarus shows no difference".to_owned());
    Err(format!("nothing is ambiguous, and every output is compared\n{truth}"))
}

/// A register that never loses its X is taken to power up like its twin, which no simulator shows.
fn is_whole_story(required: &Findings) -> bool {
    required.is_exhaustive && required.never_written == 0
}
