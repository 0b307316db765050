use crate::prelude::*;

/// Bit j of row i is bit i of column j.
#[derive(Default, LogicBlock, Simulate)]
pub struct Transpose {
    pub rows: Vec<Signal<In, Word>>,
    pub columns: Vec<Signal<Out, Word>>,
}

impl Transpose {
    pub fn new(size: usize) -> Self {
        Self { rows: many(size, || word(size)), columns: many(size, || word(size)) }
    }
}

#[exportable]
impl Logic for Transpose {
    fn update(&mut self) {
        for (j, column) in self.columns.iter_mut().enumerate() {
            column.next = Word::zero(self.rows.len());
            for (i, row) in self.rows.iter().enumerate() {
                column.next = column.val().replace_bit(i, row.val().get_bit(j));
            }
        }
    }
}
