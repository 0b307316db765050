use flitforge_hdl::prelude::*;

use super::Format;
use super::align::Align;
use super::normalise::Normalise;
use super::round::Round;

/// Adds two IEEE 754 floats within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct FloatAdder {
    pub a: Signal<In, Word>,
    pub b: Signal<In, Word>,
    pub sum: Signal<Out, Word>,
    align: Align,
    normalise: Normalise,
    round: Round,
}

impl FloatAdder {
    pub fn new(format: Format) -> Self {
        Self {
            a: word(format.bits),
            b: word(format.bits),
            sum: word(format.bits),
            align: Align::new(format),
            normalise: Normalise::new(format),
            round: Round::new(format),
        }
    }
}

/// A floating-point adder. It rounds to nearest with ties to even and keeps subnormals. Its NaN has
/// sign 0 and all other bits 1.
#[exportable]
impl Logic for FloatAdder {
    #[hdl_gen]
    fn update(&mut self) {
        self.align.enable.next = true;
        self.align.a.next = self.a.val();
        self.align.b.next = self.b.val();

        self.normalise.enable.next = true;
        self.normalise.earlier.next = self.align.outlook.val();
        self.normalise.exponent.next = self.align.exponent.val();
        self.normalise.larger.next = self.align.larger.val();
        self.normalise.smaller.next = self.align.smaller.val();

        self.round.enable.next = true;
        self.round.outlook.next = self.normalise.outlook.val();
        self.round.exponent.next = self.align.exponent.val();
        self.round.significand.next = self.normalise.significand.val();
        self.round.places.next = self.normalise.places.val();
        self.sum.next = self.round.sum.val();
    }
}
