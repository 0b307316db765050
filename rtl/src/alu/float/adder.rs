use super::align::Align;
use super::format::Format;
use super::normalise::Normalise;
use super::round::Round;
use super::sum::Sum;
use crate::prelude::*;

/// Adds two IEEE 754 floats within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct FloatAdder {
    pub a: Signal<In, Word>,
    pub b: Signal<In, Word>,
    pub sum: Signal<Out, Word>,
    align: Align,
    add: Sum,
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
            add: Sum::new(format),
            normalise: Normalise::new(format),
            round: Round::new(format),
        }
    }
}

/// A floating-point adder. It rounds to nearest with ties to even and keeps subnormals. Its NaN has
/// sign 0 and all other bits 1.
#[exportable]
impl Logic for FloatAdder {
    fn update(&mut self) {
        share!(enable = true => align, add, normalise, round);
        share!(a, b => align);
        share!(align.exponent, align.larger, align.smaller, earlier = self.align.outlook.val() => add);
        share!(add.marked, unshifted = self.add.significand.val() => normalise);
        share!(align.exponent, add.outlook, normalise.significand, normalise.places => round);
        self.sum.next = self.round.sum.val();
    }
}
