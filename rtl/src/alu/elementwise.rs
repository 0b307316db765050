use flitforge_spec::packet::DataType;

use super::control::{DataTypeCode, HALF_BITS, OperationCode};
use super::float::Format;
use crate::prelude::*;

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

    // By type:
    tops_of: Vec<Constant<Word>>,
    nan_margin_of: Vec<Constant<Word>>,
}

impl Elementwise {
    pub fn new(fp8: bool) -> Self {
        let types = DataType::ALL.iter().filter(|it| fp8 || it.code() < DataType::E4m3.code());
        let in_each_element = |value: fn(DataType) -> u128| {
            let repeated = |&data_type: &DataType| {
                (0..HALF_BITS).step_by(data_type.bits()).map(|at| value(data_type) << at).sum()
            };
            types
                .clone()
                .map(repeated)
                .map(|all| Constant::new(Word::new(all, HALF_BITS)))
                .collect()
        };
        Self {
            total: word(HALF_BITS),
            operand: word(HALF_BITS),
            result: word(HALF_BITS),
            tops_of: in_each_element(|data_type| 1 << (data_type.bits() - 1)),
            nan_margin_of: in_each_element(|data_type| {
                Format::of(data_type)
                    .map_or(0, |format| (format.nan - format.largest_number) as u128)
            }),
            ..Self::default()
        }
    }
}

/// Integer operations, and the minimum and maximum of floats. Elements of every size share the
/// carry chains: with each element's top bit forced, no carry passes from one to the next.
#[exportable]
impl Logic for Elementwise {
    fn update(&mut self) {
        let data_type = self.data_type.val();
        let operation = self.operation.val();
        // The top bit of each element, and what a magnitude needs added to reach it if it is a NaN.
        let mut tops = self.tops_of[0].val();
        let mut nan_margin = self.nan_margin_of[0].val();
        for code in 1..self.tops_of.len() {
            if data_type.index() == code {
                tops = self.tops_of[code].val();
                nan_margin = self.nan_margin_of[code].val();
            }
        }
        let b = self.operand.val();
        let a = if self.first.val() { b } else { self.total.val() };

        // First the bits below the top are compared, and then the top bits decide what that means.
        let rest_is_less = !((a | tops) - (b & !tops));
        let if_same_top = if data_type >= F16 { rest_is_less ^ a } else { rest_is_less };
        let is_unsigned = (data_type < F16) & data_type.get_bit(0);
        let a_is_less = (if_same_top & !(a ^ b)) | if is_unsigned { !a & b } else { a & !b };
        let a_is_nan = (a & !tops) + nan_margin;
        let b_is_nan = (b & !tops) + nan_margin;
        let a_is_better = if operation == MAX { !a_is_less } else { a_is_less };

        // These flags start in each element's top bit, and spread over all of it.
        let mut a_wins = (a_is_better | b_is_nan) & !a_is_nan & tops;
        let mut both_nan = a_is_nan & b_is_nan & tops;
        let mut within = !tops;
        for step in 0..clog2(HALF_BITS) {
            a_wins |= (a_wins >> (1 << step)) & within;
            both_nan |= (both_nan >> (1 << step)) & within;
            within &= within >> (1 << step);
        }

        let combined = if (operation == MIN) | (operation == MAX) {
            ((a & a_wins) | (b & !a_wins) | both_nan) & !(both_nan & tops)
        } else if self.first.val() {
            b
        } else if operation == ADD {
            ((a & !tops) + (b & !tops)) ^ ((a ^ b) & tops)
        } else if operation == AND {
            a & b
        } else if operation == OR {
            a | b
        } else {
            a ^ b
        };
        self.result.next = combined.only_if(self.enable.val());
    }
}
