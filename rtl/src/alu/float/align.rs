use super::format::Format;
use crate::prelude::*;

/// What an adder knows of its result, other than its magnitude.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Outlook {
    /// The sign of the larger operand.
    pub negative: Bit,
    pub subtracts: Bit,
    pub infinite: Bit,
    pub nan: Bit,
    /// Not before the significands are added.
    pub zero: Bit,
}

/// An adder's first step: orders the operands by magnitude, and shifts the smaller to the exponent
/// of the larger. The significands have [`Format::working_bits`].
#[derive(Default, LogicBlock, Simulate)]
pub struct Align {
    /// Without it the outputs are zero.
    pub enable: Signal<In, Bit>,
    pub a: Signal<In, Word>,
    pub b: Signal<In, Word>,
    pub outlook: Signal<Out, Outlook>,
    /// 1 for a subnormal.
    pub exponent: Signal<Out, Word>,
    pub larger: Signal<Out, Word>,
    pub smaller: Signal<Out, Word>,
    _format: Format,
}

impl Align {
    pub fn new(format: Format) -> Self {
        Self {
            a: word(format.bits),
            b: word(format.bits),
            exponent: word(format.exponent_bits),
            larger: word(format.working_bits()),
            smaller: word(format.working_bits()),
            _format: format,
            ..Self::default()
        }
    }
}

#[exportable("{}", self._format.name)]
impl Logic for Align {
    fn update(&mut self) {
        let (format, width) = (self._format, self.larger.width());
        let (fraction_bits, sign) = (format.fraction_bits, format.bits - 1);
        let a = self.a.val();
        let b = self.b.val();
        let a_field = bit_cast_to(a >> fraction_bits, format.exponent_bits);
        let b_field = bit_cast_to(b >> fraction_bits, format.exponent_bits);
        let a_fraction = bit_cast_to(bit_cast_to(a, fraction_bits), width);
        let b_fraction = bit_cast_to(bit_cast_to(b, fraction_bits), width);
        let a_significand = a_fraction.replace_bit(fraction_bits, a_field.any()) << 3;
        let b_significand = b_fraction.replace_bit(fraction_bits, b_field.any()) << 3;
        let a_exponent = a_field | bit_cast_to(!a_field.any(), format.exponent_bits);
        let b_exponent = b_field | bit_cast_to(!b_field.any(), format.exponent_bits);

        // Both distances are ready by the time that the comparison is.
        let b_is_larger = bit_cast_to(a, sign) < bit_cast_to(b, sign);
        let distance = if b_is_larger { b_exponent - a_exponent } else { a_exponent - b_exponent };
        let exponent = if b_is_larger { b_exponent } else { a_exponent };
        let larger = if b_is_larger { b_significand } else { a_significand };
        let unshifted = if b_is_larger { a_significand } else { b_significand };

        let near_distance = bit_cast_to(distance, clog2(width));
        let is_far = (distance >> clog2(width)).any();
        let shifted_out =
            if is_far { Word::ones(width) } else { !(Word::ones(width) << near_distance) };
        let sticky = bit_cast_to((unshifted & shifted_out).any(), width);
        let smaller = (unshifted >> near_distance).only_if(!is_far) | sticky;

        let subtracts = (a ^ b).get_bit(sign);
        let infinite = a_field.all() | b_field.all();
        let outlook = Outlook {
            negative: if b_is_larger { b.get_bit(sign) } else { a.get_bit(sign) },
            subtracts,
            infinite,
            nan: (infinite & bit_cast_to(larger >> 3, fraction_bits).any())
                | (a_field.all() & b_field.all() & subtracts),
            zero: false,
        };
        self.outlook.next = outlook.only_if(self.enable.val());
        self.exponent.next = exponent.only_if(self.enable.val());
        self.larger.next = larger.only_if(self.enable.val());
        self.smaller.next = smaller.only_if(self.enable.val());
    }
}
