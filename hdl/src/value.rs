//! Signal types whose bits can be read and replaced, whatever their width.

use ethnum::U256;
use rust_hdl::core::prelude::*;

use crate::Word;

/// A type that a register, a RAM or a pin can hold.
pub trait Value: Synth {
    /// All of its bits.
    fn to_word(self) -> Word;

    /// A value as wide as this one, from the low bits of `word`.
    #[must_use]
    fn with_bits(self, word: Word) -> Self;

    /// `width` bits from `offset` up.
    fn bits_at(self, offset: usize, width: usize) -> Word {
        (self.to_word() >> offset).resized(width)
    }

    /// The value with the bits from `offset` up replaced by `part`.
    #[must_use]
    fn with_bits_at(self, offset: usize, part: Word) -> Self {
        let whole = self.to_word();
        let [mask, part] =
            [Word::ones(part.width()), part].map(|bits| bits.resized(whole.width()) << offset);
        self.with_bits(whole & !mask | part)
    }
}

impl Value for Word {
    #[inline]
    fn to_word(self) -> Word {
        self
    }

    fn with_bits(self, word: Word) -> Self {
        word.resized(self.width())
    }
}

impl Value for Bit {
    #[inline]
    fn to_word(self) -> Word {
        Word::new(self.into(), 1)
    }

    fn with_bits(self, word: Word) -> Self {
        word.get_bit(0)
    }
}

impl<const N: usize> Value for Bits<N> {
    fn to_word(self) -> Word {
        const { assert!(N <= Word::MAX_WIDTH, "wider than a Word") };
        self.bits_at(0, N)
    }

    fn with_bits(self, word: Word) -> Self {
        word.get_bits(0)
    }

    // Long `Bits` hold a byte per bit, so it pays to touch only those that are wanted.
    fn bits_at(self, offset: usize, width: usize) -> Word {
        let mut bytes = [0; Word::MAX_WIDTH / 8];
        for at in 0..width.min(N.saturating_sub(offset)) {
            bytes[at / 8] |= u8::from(self.get_bit(offset + at)) << (at % 8);
        }
        Word::truncating(U256::from_le_bytes(bytes), width)
    }
}

impl<const N: usize> Value for Signed<N> {
    fn to_word(self) -> Word {
        self.inner().to_word()
    }

    fn with_bits(self, word: Word) -> Self {
        signed_cast(word.get_bits(0))
    }
}

/// A signal as wide as `shape`, which is its value until it is driven.
pub fn signal_like<D: Direction, T: Value>(shape: T) -> Signal<D, T> {
    let mut signal = Signal::default();
    signal.next = shape;
    signal.update_all();
    signal
}

/// A [`Word`] signal of `width` bits. A local one needs none: it has the width that it is given.
pub fn word<D: Direction>(width: usize) -> Signal<D, Word> {
    signal_like(Word::zero(width))
}

/// `count` signals or blocks.
pub fn many<T>(count: usize, make: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(make).take(count).collect()
}
