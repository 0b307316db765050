//! Signal types whose bits can be read and replaced, whatever their width.

use ethnum::U256;
use rust_hdl::core::prelude::*;

use crate::word::Word;

/// A type that a register, a RAM or a pin can hold.
pub trait Value: Synth {
    /// All of its bits.
    fn to_word(self) -> Word;

    /// A value as wide as this one, from the low bits of `word`.
    #[must_use]
    fn with_bits(self, word: Word) -> Self;

    /// The value if `condition` holds, or else zeros.
    #[inline]
    #[must_use]
    fn only_if(self, condition: bool) -> Self {
        if condition { self } else { self.with_bits(Word::zero(1)) }
    }

    /// Each bit ORed with the same one of `other`.
    #[doc(hidden)]
    #[inline]
    fn or(self, other: Self) -> Self {
        self.with_bits(self.to_word() | other.to_word())
    }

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

    #[inline]
    fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::default() }
    }

    #[inline]
    fn or(self, other: Self) -> Self {
        self | other
    }

    // Long `Bits` hold a byte per bit, so it pays to touch only those that are wanted.
    #[inline]
    fn bits_at(self, offset: usize, width: usize) -> Word {
        if let Self::Short(_) = self {
            return Word::new(self.to_u64().checked_shr(offset as u32).unwrap_or(0).into(), width);
        }
        let mut limbs = [0; Word::MAX_WIDTH / 64];
        let end = N.min(offset + width);
        for (limb, start) in limbs.iter_mut().zip((offset..end).step_by(64)) {
            let bits = (start..end.min(start + 64)).rev();
            *limb = bits.fold(0, |above, at| above << 1 | u64::from(self.get_bit(at)));
        }
        let [low, high] = [0, 2].map(|at| u128::from(limbs[at + 1]) << 64 | u128::from(limbs[at]));
        Word::truncating(U256::from_words(high, low), width)
    }

    fn with_bits_at(self, offset: usize, part: Word) -> Self {
        if let Self::Short(_) = self {
            return self.with_bits(self.to_word().with_bits_at(offset, part));
        }
        let mut bits: [bool; N] = std::array::from_fn(|at| self.get_bit(at));
        for (at, bit) in bits.iter_mut().skip(offset).take(part.width()).enumerate() {
            *bit = part.get_bit(at);
        }
        Self::Long(bits.into())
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

impl<const N: usize> From<Bits<N>> for Word {
    fn from(bits: Bits<N>) -> Self {
        bits.to_word()
    }
}

/// `value` as a [`Word`] of `width` bits, cut or extended with zeros: `bit_cast` at run time.
#[inline]
pub fn bit_cast_to(value: impl Cast, width: usize) -> Word {
    value.into_word().resized(width)
}

/// What [`bit_cast_to`] takes: a signal's value or a `usize`.
pub trait Cast {
    /// All of its bits.
    fn into_word(self) -> Word;
}

impl<T: Value> Cast for T {
    #[inline]
    fn into_word(self) -> Word {
        self.to_word()
    }
}

impl Cast for usize {
    #[inline]
    fn into_word(self) -> Word {
        Word::new(self as u128, usize::BITS as usize)
    }
}

/// The width of a port or a register, which unlike its value is fixed at export.
pub trait Width {
    /// The number of bits.
    fn width(&self) -> usize;
}

impl<T: Synth> Width for Signal<In, T> {
    fn width(&self) -> usize {
        self.next.bits()
    }
}

impl<T: Synth> Width for Signal<Out, T> {
    fn width(&self) -> usize {
        self.next.bits()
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
