use flitforge_hdl::prelude::*;
use flitforge_spec::packet::DataType;

use super::half::HALF_BITS;
use super::{DataTypeCode, Format, OperationCode};
use crate::fields::{ADD, AND, F16, MAX, MIN, OR};

/// Every operation but a float add, on the elements of two 64-bit words, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Elementwise {
    /// Without it the result is zero.
    pub enable: Signal<In, Bit>,
    pub operation: Signal<In, OperationCode>,
    pub data_type: Signal<In, DataTypeCode>,
    /// Ignores `total`, and gives `operand` as the result of a fold of one.
    pub first: Signal<In, Bit>,
    pub total: Signal<In, Word>,
    pub operand: Signal<In, Word>,
    pub result: Signal<Out, Word>,

    /// The top bit of each element.
    tops: Signal<Local, Word>,
    /// What a magnitude needs added to reach its top bit if, and only if, it is a NaN.
    nan_margin: Signal<Local, Word>,
    a: Signal<Local, Word>,
    b: Signal<Local, Word>,
    // These have a flag in each element's top bit, or spread over all of the element.
    a_is_less: Signal<Local, Word>,
    a_is_nan: Signal<Local, Word>,
    b_is_nan: Signal<Local, Word>,
    a_wins: Signal<Local, Word>,
    both_nan: Signal<Local, Word>,
    within: Signal<Local, Word>,
    // By type:
    tops_of: Vec<Constant<Word>>,
    nan_margin_of: Vec<Constant<Word>>,
    _types: usize,
}

impl Elementwise {
    pub fn new(fp8: bool) -> Self {
        let types = DataType::ALL
            .iter()
            .filter(|data_type| fp8 || data_type.code() < DataType::E4m3.code());
        let in_each = |data_type: &DataType, value: u64| {
            let offsets = (0..HALF_BITS).step_by(data_type.bits());
            Constant::new(Word::new(
                offsets.map(|offset| u128::from(value) << offset).sum(),
                HALF_BITS,
            ))
        };
        let top = |data_type: &DataType| 1 << (data_type.bits() - 1);
        let margin = |data_type: &DataType| {
            Format::of(*data_type)
                .map_or(0, |format| top(data_type) - 1 - format.largest_number as u64)
        };
        Self {
            total: word(HALF_BITS),
            operand: word(HALF_BITS),
            result: word(HALF_BITS),
            tops_of: types.clone().map(|data_type| in_each(data_type, top(data_type))).collect(),
            nan_margin_of: types
                .clone()
                .map(|data_type| in_each(data_type, margin(data_type)))
                .collect(),
            _types: types.count(),
            ..Self::default()
        }
    }
}

/// Integer operations, and the minimum and maximum of floats. Elements of every size share the
/// carry chains: with each element's top bit forced, no carry passes from one to the next.
#[exportable]
impl Logic for Elementwise {
    #[hdl_gen]
    fn update(&mut self) {
        self.tops.next = self.tops_of[0].val();
        self.nan_margin.next = self.nan_margin_of[0].val();
        for code in 1..self._types {
            if self.data_type.val().index() == code {
                self.tops.next = self.tops_of[code].val();
                self.nan_margin.next = self.nan_margin_of[code].val();
            }
        }
        self.b.next = self.operand.val();
        self.a.next = self.total.val();
        if self.first.val() {
            self.a.next = self.operand.val();
        }

        // First the bits below the top are compared, and then the top bits decide what that means.
        self.a_is_less.next =
            !((self.a.val() | self.tops.val()) - (self.b.val() & !self.tops.val()));
        if self.data_type.val() >= F16 {
            self.a_is_less.next = self.a_is_less.val() ^ self.a.val();
        }
        self.a_is_less.next = self.a_is_less.val() & !(self.a.val() ^ self.b.val());
        if (self.data_type.val() < F16) & self.data_type.val().get_bit(0) {
            self.a_is_less.next = self.a_is_less.val() | (!self.a.val() & self.b.val());
        } else {
            self.a_is_less.next = self.a_is_less.val() | (self.a.val() & !self.b.val());
        }

        self.a_is_nan.next = (self.a.val() & !self.tops.val()) + self.nan_margin.val();
        self.b_is_nan.next = (self.b.val() & !self.tops.val()) + self.nan_margin.val();
        self.a_wins.next = self.a_is_less.val();
        if self.operation.val() == MAX {
            self.a_wins.next = !self.a_is_less.val();
        }
        self.a_wins.next =
            (self.a_wins.val() | self.b_is_nan.val()) & !self.a_is_nan.val() & self.tops.val();
        self.both_nan.next = self.a_is_nan.val() & self.b_is_nan.val() & self.tops.val();
        self.within.next = !self.tops.val();
        for step in 0..clog2(HALF_BITS) {
            self.a_wins.next =
                self.a_wins.val() | ((self.a_wins.val() >> (1 << step)) & self.within.val());
            self.both_nan.next =
                self.both_nan.val() | ((self.both_nan.val() >> (1 << step)) & self.within.val());
            self.within.next = self.within.val() & (self.within.val() >> (1 << step));
        }

        if (self.operation.val() == MIN) | (self.operation.val() == MAX) {
            self.result.next =
                (self.a.val() & self.a_wins.val()) | (self.b.val() & !self.a_wins.val());
            self.result.next = (self.result.val() | self.both_nan.val())
                & !(self.both_nan.val() & self.tops.val());
        } else if self.first.val() {
            self.result.next = self.operand.val();
        } else if self.operation.val() == ADD {
            self.result.next = ((self.a.val() & !self.tops.val())
                + (self.b.val() & !self.tops.val()))
                ^ ((self.a.val() ^ self.b.val()) & self.tops.val());
        } else if self.operation.val() == AND {
            self.result.next = self.a.val() & self.b.val();
        } else if self.operation.val() == OR {
            self.result.next = self.a.val() | self.b.val();
        } else {
            self.result.next = self.a.val() ^ self.b.val();
        }
        if !self.enable.val() {
            self.result.next = bit_cast_to(0, HALF_BITS);
        }
    }
}
