//! Sixteen interleaved RS(32, 30) codewords, one in each byte of a word.

use flitforge_spec::link::{BLOCK_WORDS, FIELD_POLYNOMIAL, PARITY_WORDS, UNLOCKING_BLOCKS};
use flitforge_spec::packet::Flit;

use super::Word;

const DATA_WORDS: usize = BLOCK_WORDS - PARITY_WORDS;
/// Bit 0 of each byte.
const LOW_BITS: Flit = Flit::MAX / 0xff;

/// Each byte of `word` times α.
fn times_alpha(word: Flit) -> Flit {
    let carries = word >> 7 & LOW_BITS;
    ((word << 1) & !LOW_BITS) ^ (carries * Flit::from(FIELD_POLYNOMIAL))
}

/// Puts two parity words after every 30. It starts at the beginning of a block.
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    place: usize,
    /// The block so far modulo the generator, highest coefficient first.
    remainder: [Flit; PARITY_WORDS],
}

impl Encoder {
    /// This cycle's word: the one that `next` gives, or a parity word without calling it.
    pub fn step(&mut self, next: impl FnOnce() -> Flit) -> Flit {
        let [high, low] = self.remainder;
        let word = if self.place < DATA_WORDS { next() } else { high };
        // The generator is x² + (α + 1)x + α. A parity word cancels `high`, and so only shifts.
        let quotient = word ^ high;
        let scaled = times_alpha(quotient);
        self.remainder = [low ^ scaled ^ quotient, scaled];
        self.place = (self.place + 1) % BLOCK_WORDS;
        word
    }
}

/// Finds the blocks, and corrects them. It starts at the beginning of one, and not locked.
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    /// The block that comes in, before `place`, and the one that goes out, from there on.
    words: [Flit; BLOCK_WORDS],
    place: usize,
    /// The block that comes in, evaluated at 1 and at α.
    syndromes: [Flit; 2],
    has_lost_word: bool,
    /// How many more blocks in a row that are not clean end the lock; 0 without one.
    lock: usize,
    skips: bool,
    corrections: u64,
}

impl Decoder {
    /// Takes this cycle's word, and gives the one for the receiver. `None` is a pause.
    pub fn step(&mut self, word: Word) -> Option<Word> {
        let output = match self.next_is_data() {
            Some(is_data) => is_data.then_some(Some(self.words[self.place])),
            None => Some(None),
        };
        if !std::mem::take(&mut self.skips) {
            self.take(word);
        }
        output
    }

    /// How many data words it has changed, in blocks that it gives out.
    pub fn corrections(&self) -> u64 {
        self.corrections
    }

    /// Whether the next [`step`](Self::step) takes a data word of its block. `None` unless locked.
    pub fn next_is_data(&self) -> Option<bool> {
        (self.lock > 0).then_some(self.place < DATA_WORDS)
    }

    fn take(&mut self, word: Word) {
        self.has_lost_word |= word.is_none();
        let word = word.unwrap_or(0);
        let [at_one, at_alpha] = self.syndromes;
        self.syndromes = [at_one ^ word, times_alpha(at_alpha) ^ word];
        self.words[self.place] = word;
        self.place = (self.place + 1) % BLOCK_WORDS;
        if self.place == 0 {
            self.end_block();
        }
    }

    fn end_block(&mut self) {
        if self.syndromes == [0, 0] && !self.has_lost_word {
            self.lock = UNLOCKING_BLOCKS;
        } else if self.lock > 1 {
            self.lock -= 1;
            self.correct();
        } else {
            self.lock = 0;
            self.skips = true;
        }
        self.syndromes = [0, 0];
        self.has_lost_word = false;
    }

    /// An error *e* in the coefficient of *xⁿ* has the syndromes *e* and *e*αⁿ.
    fn correct(&mut self) {
        let [errors, at_alpha] = self.syndromes;
        let mut if_here = errors;
        for (place, word) in self.words.iter_mut().enumerate().rev() {
            let is_here = (if_here ^ at_alpha).to_le_bytes().map(|byte| u8::from(byte == 0));
            let change = errors & (Flit::from_le_bytes(is_here) * 0xff);
            *word ^= change;
            self.corrections += u64::from(change != 0 && place < DATA_WORDS);
            if_here = times_alpha(if_here);
        }
    }
}
