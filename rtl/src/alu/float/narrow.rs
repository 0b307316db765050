use flitforge_hdl::prelude::*;

use super::Format;

const WIDE: Format = Format::F32;

/// Rounds an `f32` to a narrower format, to nearest with ties to even, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Narrow {
    /// Without it the result is zero.
    pub enable: Signal<In, Bit>,
    pub wide: Signal<In, Word>,
    pub narrow: Signal<Out, Word>,
    exponent: Signal<Local, Word>,
    /// The result's exponent and fraction, then a guard bit, then whether any lower bit is set.
    unrounded: Signal<Local, Word>,
    significand: Signal<Local, Word>,
    distance: Signal<Local, Word>,
    magnitude: Signal<Local, Word>,
    _format: Format,
    _width: usize,
}

impl Narrow {
    pub fn new(format: Format) -> Self {
        Self {
            wide: word(WIDE.bits),
            narrow: word(format.bits),
            _format: format,
            _width: WIDE.exponent_bits + format.fraction_bits + 2,
            ..Self::default()
        }
    }
}

/// Rounds an `f32` to a narrower format.
#[exportable("{}", self._format.name)]
impl Logic for Narrow {
    #[hdl_gen]
    fn update(&mut self) {
        self.exponent.next = bit_cast_to(self.wide.val() >> WIDE.fraction_bits, WIDE.exponent_bits);
        self.unrounded.next = bit_cast_to(
            self.wide.val() >> (WIDE.fraction_bits - self._format.fraction_bits - 2),
            self._width,
        )
        .replace_bit(
            0,
            bit_cast_to(self.wide.val(), WIDE.fraction_bits - self._format.fraction_bits - 1).any(),
        );
        if self._format.bias != WIDE.bias {
            // An `f32` subnormal gets a hidden bit too, but is far too small for that to matter.
            self.significand.next =
                bit_cast_to(self.unrounded.val(), self._format.fraction_bits + 3)
                    .replace_bit(self._format.fraction_bits + 2, true);
            self.distance.next = bit_cast_to(WIDE.bias + 1 - self._format.bias, WIDE.exponent_bits)
                - self.exponent.val();
            if self.exponent.val() > WIDE.bias - self._format.bias {
                self.unrounded.next = self.unrounded.val()
                    - ((WIDE.bias - self._format.bias) << (self._format.fraction_bits + 2));
            } else {
                self.unrounded.next =
                    bit_cast_to(self.significand.val() >> self.distance.val(), self._width)
                        | bit_cast_to(
                            (self.significand.val()
                                & !(!bit_cast_to(0, self._format.fraction_bits + 3)
                                    << self.distance.val()))
                            .any(),
                            self._width,
                        );
            }
        }
        self.magnitude.next = (self.unrounded.val() >> 2)
            + (self.unrounded.val().get_bit(1)
                & (self.unrounded.val().get_bit(2) | self.unrounded.val().get_bit(0)));

        self.narrow.next = bit_cast_to(self.magnitude.val(), self._format.bits);
        if self.magnitude.val() > self._format.largest_finite {
            self.narrow.next = bit_cast_to(self._format.overflow, self._format.bits);
        }
        self.narrow.next = self
            .narrow
            .val()
            .replace_bit(self._format.bits - 1, self.wide.val().get_bit(WIDE.bits - 1));
        if self.exponent.val().all() & bit_cast_to(self.wide.val(), WIDE.fraction_bits).any() {
            self.narrow.next = bit_cast_to(self._format.nan, self._format.bits);
        }
        if !self.enable.val() {
            self.narrow.next = bit_cast_to(0, self._format.bits);
        }
    }
}
