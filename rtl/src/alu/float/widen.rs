use super::format::Format;
use crate::prelude::*;

const WIDE: Format = Format::F32;

/// Converts a narrower float to `f32`, exactly and within the cycle. A NaN stays some NaN.
#[derive(Default, LogicBlock, Simulate)]
pub struct Widen {
    /// Without it the result is zero.
    pub enable: Signal<In, Bit>,
    pub narrow: Signal<In, Word>,
    pub wide: Signal<Out, Word>,
    _format: Format,
}

impl Widen {
    pub fn new(format: Format) -> Self {
        Self {
            narrow: word(format.bits),
            wide: word(WIDE.bits),
            _format: format,
            ..Self::default()
        }
    }
}

/// Converts a narrower float to `f32`, in which its subnormals are normal unless it has as many
/// exponent bits.
#[exportable("{}", self._format.name)]
impl Logic for Widen {
    fn update(&mut self) {
        let format = self._format;
        let magnitude = bit_cast_to(self.narrow.val(), format.bits - 1);
        // The magnitude with its fraction where an `f32` has it.
        let moved =
            bit_cast_to(magnitude, WIDE.bits) << (WIDE.fraction_bits - format.fraction_bits);
        let mut widened = moved;
        if format.bias != WIDE.bias {
            let excess = WIDE.bias - format.bias;
            if magnitude > format.largest_number {
                widened = bit_cast_to(WIDE.nan, WIDE.bits);
            } else if magnitude > format.largest_finite {
                widened = bit_cast_to(WIDE.overflow, WIDE.bits);
            } else if (magnitude >> format.fraction_bits).any() {
                widened = moved + (excess << WIDE.fraction_bits);
            } else {
                // The highest one becomes the hidden bit.
                for places in (1..=format.fraction_bits).rev() {
                    if magnitude.get_bit(format.fraction_bits - places) {
                        let fraction = (moved << places) & ((1 << WIDE.fraction_bits) - 1);
                        widened = fraction | ((excess + 1 - places) << WIDE.fraction_bits);
                    }
                }
            }
        }
        let negative = self.narrow.val().get_bit(format.bits - 1);
        self.wide.next = widened.replace_bit(WIDE.bits - 1, negative).only_if(self.enable.val());
    }
}
