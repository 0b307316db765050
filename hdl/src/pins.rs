//! Lets a simulator drive and sample a top block without knowing its type.

use rust_hdl::core::prelude::*;

use crate::{ClockReset, Settle, Value, Word};

/// A block or bundle whose ports a simulator can reach. Derive `Simulate` or `Pins`.
pub trait Pins: Settle {
    /// Calls `visit` on each input and output signal, in the order of the fields.
    fn visit_pins(&mut self, visit: &mut dyn FnMut(&mut dyn Pin));
}

/// One input or output signal. A [`ClockReset`] is the two bits `rst` and `clk`, `clk` lowest.
pub trait Pin: Atom {
    /// Gives the signal its next value, from the low bits of `word`.
    fn drive(&mut self, word: Word);

    /// The value that the signal was last given.
    fn sample(&self) -> Word;
}

impl<D: Direction, T: Value> Pin for Signal<D, T> {
    fn drive(&mut self, word: Word) {
        self.next = self.next.with_bits(word);
    }

    fn sample(&self) -> Word {
        self.next.to_word()
    }
}

impl Pin for Signal<In, ClockReset> {
    fn drive(&mut self, word: Word) {
        self.next = ClockReset::from_bits(word);
    }

    fn sample(&self) -> Word {
        self.next.to_bits()
    }
}

impl<D: Direction, T: Synth> Pins for Signal<D, T>
where
    Self: Pin + Settle,
{
    fn visit_pins(&mut self, visit: &mut dyn FnMut(&mut dyn Pin)) {
        visit(self);
    }
}

impl<P: Pins> Pins for Vec<P> {
    fn visit_pins(&mut self, visit: &mut dyn FnMut(&mut dyn Pin)) {
        self.iter_mut().for_each(|element| element.visit_pins(visit));
    }
}

impl<P: Pins> Pins for Option<P> {
    fn visit_pins(&mut self, visit: &mut dyn FnMut(&mut dyn Pin)) {
        self.iter_mut().for_each(|element| element.visit_pins(visit));
    }
}
