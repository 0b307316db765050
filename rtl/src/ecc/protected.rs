use flitforge_hdl::prelude::*;
use flitforge_spec::registers::Memory;
use flitforge_spec::registers::fields::FIRST_BIT;

use super::check_bits::{CheckBits, check_width};
use super::corrector::Corrector;
use super::reporter::Reporter;
use super::{Health, Protection, Upset};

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
    words: Ram<Word>,
    // One of each, with ECC:
    encoder: Vec<CheckBits>,
    corrector: Vec<Corrector>,
    reporter: Vec<Reporter>,
    bits: Signal<Local, Word>,
    checks: Signal<Local, Word>,
    errors: Signal<Local, Word>,
    data: Signal<Local, Word>,
    copies: Signal<Local, Bits<3>>,
    majority: Signal<Local, Bit>,
    _depth: usize,
    /// With the copies of the top bit, if it is voted on.
    _width: usize,
    _top: usize,
    _votes: bool,
    _stored: usize,
    _memory: u64,
    _part: u64,
}

impl<T: Value + From<Word>> Protected<T> {
    pub fn new(depth: usize, shape: T, protection: Protection) -> Self {
        let width = shape.bits() + if protection.votes { 2 } else { 0 };
        let coded = usize::from(protection.is_on());
        let stored = width + coded * check_width(width);
        Self {
            write_address: word(Word::index_width(depth)),
            write_data: signal_like(shape),
            read_address: word(Word::index_width(depth)),
            read_data: signal_like(shape),
            words: Ram::new(depth, Word::zero(stored)),
            encoder: many(coded, || CheckBits::new(width)),
            corrector: many(coded, || Corrector::new(width)),
            reporter: many(coded, Reporter::default),
            _depth: depth,
            _width: width,
            _top: shape.bits() - 1,
            _votes: protection.votes,
            _stored: stored,
            _memory: protection.memory.map_or(0, Memory::code),
            _part: protection.part,
            ..Self::default()
        }
    }
}

/// A RAM, with a code that corrects one error and detects two if the chip has ECC.
#[exportable("{}x{}", self._depth, self._width)]
impl<T: Value + From<Word>> Logic for Protected<T> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, words);
        self.words.write.next = self.write.val();
        self.words.write_address.next = self.write_address.val();
        self.words.read.next = self.read.val();
        self.words.read_address.next = self.read_address.val();
        self.bits.next = bit_cast_to(self.write_data.val(), self._stored);

        if self._memory == 0 {
            self.health.next = 0.into();
            self.read_data.next = self.words.read_data.val().into();
            self.corrected.next = false;
            self.failed.next = false;
        } else {
            if self._votes && self.bits.val().get_bit(self._top) {
                self.bits.next = self.bits.val() | (bit_cast_to(7, self._stored) << self._top);
            }
            self.encoder[0].enable.next = self.write.val();
            self.encoder[0].data.next = bit_cast_to(self.bits.val(), self._width);
            self.checks.next = self.encoder[0].checks.val();
            self.bits.next =
                self.bits.val() | (bit_cast_to(self.checks.val(), self._stored) << self._width);
            self.reporter[0].clock.next = self.clock.val();
            self.reporter[0].memory.next = self._memory.into();
            self.reporter[0].part.next = self._part.into();
            self.reporter[0].write.next = self.write.val();
            self.reporter[0].upset.next = self.upset.val();
            self.errors.next = bit_cast_to(0, self._stored);
            if self.reporter[0].strikes.val() {
                self.errors.next = (bit_cast_to(1, self._stored)
                    << bit_cast_to(self.upset.val().first_bit, FIRST_BIT.width))
                    | (bit_cast_to(1, self._stored)
                        << bit_cast_to(self.upset.val().second_bit, FIRST_BIT.width));
            }
            self.bits.next = self.bits.val() ^ self.errors.val();

            self.corrector[0].enable.next = self.needed.val();
            self.corrector[0].stored.next = self.words.read_data.val();
            self.data.next = self.corrector[0].data.val();
            if self._votes {
                self.copies.next = self.words.read_data.val().get_bits::<3>(self._top);
                self.majority.next = (self.copies.val() == 3) | (self.copies.val() > 4);
                self.read_data.next = bit_cast_to(self.data.val(), self._top + 1)
                    .replace_bit(self._top, self.majority.val())
                    .into();
            } else {
                self.read_data.next = self.data.val().into();
            }
            self.reporter[0].read.next = self.read.val();
            self.reporter[0].in_use.next = self.in_use.val();
            self.reporter[0].has_one_error.next = self.corrector[0].corrected.val();
            self.reporter[0].has_two_errors.next = self.corrector[0].failed.val();
            self.corrected.next = self.reporter[0].corrected.val();
            self.failed.next = self.reporter[0].failed.val();
            self.health.next = self.reporter[0].health.val();
        }
        self.words.write_data.next = self.bits.val();
    }
}
