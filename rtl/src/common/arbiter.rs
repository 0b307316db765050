use flitforge_hdl::prelude::*;

use super::Encoder;

/// A round-robin arbiter. It grants, in the same cycle, the first requester after the last one
/// whose grant was taken, starting at input 0. So with k steady requesters, each wins once in any
/// k taken grants.
///
/// The inputs stand in rows of about √N, so that only a row and a column are searched and stored.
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
    rest: Signal<Local, Word>,
    row: Signal<Local, Word>,
    last_row: Signal<Local, Word>,
    asking_rows: Signal<Local, Word>,
    rows_ahead: Signal<Local, Word>,
    /// What follows the last winner in its own row.
    followers: Signal<Local, Word>,
    /// If there are none: the next row that asks, with those above it.
    rows_from_next: Signal<Local, Word>,
    winning_row: Signal<Local, Word>,
    columns_from_winner: Signal<Local, Word>,
    winning_column: Signal<Local, Word>,
    row_number: Encoder,
    column_number: Encoder,
    _inputs: usize,
    _rows: usize,
    _columns: usize,
    _column_bits: usize,
    _index_bits: usize,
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
            _inputs: inputs,
            _rows: rows,
            _columns: columns,
            _column_bits: column_bits,
            _index_bits: index_bits,
            ..Self::default()
        }
    }
}

/// A round-robin arbiter: grants the next requester in the last winner's row, or else the first in
/// the next row that has one. `x | ~(x - 1)` has all bits from the lowest one of `x` on.
#[exportable]
impl Logic for Arbiter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, rows_from_last, columns_ahead);
        self.last_row.next = self.rows_from_last.q.val() & !(self.rows_from_last.q.val() << 1);
        self.asking_rows.next = bit_cast_to(0, self._rows);
        self.followers.next = bit_cast_to(0, self._columns);
        for r in 0..self._rows {
            self.rest.next = self.req.val() >> (r * self._columns);
            self.row.next = bit_cast_to(self.rest.val(), self._columns);
            self.asking_rows.next = self.asking_rows.val().replace_bit(r, self.row.val().any());
            if !self.last_row.val().get_bit(r) {
                self.row.next = bit_cast_to(0, self._columns);
            }
            self.followers.next = self.followers.val() | self.row.val();
        }
        self.followers.next = self.followers.val() & self.columns_ahead.q.val();
        self.valid.next = self.asking_rows.val().any();

        self.rows_ahead.next = self.asking_rows.val() & (self.rows_from_last.q.val() << 1);
        self.rows_from_next.next = self.asking_rows.val() | !(self.asking_rows.val() - 1);
        if self.rows_ahead.val().any() {
            self.rows_from_next.next = self.rows_ahead.val() | !(self.rows_ahead.val() - 1);
        }
        self.winning_row.next = self.rows_from_next.val() & !(self.rows_from_next.val() << 1);
        self.columns_from_winner.next = bit_cast_to(0, self._columns);
        for r in 0..self._rows {
            self.rest.next = self.req.val() >> (r * self._columns);
            self.row.next = bit_cast_to(self.rest.val(), self._columns);
            self.row.next = self.row.val() | !(self.row.val() - 1);
            if !self.winning_row.val().get_bit(r) {
                self.row.next = bit_cast_to(0, self._columns);
            }
            self.columns_from_winner.next = self.columns_from_winner.val() | self.row.val();
        }
        if self.followers.val().any() {
            self.winning_row.next = self.last_row.val();
            self.columns_from_winner.next = self.followers.val() | !(self.followers.val() - 1);
        }
        self.winning_column.next =
            self.columns_from_winner.val() & !(self.columns_from_winner.val() << 1);

        self.grant.next = bit_cast_to(0, self._inputs);
        for r in 0..self._rows {
            self.row.next = bit_cast_to(0, self._columns);
            if self.winning_row.val().get_bit(r) {
                self.row.next = self.winning_column.val();
            }
            self.grant.next = self.grant.val()
                | (bit_cast_to(self.row.val(), self._inputs) << (r * self._columns));
        }
        self.row_number.one_hot.next = self.winning_row.val();
        self.column_number.one_hot.next = self.winning_column.val();
        self.index.next = (bit_cast_to(self.row_number.index.val(), self._index_bits)
            << self._column_bits)
            | bit_cast_to(self.column_number.index.val(), self._index_bits);

        if self.valid.val() & self.ready.val() {
            self.columns_ahead.d.next = self.columns_from_winner.val() << 1;
            if !self.followers.val().any() {
                self.rows_from_last.d.next = self.rows_from_next.val();
            }
        }
    }
}
