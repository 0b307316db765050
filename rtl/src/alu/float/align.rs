use flitforge_hdl::prelude::*;

use super::Format;

/// What an adder knows of its result from the operands alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Outlook {
    /// The sign of the larger operand.
    pub negative: Bit,
    pub subtracts: Bit,
    pub infinite: Bit,
    pub nan: Bit,
}

/// An adder's first step: orders the operands by magnitude, and shifts the smaller to the exponent
/// of the larger. The significands have [`Format::working_bits`].
#[derive(Default, LogicBlock, Simulate)]
pub struct Align {
    pub a: Signal<In, Word>,
    pub b: Signal<In, Word>,
    pub outlook: Signal<Out, Outlook>,
    /// 1 for a subnormal.
    pub exponent: Signal<Out, Word>,
    pub larger: Signal<Out, Word>,
    pub smaller: Signal<Out, Word>,
    high: Signal<Local, Word>,
    low: Signal<Local, Word>,
    high_exponent: Signal<Local, Word>,
    low_exponent: Signal<Local, Word>,
    distance: Signal<Local, Word>,
    unshifted: Signal<Local, Word>,
    sticky: Signal<Local, Bit>,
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

/// Orders two floats by magnitude, and shifts the smaller to the exponent of the larger.
#[exportable("{}", self._format.name)]
impl Logic for Align {
    #[hdl_gen]
    fn update(&mut self) {
        if bit_cast_to(self.a.val(), self._format.bits - 1)
            < bit_cast_to(self.b.val(), self._format.bits - 1)
        {
            self.high.next = self.b.val();
            self.low.next = self.a.val();
        } else {
            self.high.next = self.a.val();
            self.low.next = self.b.val();
        }
        self.high_exponent.next =
            bit_cast_to(self.high.val() >> self._format.fraction_bits, self._format.exponent_bits);
        self.low_exponent.next =
            bit_cast_to(self.low.val() >> self._format.fraction_bits, self._format.exponent_bits);

        self.outlook.next.negative = self.high.val().get_bit(self._format.bits - 1);
        self.outlook.next.subtracts = (self.a.val() ^ self.b.val()).get_bit(self._format.bits - 1);
        self.outlook.next.infinite = self.high_exponent.val().all();
        self.outlook.next.nan = self.high_exponent.val().all()
            & (bit_cast_to(self.high.val(), self._format.fraction_bits).any()
                | (self.low_exponent.val().all() & self.outlook.val().subtracts));

        self.larger.next = bit_cast_to(
            bit_cast_to(self.high.val(), self._format.fraction_bits),
            self._format.working_bits(),
        )
        .replace_bit(self._format.fraction_bits, self.high_exponent.val().any())
            << 3;
        self.unshifted.next = bit_cast_to(
            bit_cast_to(self.low.val(), self._format.fraction_bits),
            self._format.working_bits(),
        )
        .replace_bit(self._format.fraction_bits, self.low_exponent.val().any())
            << 3;
        self.exponent.next = self.high_exponent.val()
            | bit_cast_to(!self.high_exponent.val().any(), self._format.exponent_bits);
        self.distance.next = self.exponent.val()
            - (self.low_exponent.val()
                | bit_cast_to(!self.low_exponent.val().any(), self._format.exponent_bits));
        self.sticky.next = (self.unshifted.val()
            & !(!bit_cast_to(0, self._format.working_bits()) << self.distance.val()))
        .any();
        self.smaller.next = (self.unshifted.val() >> self.distance.val())
            | bit_cast_to(self.sticky.val(), self._format.working_bits());
    }
}
