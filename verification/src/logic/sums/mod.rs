//! Rebuilds sums and products in the image of the other side's.
//!
//! Two multipliers of different build have no equal signals inside, which defeats a SAT solver. But
//! a product is a heap of bits in each column, and any order of full and half adders sums it right.
//! So the order is taken from signals that the graph has already, as simulation tells them apart. A
//! wrong choice can only cost the proof.

mod column;
mod heap;
mod signatures;
mod sum;

use flitforge_eda::Deadline;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use self::heap::{Layout, source_of};
pub use self::signatures::PATTERN_WORDS;
use self::signatures::{Signatures, Stimulus};
pub use self::sum::{Operator, Sum};
use super::{Graph, Lit, Node};

/// Two words are added well enough as they are.
const FEWEST_ROWS: usize = 3;
/// A mean cost of the adders that no other layout is likely to beat.
const CLOSE_FIT: f64 = 1.0;

/// Adds the new sums to `graph`. By node of an old result: the signal that is the same.
pub fn rebuilt(
    graph: &mut Graph,
    goals: &[Lit],
    sums: &[Sum],
    stimulus: Stimulus,
    deadline: Deadline,
) -> FxHashMap<usize, Lit> {
    let mut replacements = FxHashMap::default();
    let mut signatures = None;
    for sum in sums.iter().take_while(|_| !deadline.has_passed()) {
        let is_merged = |operand: &Vec<Lit>| source_of(operand, sums).is_some();
        if sum.operator != Operator::Multiply && !sum.operands.iter().any(is_merged) {
            continue;
        }
        let signatures =
            signatures.get_or_insert_with(|| Signatures::of(graph, goals, sums, stimulus));
        // Optimisation may have fused the last gates with their readers, so the last sum needs no twins.
        let is_ours =
            |word: &Vec<Lit>| source_of(word, sums).is_some_and(|it| std::ptr::eq(it, sum));
        let is_inner = sums.iter().flat_map(|outer| &outer.operands).any(is_ours);
        if is_inner && !signatures.has_twins_of(&sum.result) {
            continue;
        }
        let Some(bits) = added_up(graph, signatures, sum, sums, deadline) else { continue };
        for (old, new) in sum.result.iter().zip(bits).filter_map(|(old, new)| Some(((*old)?, new)))
        {
            if old != new && matches!(graph.node(old), Node::And(..) | Node::Xor(..)) {
                replacements.insert(old.node(), new.inverted_if(old.is_inverted()));
            }
        }
    }
    replacements
}

/// In the layout that the graph has most of.
fn added_up(
    graph: &mut Graph,
    signatures: &mut Signatures,
    sum: &Sum,
    sums: &[Sum],
    deadline: Deadline,
) -> Option<Vec<Lit>> {
    let heaps = IndexSet::<_>::from_iter(Layout::ALL.map(|it| it.heap(graph, sum, sums)));
    let is_tall =
        |bits: &Vec<Lit>| bits.iter().filter(|&&it| it != Lit::FALSE).count() >= FEWEST_ROWS;
    let mut ways = Vec::new();
    for heap in heaps.into_iter().filter(|heap| heap.iter().any(is_tall)) {
        ways.extend(column::add_up(graph, signatures, heap, deadline));
        if ways.last().is_some_and(|way| way.1 < CLOSE_FIT) {
            break;
        }
    }
    Some(ways.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))?.0)
}

#[cfg(test)]
mod tests {
    use super::column::adder;
    use super::*;
    use crate::logic::Words;
    use crate::logic::{Lanes, counting};

    /// The last of the sums as a synthesis tool builds it, without the results of the others.
    fn in_one_tree(graph: &mut Graph, sums: &[Sum; 2]) -> Vec<Lit> {
        let heap = Layout::ALL[1].heap(graph, &sums[1], sums);
        let mut carries = Vec::new();
        let add_up = |mut bits: Vec<Lit>| {
            bits.append(&mut carries);
            while bits.len() > 1 {
                let [sum, carry] = adder(graph, &Vec::from_iter(bits.drain(..bits.len().min(3))));
                bits.push(sum);
                carries.push(carry);
            }
            bits[0]
        };
        heap.into_iter().map(add_up).collect()
    }

    #[test]
    fn a_rebuilt_sum_has_the_same_value_for_all_inputs() {
        for (is_signed, operator) in
            [false, true].into_iter().flat_map(|it| [(it, Operator::Add), (it, Operator::Subtract)])
        {
            let mut graph = Graph::default();
            let inputs = graph.variables(12);
            let widened =
                |bits: &[Lit]| [bits, &[if is_signed { bits[3] } else { Lit::FALSE }; 5]].concat();
            let [a, b, c] = [0, 4, 8].map(|first| widened(&inputs[first..][..4]));
            let product = graph.multiply(&a, &b);
            let total = match operator {
                Operator::Add => graph.add(&c, &product, Lit::FALSE).0,
                _ => graph.subtract(&c, &product).0,
            };
            let sum = |operator, operands, result: &[Lit]| Sum {
                operator,
                operands,
                result: result.iter().copied().map(Some).collect(),
            };
            let sums = [
                sum(Operator::Multiply, [a, b], &product),
                sum(operator, [c, product.clone()], &total),
            ];
            let goals = [in_one_tree(&mut graph, &sums), total.clone()].concat();

            let word =
                |first| Vec::from_iter((0..inputs.len()).map(|place| counting(first, place)));
            let patterns =
                Vec::from_iter((0..PATTERN_WORDS as u64).map(|it| word(64 * (37 * it % 64))));
            let replacements =
                rebuilt(&mut graph, &goals, &sums, (&inputs, &patterns), Deadline::NEVER);
            assert!(total.iter().any(|bit| replacements.contains_key(&bit.node())));
            let mut values = graph.values();
            for first in (0..1 << inputs.len()).step_by(64) {
                inputs
                    .iter()
                    .zip(0..)
                    .for_each(|(&input, place)| values.set(input, counting(first, place)));
                graph.evaluate(&mut Lanes, &mut values);
                assert!(
                    replacements
                        .iter()
                        .all(|(&old, &new)| values.get(Lit::of_node(old)) == values.get(new))
                );
            }
        }
    }
}
