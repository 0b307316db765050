use flitforge_hdl::prelude::*;

use super::Format;
use super::align::{OUTLOOK_BITS, Outlook};

/// An adder's second step: adds or subtracts the aligned significands, and shifts the leading one
/// to the top, or as far as the smallest exponent allows.
#[derive(Default, LogicBlock, Simulate)]
pub struct Normalise {
    /// Without it the outputs are zero.
    pub enable: Signal<In, Bit>,
    pub earlier: Signal<In, Outlook>,
    pub exponent: Signal<In, Word>,
    pub larger: Signal<In, Word>,
    pub smaller: Signal<In, Word>,
    pub outlook: Signal<Out, Outlook>,
    pub significand: Signal<Out, Word>,
    /// How far it was shifted. At 1, the exponent stays as it is.
    pub places: Signal<Out, Word>,
    addend: Signal<Local, Word>,
    /// The significand, with a one that reaches the top when the exponent has run out.
    marked: Signal<Local, Word>,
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
        // The sticky bit meets a zero, so it stays as it is, and only takes a subtraction's carry.
        self.addend.next = bit_cast_to(self.smaller.val() >> 1, self._width - 1);
        if self.earlier.val().subtracts {
            self.addend.next = !self.addend.val();
        }
        self.significand.next = (bit_cast_to(
            bit_cast_to(self.larger.val() >> 1, self._width - 1)
                + self.addend.val()
                + (self.earlier.val().subtracts & !self.smaller.val().get_bit(0)),
            self._width,
        ) << 1)
            .replace_bit(0, self.smaller.val().get_bit(0));

        self.outlook.next = self.earlier.val();
        self.outlook.next.zero = !self.significand.val().any();
        self.outlook.next.infinite = self.earlier.val().infinite
            | (self.significand.val().get_bit(self._width - 1) & (self.exponent.val() | 1).all());

        self.marked.next = self.significand.val()
            | ((bit_cast_to(1, self._width) << (self._width - 1)) >> self.exponent.val());
        self.places.next = bit_cast_to(0, self._format.exponent_bits);
        for step in 0..self._steps {
            self.is_short.next =
                !(self.marked.val() >> (self._width - (1 << (self._steps - 1 - step)))).any();
            self.places.next =
                self.places.val().replace_bit(self._steps - 1 - step, self.is_short.val());
            if self.is_short.val() {
                self.significand.next = self.significand.val() << (1 << (self._steps - 1 - step));
                self.marked.next = self.marked.val() << (1 << (self._steps - 1 - step));
            }
        }

        if !self.enable.val() {
            self.outlook.next = bit_cast_to(0, OUTLOOK_BITS).into();
            self.significand.next = bit_cast_to(0, self._width);
            self.places.next = bit_cast_to(0, self._format.exponent_bits);
        }
    }
}
