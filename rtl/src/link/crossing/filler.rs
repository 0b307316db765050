use super::word::{Arrival, PLACES, Pointer, WordsIn};
use crate::prelude::*;

/// The side of an elastic buffer that takes words in. It drops every skip, and never waits: if the other side
/// is too slow, words are lost and the link finds that.
#[derive(Default, LogicBlock, Simulate)]
pub struct Filler {
    pub clock: Signal<In, ClockReset>,
    pub restart: Signal<In, Bit>,
    pub words: WordsIn,
    /// Each from a register: the places, and the next to be written.
    pub places: Vec<Signal<Out, Arrival>>,
    pub pointer: Signal<Out, Pointer>,

    stored: Vec<DataReg<Arrival>>,
    place: Reg<Pointer>,
    place_in_gray: Reg<Pointer>,
}

impl Filler {
    pub fn new() -> Self {
        Self {
            places: many(PLACES, Signal::default),
            stored: many(PLACES, DataReg::default),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Filler {
    fn update(&mut self) {
        let place = self.place.q.val();
        let writes = !self.words.skip.val();
        for (at, stored) in self.stored.iter_mut().enumerate() {
            if writes & (place.index() == at) {
                stored.d.next =
                    Arrival { data: self.words.data.val(), valid: self.words.valid.val() };
            }
            self.places[at].next = stored.q.val();
        }
        self.place.d.next = (place + writes).only_if(!self.restart.val());
        self.place_in_gray.d.next = self.place.d.next ^ (self.place.d.next >> 1);
        self.pointer.next = self.place_in_gray.q.val();
    }
}
