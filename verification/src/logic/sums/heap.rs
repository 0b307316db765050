//! Lays a sum out as the bits that are to be added.

use super::sum::{Operator, Sum};
use crate::logic::{Algebra, Graph, Lit};

/// By column, from the lowest, and then by row.
pub type Heap = Vec<Vec<Lit>>;

/// How a synthesis tool may cut a product into rows.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Whether the first factor gives the rows.
    swaps: bool,
    /// Whether a factor that repeats its top bit is signed, so that this bit gives one negative row.
    sees_signs: bool,
}

impl Layout {
    pub const ALL: [Self; 4] = [
        Self { swaps: false, sees_signs: true },
        Self { swaps: true, sees_signs: true },
        Self { swaps: false, sees_signs: false },
        Self { swaps: true, sees_signs: false },
    ];

    /// An operand that is one of `sums` goes on as its own bits.
    pub fn heap(self, graph: &mut Graph, sum: &Sum, sums: &[Sum]) -> Heap {
        let mut pile =
            Pile { graph, layout: self, heap: vec![Vec::new(); sum.result.len()], ones: 0 };
        pile.add_sum(sum, sums, false);
        let ones = (0..usize::BITS).map(|place| Lit::from(pile.ones >> place & 1 == 1));
        pile.add_row(&Vec::from_iter(ones), false);
        pile.heap
    }
}

struct Pile<'a> {
    graph: &'a mut Graph,
    layout: Layout,
    heap: Heap,
    /// Still to be added: a negative row is its inverse and 1.
    ones: usize,
}

impl Pile<'_> {
    fn add_sum(&mut self, sum: &Sum, sums: &[Sum], negates: bool) {
        let [a, b] = sum.operands.each_ref().map(|word| &word[..self.heap.len()]);
        if sum.operator == Operator::Multiply {
            let (a, b) = if self.layout.swaps { (b, a) } else { (a, b) };
            return self.add_product(a, b, negates);
        }
        let earlier =
            &sums[..sums.iter().position(|it| std::ptr::eq(it, sum)).unwrap_or(sums.len())];
        for (word, negates) in [(a, negates), (b, negates != (sum.operator == Operator::Subtract))]
        {
            match source_of(word, earlier) {
                Some(inner) => self.add_sum(inner, earlier, negates),
                None => self.add_row(word, negates),
            }
        }
    }

    fn add_product(&mut self, a: &[Lit], b: &[Lit], negates: bool) {
        let sign = b.iter().rposition(|&bit| bit != b[b.len() - 1]).map_or(0, |last| last + 1);
        let rows = if self.layout.sees_signs { sign + 1 } else { b.len() };
        for (place, &factor) in b[..rows].iter().enumerate().filter(|(_, it)| **it != Lit::FALSE) {
            let is_negative = place + 1 == rows && rows < b.len();
            let row = a.iter().map(|&bit| self.graph.and(bit.inverted_if(is_negative), factor));
            let row = Vec::from_iter(vec![Lit::FALSE; place].into_iter().chain(row));
            self.add_row(&row, negates);
            if is_negative {
                self.add_row(&[vec![Lit::FALSE; place], vec![factor]].concat(), negates);
            }
        }
    }

    fn add_row(&mut self, row: &[Lit], negates: bool) {
        for (place, column) in self.heap.iter_mut().enumerate() {
            column.push(row.get(place).copied().unwrap_or_default().inverted_if(negates));
        }
        self.ones += usize::from(negates);
    }
}

pub fn source_of<'a>(word: &[Lit], sums: &'a [Sum]) -> Option<&'a Sum> {
    let gives = |sum: &&Sum| {
        let result = sum
            .result
            .get(..word.len())
            .filter(|_| !sum.operands.iter().any(|it| it.starts_with(word)));
        result.is_some_and(|result| result.iter().zip(word).all(|(ours, &bit)| *ours == Some(bit)))
    };
    sums.iter().find(gives)
}
