use super::word::{Arrival, PLACES, Pointer, WordsOut};
use crate::prelude::*;

/// The side of an elastic buffer that gives words out. It adds a skip whenever it has none. After seven
/// in a row they are lost words instead, so that a link notices a clock that has stopped.
#[derive(Default, LogicBlock, Simulate)]
pub struct Emptier {
    pub clock: Signal<In, ClockReset>,
    pub restart: Signal<In, Bit>,
    /// These two come from another clock.
    pub places: Vec<Signal<In, Arrival>>,
    pub pointer: Signal<In, Pointer>,
    pub words: WordsOut,

    /// The synchroniser.
    pointer_sampled: DataReg<Pointer>,
    pointer_settled: DataReg<Pointer>,
    place: Reg<Pointer>,
    selector: Selector<Arrival>,
    patience: Reg<Bits<3>>,
    valid: Reg<Bit>,
    data: Reg<Flit>,
    skip: Reg<Bit>,
}

impl Emptier {
    pub fn new() -> Self {
        let selector = Selector::new(PLACES, 1, Arrival::default());
        Self { places: many(PLACES, Signal::default), selector, ..Self::default() }
    }
}

#[exportable]
impl Logic for Emptier {
    fn update(&mut self) {
        self.pointer_sampled.d.next = self.pointer.val();
        self.pointer_settled.d.next = self.pointer_sampled.q.val();
        let place = self.place.q.val();
        let has_word = !self.restart.val() & (self.pointer_settled.q.val() != place ^ (place >> 1));
        self.place.d.next = (place + has_word).only_if(!self.restart.val());

        connect!(self.places => self.selector.entries);
        self.selector.index[0].next = place.into();
        let arrival = self.selector.selected[0].val().only_if(has_word);
        let patience = self.patience.q.val();
        self.valid.d.next = arrival.valid;
        self.data.d.next = arrival.data;
        self.skip.d.next = !has_word & patience.any();
        if has_word {
            self.patience.d.next = !bits::<3>(0);
        } else if patience.any() {
            self.patience.d.next = patience - 1;
        }

        self.words.valid.next = self.valid.q.val();
        self.words.data.next = self.data.q.val();
        self.words.skip.next = self.skip.q.val();
    }
}
