use super::align::Outlook;
use super::format::Format;
use crate::prelude::*;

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
            _format: format,
            ..Self::default()
        }
    }
}

#[exportable("{}", self._format.name)]
impl Logic for Normalise {
    fn update(&mut self) {
        let width = self.larger.width();
        let earlier = self.earlier.val();
        // The sticky bit meets a zero, so it stays as it is, and only takes a subtraction's carry.
        let sticky = self.smaller.val().get_bit(0);
        let addend = bit_cast_to(self.smaller.val() >> 1, width - 1);
        let sum = bit_cast_to(self.larger.val() >> 1, width - 1)
            + if earlier.subtracts { !addend } else { addend }
            + (earlier.subtracts & !sticky);
        let mut normal = (bit_cast_to(sum, width) << 1).replace_bit(0, sticky);
        let overflows = normal.get_bit(width - 1) & (self.exponent.val() | 1).all();
        let later =
            Outlook { zero: !normal.any(), infinite: earlier.infinite | overflows, ..earlier };

        // The significand, with a one that reaches the top when the exponent has run out.
        let mut marked = normal | (Word::new(1 << (width - 1), width) >> self.exponent.val());
        let mut shifts = Word::zero(self.places.width());
        for step in (0..clog2(width)).rev() {
            let is_short = !(marked >> (width - (1 << step))).any();
            shifts = shifts.replace_bit(step, is_short);
            if is_short {
                normal <<= 1 << step;
                marked <<= 1 << step;
            }
        }
        self.outlook.next = later.only_if(self.enable.val());
        self.significand.next = normal.only_if(self.enable.val());
        self.places.next = shifts.only_if(self.enable.val());
    }
}
