//! From what was found of each module to one verdict.

use flitforge_files::OutputFile;
use indexmap::IndexSet;

use super::hierarchy::{Node, Nodes, Outcome, Proof};
use super::pairing::Pair;
use super::{Difference, ModuleReport, Report, Reset, Verdict};
use crate::Error;
use crate::netlist::Netlist;

/// `reset` is the top module's, if it has one.
pub fn report(
    netlists: [&Netlist; 2],
    nodes: &Nodes,
    reset: Option<&Reset>,
    waves: Option<&OutputFile>,
) -> Result<Report, Error> {
    let name = |side: usize, pair: &Pair| netlists[side].written_name(&pair[side]).to_owned();
    let (top, Node { outcome, .. }) = nodes.last().expect("the top was compared");
    let open = unproved(nodes, top);
    let changed = Vec::from_iter(open.iter().filter(|&&pair| !nodes[pair].is_unchanged));
    let changed_names = IndexSet::<_>::from_iter(changed.iter().map(|pair| name(0, pair)));

    let reaches_top = matches!(outcome, Outcome::Differs { has_boxes: false, .. });
    let mut examples = open.iter().filter_map(|&pair| match &nodes[pair].outcome {
        Outcome::Differs { example, .. } => Some((pair, example)),
        _ => None,
    });
    let example = if reaches_top { examples.next_back() } else { examples.next() };
    let difference = example.map(|(pair, example)| {
        let [gold, gate] = example.values.clone();
        Ok::<_, Error>(Difference {
            module: name(0, pair),
            signal: example.signal.clone(),
            cycle: example.cycle,
            gold,
            gate,
            inputs: example.inputs.iter().cloned().collect(),
            reaches_top,
            waves: example.waves.save(waves)?,
        })
    });
    let difference = difference.transpose()?;

    let why_undecided =
        changed.iter().chain([&&top]).find_map(|&&pair| match &nodes[pair].outcome {
            Outcome::Undecided(reason) => Some(format!("in {}, {reason}", name(0, pair))),
            _ => None,
        });
    let (verdict, reason) = match outcome {
        Outcome::Proved(_) => (Verdict::Equivalent, None),
        // With all else unchanged, nothing was done to make up for the difference.
        _ if reaches_top || (difference.is_some() && changed_names.len() == 1) => {
            (Verdict::Different, None)
        }
        _ if difference.is_some() => {
            let reason = "several modules have changed, and may make up for each other";
            (Verdict::Inconclusive, Some(reason.to_owned()))
        }
        _ => (Verdict::Inconclusive, why_undecided),
    };
    let module = |(pair, node): (&Pair, &Node)| {
        let (verdict, method) = match &node.outcome {
            Outcome::Proved(proof) => (Verdict::Equivalent, Some(proof.method)),
            Outcome::Differs { .. } => (Verdict::Different, None),
            Outcome::Undecided(_) => (Verdict::Inconclusive, None),
        };
        ModuleReport { gold: name(0, pair), gate: name(1, pair), verdict, method }
    };
    Ok(Report {
        passed: verdict == Verdict::Equivalent,
        verdict,
        reason,
        difference,
        changed: changed_names.into_iter().collect(),
        assumptions: assumptions(outcome, reset),
        modules: nodes.iter().map(module).collect(),
    })
}

/// The modules that stand between `pair` and a proof, each after its parts.
fn unproved<'a>(nodes: &'a Nodes, pair: &'a Pair) -> IndexSet<&'a Pair> {
    if let Outcome::Proved(_) = nodes[pair].outcome {
        return IndexSet::new();
    }
    let parts = IndexSet::<_>::from_iter(nodes[pair].parts.iter().flat_map(|part| &part.modules));
    parts.into_iter().flat_map(|part| unproved(nodes, part)).chain([pair]).collect()
}

fn assumptions(outcome: &Outcome, reset: Option<&Reset>) -> Vec<String> {
    let start = |cycles: usize| match reset {
        Some(Reset { name, is_active_high }) => {
            let level = if *is_active_high { "high" } else { "low" };
            let time = if cycles > 1 { format!("{cycles} cycles") } else { "cycle".to_owned() };
            format!("`{name}` is {level} in the first {time}, and outputs count from then on")
        }
        None if cycles > 1 => {
            format!("there is no reset, and outputs count from cycle {cycles} on")
        }
        None => "there is no reset, so outputs count from power-up".to_owned(),
    };
    let mut sentences = match outcome {
        Outcome::Proved(Proof { settling: 0, .. }) => {
            vec!["nothing of a reset: outputs count in every cycle".to_owned()]
        }
        Outcome::Proved(Proof { settling, needs_long_reset: true, .. }) => {
            vec![start(settling + 1)]
        }
        Outcome::Proved(Proof { settling, flushed, .. }) => {
            let flushing = flushed.iter().map(|output| {
                format!("`{output}` does not count before cycle {settling}, where both sides show power-up contents")
            });
            [start(1)].into_iter().chain(flushing).collect()
        }
        _ => vec![start(1)],
    };
    sentences.push(
        "matched registers and memories power up alike, and an X in gold allows any value".into(),
    );
    sentences
}
