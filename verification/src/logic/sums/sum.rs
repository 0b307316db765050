//! An addition, subtraction or product that a graph is known to hold.

use crate::logic::Lit;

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
