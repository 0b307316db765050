use super::encoder::Encoder;
use crate::prelude::*;

/// A round-robin arbiter. It grants, in the same cycle, the first requester after the last one
/// whose grant was taken, starting at input 0. So with k steady requesters, each wins once in any
/// k taken grants.
///
/// The inputs stand in rows of about sqrt(N), so that only a row and a column are searched and stored.
#[derive(Default, LogicBlock, Simulate)]
pub struct Arbiter {
    pub clock: Signal<In, ClockReset>,
    pub req: Signal<In, Word>,
    /// Takes the grant. The outputs do not depend on it.
    pub ready: Signal<In, Bit>,
    /// One-hot, or zero if nothing requests.
    pub grant: Signal<Out, Word>,
    pub index: Signal<Out, Word>,
    pub valid: Signal<Out, Bit>,
    /// The last winner's row with those above it, and the columns above its own.
    rows_from_last: Reg<Word>,
    columns_ahead: Reg<Word>,
    row_number: Encoder,
    column_number: Encoder,
}

impl Arbiter {
    pub fn new(inputs: usize) -> Self {
        let index_bits = Word::index_width(inputs);
        let column_bits = index_bits / 2;
        let (rows, columns) = (inputs.div_ceil(1 << column_bits), 1 << column_bits);
        Self {
            req: word(inputs),
            grant: word(inputs),
            index: word(index_bits),
            rows_from_last: Reg::zeroed(rows),
            columns_ahead: Reg::zeroed(columns),
            row_number: Encoder::new(rows),
            column_number: Encoder::new(columns),
            ..Self::default()
        }
    }
}

/// A round-robin arbiter: grants the next requester in the last winner's row, or else the first in
/// the next row that has one. `x | ~(x - 1)` has all bits from the lowest one of `x` on.
#[exportable]
impl Logic for Arbiter {
    fn update(&mut self) {
        let (rows, columns) = (self.rows_from_last.width(), self.columns_ahead.width());
        let from_last = self.rows_from_last.q.val();
        let last_row = from_last & !(from_last << 1);
        let mut asking_rows = Word::zero(rows);
        let mut in_last_row = Word::zero(columns);
        for r in 0..rows {
            let row = bit_cast_to(self.req.val() >> (r * columns), columns);
            asking_rows = asking_rows.replace_bit(r, row.any());
            in_last_row |= row.only_if(last_row.get_bit(r));
        }
        // What follows the last winner in its own row.
        let followers = in_last_row & self.columns_ahead.q.val();
        self.valid.next = asking_rows.any();

        // If there are none: the next row that asks, with those above it.
        let rows_ahead = asking_rows & (from_last << 1);
        let rows_from_next = if rows_ahead.any() {
            rows_ahead | !(rows_ahead - 1)
        } else {
            asking_rows | !(asking_rows - 1)
        };
        let next_row = rows_from_next & !(rows_from_next << 1);
        let mut in_next_row = Word::zero(columns);
        for r in 0..rows {
            let row = bit_cast_to(self.req.val() >> (r * columns), columns);
            in_next_row |= (row | !(row - 1)).only_if(next_row.get_bit(r));
        }
        let winning_row = if followers.any() { last_row } else { next_row };
        let columns_from_winner =
            if followers.any() { followers | !(followers - 1) } else { in_next_row };
        let winning_column = columns_from_winner & !(columns_from_winner << 1);

        self.grant.next = Word::zero(self.req.width());
        for r in 0..rows {
            let granted = winning_column.only_if(winning_row.get_bit(r));
            self.grant.next |= bit_cast_to(granted, self.req.width()) << (r * columns);
        }
        self.row_number.one_hot.next = winning_row;
        self.column_number.one_hot.next = winning_column;
        let row_start =
            bit_cast_to(self.row_number.index.val(), self.index.width()) << clog2(columns);
        self.index.next =
            row_start | bit_cast_to(self.column_number.index.val(), self.index.width());

        let is_taken = self.valid.val() & self.ready.val();
        if is_taken {
            self.columns_ahead.d.next = columns_from_winner << 1;
            if !followers.any() {
                self.rows_from_last.d.next = rows_from_next;
            }
        }
    }
}
