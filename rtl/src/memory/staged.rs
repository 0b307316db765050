use super::codec::Codec;
use super::store::Store;
use crate::prelude::*;

/// A [`Ram`] that may have ECC, with a register behind it: a word is read, loaded in a later cycle, and on
/// `read_data` from the next. One that cannot be corrected is zero there.
#[derive(Default, LogicBlock, Simulate)]
pub struct Staged<T: Value + From<Word>> {
    pub clock: Signal<In, ClockReset>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub write_data: Signal<In, T>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    /// Must be high with `load`, and should come early in the cycle. Without it the code is idle.
    pub needed: Signal<In, Bit>,
    pub load: Signal<In, Bit>,
    pub read_data: Signal<Out, T>,
    /// `read_data` counts in this cycle. A word that was never written is junk, and not an error.
    pub in_use: Signal<In, Bit>,
    /// With `in_use`: what became of `read_data`.
    pub corrected: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    /// Reports each load once.
    pub health: Signal<Out, Health>,
    store: Store,
    loaded: DataReg<Word>,
    syndrome: Option<DataReg<Word>>,
    codec: Option<Codec>,
    _memory: u64,
    _part: u64,
}

impl<T: Value + From<Word>> Staged<T> {
    pub fn new(depth: usize, shape: T, protection: Protection) -> Self {
        let codec = protection.is_on().then(|| Codec::new(shape.bits()));
        let stored = codec.as_ref().map_or(shape.bits(), |codec| codec.stored.width());
        Self {
            write_address: word(Word::index_width(depth)),
            write_data: signal_like(shape),
            read_address: word(Word::index_width(depth)),
            read_data: signal_like(shape),
            store: Store::new(depth, stored, protection),
            loaded: DataReg::data(shape.bits()),
            syndrome: codec.as_ref().map(|codec| DataReg::data(codec.syndrome.width())),
            codec,
            _memory: protection.memory.map_or(0, Memory::code),
            _part: protection.part,
            ..Self::default()
        }
    }
}

#[exportable]
impl<T: Value + From<Word>> Staged<T> {
    pub fn write_if(&mut self, condition: Bit, address: Word, data: T) {
        self.write.next = condition;
        self.write_address.next = address;
        self.write_data.next = data;
    }

    pub fn read_if(&mut self, condition: Bit, address: Word) {
        self.read.next = condition;
        self.read_address.next = address;
    }

    /// For a condition that comes early in the cycle.
    pub fn load_if(&mut self, condition: Bit) {
        self.needed.next = condition;
        self.load.next = condition;
    }
}

/// Finds the syndrome in the RAM's cycle, and corrects in the next.
#[exportable(inline)]
impl<T: Value + From<Word>> Logic for Staged<T> {
    fn update(&mut self) {
        share!(write, write_address, read, read_address => store);
        share!(write, needed, in_use, corrected, failed, upset, health => codec);
        let written = bit_cast_to(self.write_data.val(), self.loaded.width());
        let stored = self.store.read_data.val();
        if self.load.val() {
            self.loaded.d.next = bit_cast_to(stored, self.loaded.width());
        }
        if let (Some(codec), Some(syndrome)) = (&mut self.codec, &mut self.syndrome) {
            codec.memory.next = self._memory.into();
            codec.part.next = self._part.into();
            codec.write_data.next = written;
            self.store.write_data.next = codec.coded.val();

            codec.stored.next = stored;
            codec.read.next = self.load.val();
            if self.load.val() {
                syndrome.d.next = codec.stored_syndrome.val();
            }
            syndrome.matters_if(self.in_use.val());
            codec.uncorrected.next = self.loaded.q.val();
            codec.syndrome.next = syndrome.q.val();
            self.read_data.next = codec.read_data.val().into();
        } else {
            self.store.write_data.next = written;
            self.read_data.next = self.loaded.q.val().into();
        }

        self.health.next |= self.store.health.val();
        self.loaded.matters_if(self.in_use.val());
    }
}
