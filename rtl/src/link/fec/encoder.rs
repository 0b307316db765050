use flitforge_hdl::prelude::*;
use flitforge_spec::packet::FLIT_BITS;

use super::scale::Scale;
use super::{DATA_WORDS, Place};
use crate::fields::Flit;

/// Passes words on within the cycle. While it is enabled, it pauses them for each block's parity.
#[derive(Default, LogicBlock, Simulate)]
pub struct FecEncoder {
    pub clock: Signal<In, ClockReset>,
    pub enabled: Signal<In, Bit>,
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

/// Divides by x² + (1 + α)x + α, and then shifts the remainder out.
#[exportable]
impl Logic for FecEncoder {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, place, high, low);
        self.pause.next = self.place.q.val().index() >= DATA_WORDS;
        self.coded.next = self.data.val();
        if self.pause.val() {
            self.coded.next = self.high.q.val().get_bits::<FLIT_BITS>(0);
        }
        self.times_alpha.factor.next = bit_cast_to(0, FLIT_BITS);
        if self.enabled.val() {
            self.times_alpha.factor.next =
                self.high.q.val() ^ bit_cast_to(self.coded.val(), FLIT_BITS);
            self.place.d.next = self.place.q.val() + 1;
            self.high.d.next =
                self.low.q.val() ^ self.times_alpha.factor.next ^ self.times_alpha.product.val();
        } else {
            self.place.d.next = 0.into();
            self.high.d.next = bit_cast_to(0, FLIT_BITS);
        }
        self.low.d.next = self.times_alpha.product.val();
    }
}
