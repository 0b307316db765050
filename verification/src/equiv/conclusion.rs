//! From what was found of each module to one verdict.

use std::collections::BTreeSet;
use std::path::PathBuf;

use indexmap::IndexSet;

use super::comparison::Comparison;
use super::model::Reset;
use super::outcome::{Node, Nodes, Outcome, Proof};
use super::pairing::Pair;
use super::{Difference, Disagreement, Method, ModuleReport, Report, Verdict};
use crate::waves::Waves;

/// The report, and the waves of its difference, which has no file yet.
pub fn report(comparison: &Comparison, nodes: &Nodes) -> (Report, Option<Waves>) {
    let netlists = comparison.views.map(|view| view.netlist);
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
        Difference {
            module: name(0, pair),
            signal: example.signal.clone(),
            cycle: example.cycle,
            gold,
            gate,
            inputs: example.inputs.iter().cloned().collect(),
            reaches_top,
            waves: PathBuf::new(),
        }
    });
    let origin = example.and_then(|(_, example)| example.origin.clone());

    let why_undecided =
        changed.iter().chain([&&top]).find_map(|&&pair| match &nodes[pair].outcome {
            Outcome::Undecided(reason) | Outcome::OutOfReach(reason) => {
                Some(format!("in {}, {reason}", name(0, pair)))
            }
            _ => None,
        });
    let has_undecided_ram = changed.iter().any(|&&pair| {
        comparison.rams.contains_key(&name(0, pair))
            && !matches!(nodes[pair].outcome, Outcome::Differs { .. })
    });
    let (verdict, reason) = match outcome {
        Outcome::Proved(_) => (Verdict::Equivalent, None),
        Outcome::Undecided(reason) => {
            (Verdict::Inconclusive, Some(format!("in {}, {reason}", name(0, top))))
        }
        // The modules around it may differ in just what its contract leaves open.
        _ if has_undecided_ram && !reaches_top => (Verdict::Inconclusive, why_undecided),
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
            Outcome::Undecided(_) | Outcome::OutOfReach(_) => (Verdict::Inconclusive, None),
        };
        ModuleReport { gold: name(0, pair), gate: name(1, pair), verdict, method }
    };
    let macros = netlists[0].cells().filter(|(_, cell)| netlists[0].is_macro(cell));
    let macros = BTreeSet::from_iter(
        macros.map(|(_, cell)| netlists[0].written_name(&cell.kind).to_owned()),
    );
    let report = Report {
        passed: verdict == Verdict::Equivalent,
        verdict,
        reason,
        difference,
        disagreements: Vec::from_iter(origin.map(|it| Disagreement {
            side: "gate",
            place: it.place,
            cause: it.cause,
        })),
        changed: changed_names.into_iter().collect(),
        reset: None,
        black_boxes: macros.into_iter().collect(),
        assumptions: assumptions(comparison, nodes),
        modules: nodes.iter().map(module).collect(),
    };
    (report, example.map(|(_, example)| example.waves.clone()))
}

/// The modules that stand between `pair` and a proof, each after its parts.
fn unproved<'a>(nodes: &'a Nodes, pair: &'a Pair) -> IndexSet<&'a Pair> {
    if let Outcome::Proved(_) = nodes[pair].outcome {
        return IndexSet::new();
    }
    let parts = IndexSet::<_>::from_iter(nodes[pair].parts.iter().flat_map(|part| &part.modules));
    parts.into_iter().flat_map(|part| unproved(nodes, part)).chain([pair]).collect()
}

fn assumptions(comparison: &Comparison, nodes: &Nodes) -> Vec<String> {
    let proof = |node: &'_ Node| match &node.outcome {
        Outcome::Proved(proof) => Some(proof.clone()),
        _ => None,
    };
    let top = nodes.last().and_then(|(_, node)| proof(node));
    let start = match (comparison.reset, &top) {
        (_, Some(Proof { runs: None, .. })) => {
            "nothing of a reset: outputs count in every cycle".into()
        }
        (None, _) => "no reset comes first, and outputs count from power-up".into(),
        (Some(Reset { name, is_active_high }), _) => format!(
            "`{name}` is {} in the first cycle, and outputs count from {} on",
            if *is_active_high { "high" } else { "low" },
            if comparison.counts_reset_cycle { "power-up" } else { "then" },
        ),
    };
    let mut sentences = vec![
        start,
        "a gold register is X until it is written, and an X in gold allows any value".into(),
    ];
    let undefined = top.and_then(|proof| proof.runs).map(|runs| runs.undefined).unwrap_or_default();
    sentences.extend(
        undefined
            .iter()
            .map(|it| format!("`{it}` has bits that both sides tie to X, which are not compared")),
    );
    for (pair, _) in
        nodes.iter().filter(|(_, node)| proof(node).is_some_and(|it| it.method == Method::Contract))
    {
        let name = comparison.views[0].netlist.written_name(&pair[0]);
        sentences.push(format!(
            "`{name}` need only keep the contract of the chip's RAMs, which it does"
        ));
    }
    sentences
}
