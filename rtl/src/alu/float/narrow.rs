use super::format::Format;
use crate::prelude::*;

const WIDE: Format = Format::F32;

/// Rounds an `f32` to a narrower format, to nearest with ties to even, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Narrow {
    /// Without it the result is zero.
    pub enable: Signal<In, Bit>,
    pub wide: Signal<In, Word>,
    pub narrow: Signal<Out, Word>,
    _format: Format,
}

impl Narrow {
    pub fn new(format: Format) -> Self {
        Self {
            wide: word(WIDE.bits),
            narrow: word(format.bits),
            _format: format,
            ..Self::default()
        }
    }
}

#[exportable("{}", self._format.name)]
impl Logic for Narrow {
    fn update(&mut self) {
        let format = self._format;
        let width = WIDE.exponent_bits + format.fraction_bits + 2;
        let dropped = WIDE.fraction_bits - format.fraction_bits;
        let exponent = bit_cast_to(self.wide.val() >> WIDE.fraction_bits, WIDE.exponent_bits);
        let sticky = bit_cast_to(self.wide.val(), dropped - 1).any();
        // The result's exponent and fraction, then a guard bit, then whether any lower bit is set.
        let mut unrounded =
            bit_cast_to(self.wide.val() >> (dropped - 2), width).replace_bit(0, sticky);
        if format.bias != WIDE.bias {
            let (excess, hidden) = (WIDE.bias - format.bias, format.fraction_bits + 2);
            // An `f32` subnormal gets a hidden bit too, but is far too small for that to matter.
            let significand = bit_cast_to(unrounded, hidden + 1).replace_bit(hidden, true);
            let distance = bit_cast_to(excess + 1, WIDE.exponent_bits) - exponent;
            let lost = significand & !(Word::ones(hidden + 1) << distance);
            let subnormal =
                bit_cast_to(significand >> distance, width) | bit_cast_to(lost.any(), width);
            unrounded = if exponent > excess { unrounded - (excess << hidden) } else { subnormal };
        }
        let rounds_up = unrounded.get_bit(1) & (unrounded.get_bit(2) | unrounded.get_bit(0));
        let magnitude = (unrounded >> 2) + rounds_up;

        let mut rounded = bit_cast_to(magnitude, format.bits);
        if magnitude > format.largest_finite {
            rounded = bit_cast_to(format.overflow, format.bits);
        }
        rounded = rounded.replace_bit(format.bits - 1, self.wide.val().get_bit(WIDE.bits - 1));
        if exponent.all() & bit_cast_to(self.wide.val(), WIDE.fraction_bits).any() {
            rounded = bit_cast_to(format.nan, format.bits);
        }
        self.narrow.next = rounded.only_if(self.enable.val());
    }
}
