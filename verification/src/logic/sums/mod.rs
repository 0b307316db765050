//! Rebuilds sums and products in the image of the other side's.
//!
//! Two multipliers of different build have no equal signals inside, which defeats a SAT solver. But
//! a product is a heap of bits in each column, and any order of full and half adders sums it right.
//! So the order is taken from signals that the graph has already, as simulation tells them apart. A
//! wrong choice can only cost the proof.

mod column;
mod signatures;

use flitforge_eda::Deadline;
use rustc_hash::FxHashMap;

pub use self::signatures::PATTERN_WORDS;
use self::signatures::{Signatures, Stimulus};
use super::{Algebra, Graph, Lit, Node, Words};

/// Two words are added well enough as they are.
const FEWEST_ROWS: usize = 3;

/// Says that some signals are a sum or a product of others, which are as wide.
#[derive(Clone)]
pub struct Sum {
    pub operator: Operator,
    pub operands: [Vec<Lit>; 2],
    /// A bit that nothing needs may be missing.
    pub result: Vec<Option<Lit>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
}

/// By column, from the lowest, and then by row: bits to be added.
type Heap = Vec<Vec<Lit>>;

impl Sum {
    /// In another graph. An operand's bit that has no copy cannot matter to a result's that has one.
    pub fn copied(&self, copy: impl Fn(Lit) -> Option<Lit>) -> Option<Self> {
        let mut result = Vec::from_iter(self.result.iter().map(|bit| copy((*bit)?)));
        result.truncate(
            result.iter().rposition(|bit| bit.is_some_and(|it| it.constant().is_none()))? + 1,
        );
        let word = |word: &Vec<Lit>| {
            word[..result.len()].iter().map(|&bit| copy(bit).unwrap_or_default()).collect()
        };
        Some(Self { operator: self.operator, operands: self.operands.each_ref().map(word), result })
    }
}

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
        if !signatures.has_twins_of(&sum.result) {
            continue;
        }
        // Either operand of a product may give the rows.
        let plans = [false, true].into_iter().map(|swaps| {
            let mut heap = vec![Vec::new(); sum.result.len()];
            pile(graph, sum, (sums, swaps), false, &mut heap);
            let is_worthwhile = heap
                .iter()
                .any(|column| column.iter().filter(|&&it| it != Lit::FALSE).count() >= FEWEST_ROWS);
            is_worthwhile.then(|| column::add_up(graph, signatures, heap, deadline)).flatten()
        });
        let Some((bits, _)) = plans.flatten().min_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
        for (old, new) in sum.result.iter().zip(bits).filter_map(|(old, new)| Some(((*old)?, new)))
        {
            if old != new && matches!(graph.node(old), Node::And(..) | Node::Xor(..)) {
                replacements.insert(old.node(), new.inverted_if(old.is_inverted()));
            }
        }
    }
    replacements
}

fn source_of<'a>(word: &[Lit], sums: &'a [Sum]) -> Option<&'a Sum> {
    let gives = |sum: &&Sum| {
        let result = sum
            .result
            .get(..word.len())
            .filter(|_| !sum.operands.iter().any(|it| it.starts_with(word)));
        result.is_some_and(|result| result.iter().zip(word).all(|(ours, &bit)| *ours == Some(bit)))
    };
    sums.iter().find(gives)
}

/// Puts the bits of `sum`, or of its negative, on the heap. An operand that is one of `sums` goes on as its own bits.
fn pile(
    graph: &mut Graph,
    sum: &Sum,
    (sums, swaps): (&[Sum], bool),
    negates: bool,
    heap: &mut Heap,
) {
    let [a, b] = sum.operands.each_ref().map(|word| &word[..heap.len()]);
    if sum.operator == Operator::Multiply {
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        // A factor that repeats its top bit is signed, and that bit counts negative.
        let rows = b.iter().rposition(|&bit| bit != b[b.len() - 1]).map_or(1, |last| last + 2);
        for (place, &factor) in b[..rows].iter().enumerate().filter(|(_, it)| **it != Lit::FALSE) {
            let is_negative = place + 1 == rows && rows < b.len();
            let row = a.iter().map(|&bit| graph.and(bit.inverted_if(is_negative), factor));
            let row = Vec::from_iter(vec![Lit::FALSE; place].into_iter().chain(row));
            add_row(&row, negates, heap);
            if is_negative {
                add_row(&[vec![Lit::FALSE; place], vec![factor]].concat(), negates, heap);
            }
        }
        return;
    }
    let earlier = &sums[..sums.iter().position(|it| std::ptr::eq(it, sum)).unwrap_or(sums.len())];
    for (word, negates) in [(a, negates), (b, negates != (sum.operator == Operator::Subtract))] {
        match source_of(word, earlier) {
            Some(inner) => pile(graph, inner, (earlier, swaps), negates, heap),
            None => add_row(word, negates, heap),
        }
    }
}

fn add_row(row: &[Lit], negates: bool, heap: &mut Heap) {
    for (place, column) in heap.iter_mut().enumerate() {
        column.push(row.get(place).copied().unwrap_or_default().inverted_if(negates));
        column.extend(negates.then_some(Lit::from(place == 0)));
    }
}

/// The sum and the carry of two or three bits.
fn adder(graph: &mut Graph, bits: &[Lit]) -> [Lit; 2] {
    let (sum, carry) = graph.add(&bits[..1], &bits[1..2], bits.get(2).copied().unwrap_or_default());
    [sum[0], carry]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::{Lanes, counting};

    /// The last of the sums as a synthesis tool builds it, without the results of the others.
    fn in_one_tree(graph: &mut Graph, sums: &[Sum; 2]) -> Vec<Lit> {
        let mut heap = vec![Vec::new(); sums[1].result.len()];
        pile(graph, &sums[1], (sums, true), false, &mut heap);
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
