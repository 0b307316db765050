use crate::ecc::{Health, Protected, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::registers::Memory;

/// A [`Protected`] RAM whose read sees a write on the same edge, whatever the macro inside would give.
#[derive(Default, LogicBlock, Simulate)]
pub struct Table<T: Value + From<Word>> {
    pub clock: Signal<In, ClockReset>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub write_data: Signal<In, T>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    pub read_data: Signal<Out, T>,
    pub needed: Signal<In, Bit>,
    pub in_use: Signal<In, Bit>,
    pub failed: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    words: Protected<T>,
    collided: Reg<Bit>,
    written: Reg<T>,
    /// For a table that software fills, whose entries last long enough to gather a second error: a
    /// corrected one is written back in the cycle after its read.
    just_read: Vec<Reg<Bit>>,
    read_at: Vec<Reg<Word>>,
    _depth: usize,
    _scrubs: bool,
}

impl<T: Value + From<Word>> Table<T> {
    pub fn new(depth: usize, shape: T, protection: Protection) -> Self {
        let scrubs = protection.memory == Some(Memory::Tables);
        Self {
            write_address: word(Word::index_width(depth)),
            write_data: signal_like(shape),
            read_address: word(Word::index_width(depth)),
            read_data: signal_like(shape),
            words: Protected::new(depth, shape, protection),
            collided: Reg::without_reset(false),
            written: Reg::without_reset(shape),
            just_read: many(scrubs.into(), Reg::default),
            read_at: many(scrubs.into(), || Reg::data(Word::index_width(depth))),
            _depth: depth,
            _scrubs: scrubs,
            ..Self::default()
        }
    }
}

/// A RAM with a bypass, so that a read sees a write on the same edge.
#[exportable("{}x{}", self._depth, self.read_data.val().bits())]
impl<T: Value + From<Word>> Logic for Table<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, collided, written);
        clock!(self, clock, words);
        self.words.upset.next = self.upset.val();
        self.health.next = self.words.health.val();
        self.words.write.next = self.write.val();
        self.words.write_address.next = self.write_address.val();
        self.words.write_data.next = self.write_data.val();
        self.words.needed.next = self.needed.val();
        self.words.in_use.next = self.in_use.val() & !self.collided.q.val();
        self.failed.next = self.words.failed.val();
        if self._scrubs {
            self.just_read[0].clock.next = self.clock.val();
            self.just_read[0].d.next = self.read.val();
            self.read_at[0].clock.next = self.clock.val();
            self.read_at[0].d.next = self.read_address.val();
            if self.just_read[0].q.val() & self.words.corrected.val() & !self.write.val() {
                self.words.write.next = true;
                self.words.write_address.next = self.read_at[0].q.val();
                self.words.write_data.next = self.words.read_data.val();
            }
        }
        self.words.read.next = self.read.val();
        self.words.read_address.next = self.read_address.val();
        if self.read.val() {
            self.collided.d.next =
                self.words.write.next & (self.words.write_address.next == self.read_address.val());
            self.written.d.next = self.words.write_data.next;
        }
        self.read_data.next = self.words.read_data.val();
        if self.collided.q.val() {
            self.read_data.next = self.written.q.val();
        }
    }
}
