use flitforge_hdl::prelude::*;

use super::Format;
use super::align::Outlook;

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
    rounds_up: Signal<Local, Bit>,
    magnitude: Signal<Local, Word>,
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
    #[hdl_gen]
    fn update(&mut self) {
        self.rounds_up.next = self.significand.val().get_bit(3)
            & (self.significand.val().get_bit(4) | bit_cast_to(self.significand.val(), 3).any());
        self.magnitude.next =
            (bit_cast_to(self.exponent.val() - self.places.val(), self._format.bits)
                << self._format.fraction_bits)
                + bit_cast_to(self.significand.val() >> 4, self._format.bits)
                + self.rounds_up.val();

        if self.outlook.val().nan {
            self.sum.next = bit_cast_to(self._format.nan, self._format.bits);
        } else if self.outlook.val().infinite {
            self.sum.next = bit_cast_to(self._format.overflow, self._format.bits);
        } else if self.outlook.val().zero {
            // Its fraction is zero already.
            self.sum.next = self.magnitude.val() & ((1 << self._format.fraction_bits) - 1);
        } else {
            self.sum.next = self.magnitude.val();
        }
        self.sum.next = self.sum.val().replace_bit(
            self._format.bits - 1,
            self.outlook.val().negative
                & !self.outlook.val().nan
                & !(self.outlook.val().zero & self.outlook.val().subtracts),
        );
        if !self.enable.val() {
            self.sum.next = bit_cast_to(0, self._format.bits);
        }
    }
}
