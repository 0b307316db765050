use super::align::Outlook;
use super::format::Format;
use crate::prelude::*;

/// An adder's second step: adds or subtracts the aligned significands.
#[derive(Default, LogicBlock, Simulate)]
pub struct Sum {
    /// Without it the outputs are zero.
    pub enable: Signal<In, Bit>,
    pub earlier: Signal<In, Outlook>,
    pub exponent: Signal<In, Word>,
    pub larger: Signal<In, Word>,
    pub smaller: Signal<In, Word>,
    pub outlook: Signal<Out, Outlook>,
    pub significand: Signal<Out, Word>,
    /// The same, with a one that a shift brings to the top when the exponent has run out.
    pub marked: Signal<Out, Word>,
    _format: Format,
}

impl Sum {
    pub fn new(format: Format) -> Self {
        let width = format.working_bits();
        Self {
            exponent: word(format.exponent_bits),
            larger: word(width),
            smaller: word(width),
            significand: word(width),
            marked: word(width),
            _format: format,
            ..Self::default()
        }
    }
}

#[exportable("{}", self._format.name)]
impl Logic for Sum {
    fn update(&mut self) {
        let width = self.larger.width();
        let earlier = self.earlier.val();
        // The sticky bit meets a zero, so it stays as it is, and only takes a subtraction's carry.
        let sticky = self.smaller.val().get_bit(0);
        let addend = bit_cast_to(self.smaller.val() >> 1, width - 1);
        let sum = bit_cast_to(self.larger.val() >> 1, width - 1)
            + if earlier.subtracts { !addend } else { addend }
            + (earlier.subtracts & !sticky);
        let significand = (bit_cast_to(sum, width) << 1).replace_bit(0, sticky);
        let overflows = significand.get_bit(width - 1) & (self.exponent.val() | 1).all();
        let later =
            Outlook { zero: !significand.any(), infinite: earlier.infinite | overflows, ..earlier };
        let marked = significand | (Word::new(1 << (width - 1), width) >> self.exponent.val());

        self.outlook.next = later.only_if(self.enable.val());
        self.significand.next = significand.only_if(self.enable.val());
        self.marked.next = marked.only_if(self.enable.val());
    }
}
