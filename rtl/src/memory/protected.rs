use super::codec::Codec;
use crate::prelude::*;

/// A [`Ram`] that may have ECC, which adds no cycle. A word that cannot be corrected reads as zero.
#[derive(Default, LogicBlock, Simulate)]
pub struct Protected<T: Value + From<Word>> {
    pub clock: Signal<In, ClockReset>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub write_data: Signal<In, T>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    pub read_data: Signal<Out, T>,
    /// Without it, `read_data` may not be corrected, which saves power and a simulator's time. It should
    /// come early in the cycle, and must be high with `in_use`.
    pub needed: Signal<In, Bit>,
    /// `read_data` counts in this cycle. A word that was never written is junk, and not an error.
    pub in_use: Signal<In, Bit>,
    /// With `in_use`: what became of `read_data`.
    pub corrected: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    /// Reports each read once.
    pub health: Signal<Out, Health>,
    ram: Ram<Word>,
    codec: Option<Codec>,
    /// How many more times the top bit is stored, to be voted on.
    _copies: usize,
    _memory: u64,
    _part: u64,
}

impl<T: Value + From<Word>> Protected<T> {
    pub fn new(depth: usize, shape: T, protection: Protection) -> Self {
        let copies = if protection.votes { 2 } else { 0 };
        let codec = protection.is_on().then(|| Codec::new(shape.bits() + copies));
        let stored = codec.as_ref().map_or(shape.bits(), |codec| codec.stored.width());
        Self {
            write_address: word(Word::index_width(depth)),
            write_data: signal_like(shape),
            read_address: word(Word::index_width(depth)),
            read_data: signal_like(shape),
            ram: Ram::new(depth, Word::zero(stored)),
            codec,
            _copies: copies,
            _memory: protection.memory.map_or(0, Memory::code),
            _part: protection.part,
            ..Self::default()
        }
    }
}

#[exportable(inline)]
impl<T: Value + From<Word>> Logic for Protected<T> {
    fn update(&mut self) {
        share!(write, write_address, read, read_address => ram);
        share!(write, read, needed, in_use, corrected, failed, upset, health => codec);
        let top = self.write_data.width() - 1;
        let mut written = bit_cast_to(self.write_data.val(), top + 1 + self._copies);
        let stored = self.ram.read_data.val();
        if let Some(codec) = &mut self.codec {
            codec.memory.next = self._memory.into();
            codec.part.next = self._part.into();
            if self._copies > 0 && written.get_bit(top) {
                written |= Word::new(7, top + 3) << top;
            }
            codec.write_data.next = written;
            codec.stored.next = stored;
            self.ram.write_data.next = codec.coded.val();
            let mut data = bit_cast_to(codec.read_data.val(), top + 1);
            if self._copies > 0 {
                let copies = stored.get_bits::<3>(top);
                data = data.replace_bit(top, (copies == 3) | (copies > 4));
            }
            self.read_data.next = data.into();
        } else {
            self.ram.write_data.next = written;
            self.read_data.next = stored.into();
        }
    }
}
