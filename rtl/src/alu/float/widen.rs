use flitforge_hdl::prelude::*;

use super::Format;

const WIDE: Format = Format::F32;

/// Converts a narrower float to `f32`, exactly and within the cycle. A NaN stays some NaN.
#[derive(Default, LogicBlock, Simulate)]
pub struct Widen {
    /// Without it the result is zero.
    pub enable: Signal<In, Bit>,
    pub narrow: Signal<In, Word>,
    pub wide: Signal<Out, Word>,
    magnitude: Signal<Local, Word>,
    /// The magnitude with its fraction where an `f32` has it.
    moved: Signal<Local, Word>,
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
    #[hdl_gen]
    fn update(&mut self) {
        self.magnitude.next = bit_cast_to(self.narrow.val(), self._format.bits - 1);
        self.moved.next = bit_cast_to(self.magnitude.val(), WIDE.bits)
            << (WIDE.fraction_bits - self._format.fraction_bits);
        self.wide.next = self.moved.val();
        if self._format.bias != WIDE.bias {
            if self.magnitude.val() > self._format.largest_number {
                self.wide.next = bit_cast_to(WIDE.nan, WIDE.bits);
            } else if self.magnitude.val() > self._format.largest_finite {
                self.wide.next = bit_cast_to(WIDE.overflow, WIDE.bits);
            } else if (self.magnitude.val() >> self._format.fraction_bits).any() {
                self.wide.next =
                    self.moved.val() + ((WIDE.bias - self._format.bias) << WIDE.fraction_bits);
            } else {
                // The highest one becomes the hidden bit.
                for one in 0..self._format.fraction_bits {
                    if self.magnitude.val().get_bit(one) {
                        self.wide.next = ((self.moved.val() << (self._format.fraction_bits - one))
                            & ((1 << WIDE.fraction_bits) - 1))
                            | ((WIDE.bias + 1 + one
                                - self._format.bias
                                - self._format.fraction_bits)
                                << WIDE.fraction_bits);
                    }
                }
            }
        }
        self.wide.next = self
            .wide
            .val()
            .replace_bit(WIDE.bits - 1, self.narrow.val().get_bit(self._format.bits - 1));
        if !self.enable.val() {
            self.wide.next = bit_cast_to(0, WIDE.bits);
        }
    }
}
