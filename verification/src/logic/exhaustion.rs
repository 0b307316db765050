//! Finds equal gates by trying all values of the few variables that they depend on.
//!
//! Two small multipliers of different build have no equal signals inside, which defeats a SAT solver.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use flitforge_eda::Deadline;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use super::{Graph, Lanes, Lit, Node};

const MOST_VARIABLES: usize = 20;
/// Each takes up to a million runs of its logic.
const MOST_SUPPORTS: usize = 16;
const RANDOM_ROUNDS: usize = 32;

/// The variables that a gate depends on.
type Support = BTreeSet<Lit>;

/// Some gates of `graph`, each with an earlier signal that always has the same value.
pub fn equal_gates(graph: &Graph, deadline: Deadline) -> FxHashMap<usize, Lit> {
    let supports = supports(graph);
    let mut pending = Vec::from_iter(lookalikes(graph).into_iter().filter_map(|[gate, twin]| {
        let both = supports[gate.node()].as_ref()? | supports[twin.node()].as_ref()?;
        (both.len() <= MOST_VARIABLES).then_some(([gate, twin], both))
    }));
    pending.sort_by_key(|(_, support)| Reverse(support.len()));

    let mut equal = FxHashMap::default();
    for _ in 0..MOST_SUPPORTS {
        let Some((_, widest)) = pending.first().cloned() else { break };
        let within = pending.extract_if(.., |(_, support)| support.is_subset(&widest));
        let pairs = always_equal(graph, &widest, within.map(|(pair, _)| pair).collect(), deadline);
        equal.extend(pairs.into_iter().map(|[gate, twin]| (gate.node(), twin)));
    }
    equal
}

/// By node, unless it is too large.
fn supports(graph: &Graph) -> Vec<Option<Support>> {
    let mut supports = vec![Some(Support::new())];
    for signal in graph.signals().skip(1) {
        let support = match graph.node(signal) {
            Node::Variable => Some(Support::from([signal])),
            Node::And(a, b) | Node::Xor(a, b) => {
                supports[a.node()].as_ref().zip(supports[b.node()].as_ref()).map(|(a, b)| a | b)
            }
        };
        supports.push(support.filter(|support| support.len() <= MOST_VARIABLES));
    }
    supports
}

/// Each gate with the first signal that random values do not tell from it.
fn lookalikes(graph: &Graph) -> Vec<[Lit; 2]> {
    let (mut random, mut values) = (ChaCha8Rng::seed_from_u64(0), graph.values());
    let mut signatures = vec![Vec::new(); graph.size()];
    for _ in 0..RANDOM_ROUNDS {
        let variables = graph.signals().skip(1).filter(|&lit| graph.node(lit) == Node::Variable);
        variables.for_each(|variable| values.set(variable, random.random::<u64>()));
        graph.evaluate(&mut Lanes, &mut values);
        graph.signals().for_each(|signal| signatures[signal.node()].push(values.get(signal)));
    }
    let mut firsts = FxHashMap::default();
    let pairs = graph.signals().zip(signatures).map(|(signal, signature)| {
        let inverts = signature[0] & 1 == 1;
        let upright =
            Vec::from_iter(signature.iter().map(|&bits| if inverts { !bits } else { bits }));
        let first = *firsts.entry(upright).or_insert(signal.inverted_if(inverts));
        [signal, first.inverted_if(inverts)]
    });
    pairs.filter(|[gate, twin]| gate != twin).collect()
}

/// None at the deadline.
fn always_equal(
    graph: &Graph,
    support: &Support,
    mut pairs: Vec<[Lit; 2]>,
    deadline: Deadline,
) -> Vec<[Lit; 2]> {
    let (is_needed, mut copies, mut cone) =
        (graph.cone(pairs.as_flattened(), |_| None), graph.values(), Graph::default());
    support.iter().for_each(|&variable| copies.set(variable, cone.variable()));
    graph.evaluate_where(|node| is_needed[node], &mut cone, &mut copies);
    let mut values = cone.values();
    for row in (0..1u64 << support.len()).step_by(64) {
        if deadline.has_passed() {
            return Vec::new();
        }
        support
            .iter()
            .zip(0..)
            .for_each(|(&it, place)| values.set(copies.get(it), counting(row, place)));
        cone.evaluate(&mut Lanes, &mut values);
        pairs.retain(|&[gate, twin]| values.get(copies.get(gate)) == values.get(copies.get(twin)));
    }
    pairs
}

/// Bit `place` of the 64 numbers from `first` on, which is a multiple of 64.
pub fn counting(first: u64, place: usize) -> u64 {
    match place {
        0..6 => !(u64::MAX / ((1 << (1 << place)) + 1)),
        _ => (first >> place & 1).wrapping_neg(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::{Algebra, Words};

    #[test]
    fn only_gates_that_agree_on_every_value_are_equal() {
        let mut graph = Graph::default();
        let inputs = graph.variables(MOST_VARIABLES);
        let forward = inputs.iter().fold(Lit::FALSE, |sum, &input| graph.xor(sum, input));
        let backward = inputs.iter().rfold(Lit::TRUE, |sum, &input| graph.xor(sum, input));
        let last_value = graph.all(&inputs);
        let nearly = graph.xor(forward, last_value);

        let equal = equal_gates(&graph, Deadline::NEVER);
        assert_eq!(equal[&backward.node()].inverted_if(backward.is_inverted()), !forward);
        assert!(!equal.contains_key(&nearly.node()) && !equal.contains_key(&last_value.node()));
    }
}
