use flitforge_hdl::prelude::*;

use super::Format;

/// An adder's second step: adds or subtracts the aligned significands, and shifts the leading one
/// to the top, or as far as the smallest exponent allows.
#[derive(Default, LogicBlock, Simulate)]
pub struct Normalise {
    pub subtracts: Signal<In, Bit>,
    pub exponent: Signal<In, Word>,
    pub larger: Signal<In, Word>,
    pub smaller: Signal<In, Word>,
    pub significand: Signal<Out, Word>,
    /// How far it was shifted. At 1, the exponent stays as it is.
    pub places: Signal<Out, Word>,
    /// A one that reaches the top when the exponent has run out.
    stop: Signal<Local, Word>,
    is_short: Signal<Local, Bit>,
    _width: usize,
    _steps: usize,
    _format: Format,
}

impl Normalise {
    pub fn new(format: Format) -> Self {
        let width = format.working_bits();
        Self {
            exponent: word(format.exponent_bits),
            larger: word(width),
            smaller: word(width),
            significand: word(width),
            places: word(format.exponent_bits),
            _width: width,
            _steps: clog2(width),
            _format: format,
            ..Self::default()
        }
    }
}

/// Adds or subtracts two significands, and normalises the result in steps of halving size.
#[exportable("{}", self._format.name)]
impl Logic for Normalise {
    #[hdl_gen]
    fn update(&mut self) {
        self.significand.next = self.smaller.val();
        if self.subtracts.val() {
            self.significand.next = !self.smaller.val();
        }
        self.significand.next = self.larger.val() + self.significand.val() + self.subtracts.val();

        self.stop.next = (bit_cast_to(1, self._width) << (self._width - 1)) >> self.exponent.val();
        self.places.next = bit_cast_to(0, self._format.exponent_bits);
        for step in 0..self._steps {
            self.is_short.next = !((self.significand.val() | self.stop.val())
                >> (self._width - (1 << (self._steps - 1 - step))))
                .any();
            self.places.next =
                self.places.val().replace_bit(self._steps - 1 - step, self.is_short.val());
            if self.is_short.val() {
                self.significand.next = self.significand.val() << (1 << (self._steps - 1 - step));
                self.stop.next = self.stop.val() << (1 << (self._steps - 1 - step));
            }
        }
    }
}
