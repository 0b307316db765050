use flitforge_hdl::prelude::*;

use super::Format;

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

pub const OUTLOOK_BITS: usize = Outlook::BITS;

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
    b_is_larger: Signal<Local, Bit>,
    a_exponent: Signal<Local, Word>,
    b_exponent: Signal<Local, Word>,
    a_significand: Signal<Local, Word>,
    b_significand: Signal<Local, Word>,
    both_infinite: Signal<Local, Bit>,
    distance: Signal<Local, Word>,
    near_distance: Signal<Local, Word>,
    unshifted: Signal<Local, Word>,
    shifted_out: Signal<Local, Word>,
    _width: usize,
    _near_bits: usize,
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
            _width: format.working_bits(),
            _near_bits: clog2(format.working_bits()),
            _format: format,
            ..Self::default()
        }
    }
}

/// Orders two floats by magnitude, and shifts the smaller to the exponent of the larger.
#[exportable("{}", self._format.name)]
impl Logic for Align {
    #[hdl_gen]
    fn update(&mut self) {
        self.a_exponent.next =
            bit_cast_to(self.a.val() >> self._format.fraction_bits, self._format.exponent_bits);
        self.a_significand.next =
            bit_cast_to(bit_cast_to(self.a.val(), self._format.fraction_bits), self._width)
                .replace_bit(self._format.fraction_bits, self.a_exponent.val().any())
                << 3;
        self.b_exponent.next =
            bit_cast_to(self.b.val() >> self._format.fraction_bits, self._format.exponent_bits);
        self.b_significand.next =
            bit_cast_to(bit_cast_to(self.b.val(), self._format.fraction_bits), self._width)
                .replace_bit(self._format.fraction_bits, self.b_exponent.val().any())
                << 3;
        self.outlook.next.infinite = self.a_exponent.val().all() | self.b_exponent.val().all();
        self.both_infinite.next = self.a_exponent.val().all() & self.b_exponent.val().all();
        self.a_exponent.next = self.a_exponent.val()
            | bit_cast_to(!self.a_exponent.val().any(), self._format.exponent_bits);
        self.b_exponent.next = self.b_exponent.val()
            | bit_cast_to(!self.b_exponent.val().any(), self._format.exponent_bits);

        // Both distances are ready by the time that the comparison is.
        self.b_is_larger.next = bit_cast_to(self.a.val(), self._format.bits - 1)
            < bit_cast_to(self.b.val(), self._format.bits - 1);
        if self.b_is_larger.val() {
            self.outlook.next.negative = self.b.val().get_bit(self._format.bits - 1);
            self.exponent.next = self.b_exponent.val();
            self.distance.next = self.b_exponent.val() - self.a_exponent.val();
            self.larger.next = self.b_significand.val();
            self.unshifted.next = self.a_significand.val();
        } else {
            self.outlook.next.negative = self.a.val().get_bit(self._format.bits - 1);
            self.exponent.next = self.a_exponent.val();
            self.distance.next = self.a_exponent.val() - self.b_exponent.val();
            self.larger.next = self.a_significand.val();
            self.unshifted.next = self.b_significand.val();
        }
        self.outlook.next.subtracts = (self.a.val() ^ self.b.val()).get_bit(self._format.bits - 1);
        self.outlook.next.nan = (self.outlook.val().infinite
            & bit_cast_to(self.larger.val() >> 3, self._format.fraction_bits).any())
            | (self.both_infinite.val() & self.outlook.val().subtracts);
        self.outlook.next.zero = false;

        self.near_distance.next = bit_cast_to(self.distance.val(), self._near_bits);
        self.smaller.next = self.unshifted.val() >> self.near_distance.val();
        self.shifted_out.next = !(!bit_cast_to(0, self._width) << self.near_distance.val());
        if (self.distance.val() >> self._near_bits).any() {
            self.smaller.next = bit_cast_to(0, self._width);
            self.shifted_out.next = !bit_cast_to(0, self._width);
        }
        self.smaller.next = self.smaller.val()
            | bit_cast_to((self.unshifted.val() & self.shifted_out.val()).any(), self._width);

        if !self.enable.val() {
            self.outlook.next = bit_cast_to(0, OUTLOOK_BITS).into();
            self.exponent.next = bit_cast_to(0, self._format.exponent_bits);
            self.larger.next = bit_cast_to(0, self._width);
            self.smaller.next = bit_cast_to(0, self._width);
        }
    }
}
