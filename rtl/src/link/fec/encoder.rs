use super::block::{DATA_WORDS, Place};
use super::scale::Scale;
use crate::prelude::*;

/// Passes words on within the cycle. While it is enabled, it pauses them for each block's parity.
#[derive(Default, LogicBlock, Simulate)]
pub struct FecEncoder {
    pub clock: Signal<In, ClockReset>,
    pub enabled: Signal<In, Bit>,
    /// This cycle has no word at all.
    pub skip: Signal<In, Bit>,
    /// `data` is not taken. It does not depend on any input.
    pub pause: Signal<Out, Bit>,
    pub data: Signal<In, Flit>,
    pub coded: Signal<Out, Flit>,
    place: Reg<Place>,
    /// The remainder so far.
    high: Reg<Word>,
    low: Reg<Word>,
    times_alpha: Scale,
}

impl FecEncoder {
    pub fn new() -> Self {
        Self {
            high: Reg::zeroed(FLIT_BITS),
            low: Reg::zeroed(FLIT_BITS),
            times_alpha: Scale::new(1),
            ..Self::default()
        }
    }
}

/// Divides by `x^2 + (1 + alpha) x + alpha`, and then shifts the remainder out.
#[exportable]
impl Logic for FecEncoder {
    fn update(&mut self) {
        let enabled = self.enabled.val();
        let high = self.high.q.val();
        self.pause.next = self.place.q.val().index() >= DATA_WORDS;
        self.coded.next = if self.pause.val() { high.into() } else { self.data.val() };
        let feedback = (high ^ bit_cast_to(self.coded.val(), FLIT_BITS)).only_if(enabled);
        self.times_alpha.factor.next = feedback;
        if !(enabled & self.skip.val()) {
            self.place.d.next = (self.place.q.val() + 1).only_if(enabled);
            self.high.d.next =
                (self.low.q.val() ^ feedback ^ self.times_alpha.product.val()).only_if(enabled);
            self.low.d.next = self.times_alpha.product.val();
        }

        // Wrong parity is one more error for the neighbour.
        self.high.matters_if(false);
        self.low.matters_if(false);
    }
}
