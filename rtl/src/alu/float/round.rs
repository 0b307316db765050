use super::align::Outlook;
use super::format::Format;
use crate::prelude::*;

/// An adder's last step: rounds to nearest with ties to even, and packs the result.
#[derive(Default, LogicBlock, Simulate)]
pub struct Round {
    /// Without it the sum is zero.
    pub enable: Signal<In, Bit>,
    pub outlook: Signal<In, Outlook>,
    pub exponent: Signal<In, Word>,
    pub significand: Signal<In, Word>,
    pub places: Signal<In, Word>,
    pub sum: Signal<Out, Word>,
    _format: Format,
}

impl Round {
    pub fn new(format: Format) -> Self {
        Self {
            exponent: word(format.exponent_bits),
            significand: word(format.working_bits()),
            places: word(format.exponent_bits),
            sum: word(format.bits),
            _format: format,
            ..Self::default()
        }
    }
}

/// Rounds a normalised sum and packs it. The hidden bit and the rounding both carry into the
/// exponent, which also makes a subnormal normal and the largest number infinite.
#[exportable("{}", self._format.name)]
impl Logic for Round {
    fn update(&mut self) {
        let format = self._format;
        let outlook = self.outlook.val();
        let significand = self.significand.val();
        let rounds_up =
            significand.get_bit(3) & (significand.get_bit(4) | bit_cast_to(significand, 3).any());
        let hidden = significand.get_bit(format.fraction_bits + 4);
        let exponent = bit_cast_to(self.exponent.val() - self.places.val() + hidden, format.bits);
        let fraction =
            bit_cast_to(bit_cast_to(significand >> 4, format.fraction_bits), format.bits);
        let finite = ((exponent << format.fraction_bits) | fraction) + rounds_up;
        let magnitude = if outlook.nan {
            bit_cast_to(format.nan, format.bits)
        } else if outlook.infinite {
            bit_cast_to(format.overflow, format.bits)
        } else if outlook.zero {
            // Its fraction is zero already.
            finite & ((1 << format.fraction_bits) - 1)
        } else {
            finite
        };
        let negative = outlook.negative & !outlook.nan & !(outlook.zero & outlook.subtracts);
        self.sum.next = magnitude.replace_bit(format.bits - 1, negative).only_if(self.enable.val());
    }
}
