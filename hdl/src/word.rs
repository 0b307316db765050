//! Bit vectors whose width is chosen at run time.

use std::cmp::Ordering;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use bitvec::field::BitField;
use bitvec::slice::BitSlice;
use ethnum::U256;
use num_bigint::BigUint;
use rust_hdl::core::prelude::*;

/// An unsigned number of 1 to 256 bits, for widths that follow from a configuration.
///
/// It has the operators of rust-hdl's [`Bits`], and mixes with `usize` where `Bits` mixes with
/// `u64`. rustc cannot compare two run-time widths, so [`export`](crate::export) does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd)]
pub struct Word {
    bits: U256,
    width: usize,
}

impl Word {
    /// The most bits that a word can have.
    pub const MAX_WIDTH: usize = 256;

    /// The low `width` bits of `value`.
    ///
    /// # Panics
    ///
    /// If `width` is over [`MAX_WIDTH`](Self::MAX_WIDTH).
    #[inline]
    pub fn new(value: u128, width: usize) -> Self {
        Self::truncating(value.into(), width)
    }

    /// `width` zeros.
    pub fn zero(width: usize) -> Self {
        Self::new(0, width)
    }

    /// `width` ones.
    pub fn ones(width: usize) -> Self {
        !Self::zero(width)
    }

    /// The word that has these bits, from bit 0 on.
    pub fn from_bits(bits: impl IntoIterator<Item = bool>) -> Self {
        bits.into_iter()
            .fold(Self::zero(0), |low, bit| low.resized(low.width + 1).replace_bit(low.width, bit))
    }

    /// The bits that an index into `count` things needs; at least one.
    pub const fn index_width(count: usize) -> usize {
        if count <= 2 { 1 } else { clog2(count) }
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> usize {
        self.width
    }

    /// The low 128 bits.
    #[inline]
    pub fn to_u128(self) -> u128 {
        self.bits.as_u128()
    }

    /// The value as a bit position or an address; `usize::MAX` if it is larger.
    #[inline]
    pub fn index(self) -> usize {
        self.bits.try_into().unwrap_or(usize::MAX)
    }

    /// Whether any bit is set.
    #[inline]
    pub fn any(self) -> bool {
        self.bits != 0
    }

    /// Whether every bit is set.
    #[inline]
    pub fn all(self) -> bool {
        !(!self).any()
    }

    /// Whether an odd number of bits is set.
    #[inline]
    pub fn xor(self) -> bool {
        self.bits.count_ones() % 2 == 1
    }

    /// One bit; 0 beyond the width.
    #[inline]
    pub fn get_bit(self, position: usize) -> bool {
        position < self.width && (self.bits >> position as u32).as_u8() & 1 == 1
    }

    /// `M` bits from `offset` up; zeros beyond the width.
    pub fn get_bits<const M: usize>(self, offset: usize) -> Bits<M> {
        let word = self >> offset;
        if M <= 64 {
            return bits(word.resized(M).to_u128() as u64);
        }
        let bytes = word.bits.to_le_bytes();
        let bit = |at: usize| bytes.get(at / 8).is_some_and(|byte| byte >> (at % 8) & 1 == 1);
        Bits::Long(std::array::from_fn(bit).into())
    }

    /// The word with one bit replaced; unchanged beyond the width.
    #[inline]
    #[must_use]
    pub fn replace_bit(self, position: usize, bit: bool) -> Self {
        let mask = Self::new(1, self.width) << position;
        if bit { self | mask } else { self & !mask }
    }

    #[inline]
    pub(crate) fn truncating(bits: U256, width: usize) -> Self {
        assert!(width <= Self::MAX_WIDTH, "a Word cannot have {width} bits");
        let mask = U256::MAX.checked_shr((Self::MAX_WIDTH - width) as u32).unwrap_or_default();
        Self { bits: bits & mask, width }
    }

    pub(crate) fn load(bits: &BitSlice<u32>) -> Self {
        let mut halves = bits.chunks(128).map(BitField::load_le::<u128>);
        let (low, high) = (halves.next().unwrap_or(0), halves.next().unwrap_or(0));
        Self::truncating(U256::from_words(high, low), bits.len())
    }

    pub(crate) fn store(self, bits: &mut BitSlice<u32>) {
        let (high, low) = self.bits.into_words();
        bits.chunks_mut(128).zip([low, high]).for_each(|(half, value)| half.store_le(value));
    }

    #[inline]
    pub(crate) fn resized(self, width: usize) -> Self {
        Self::truncating(self.bits, width)
    }
}

macro_rules! wrapping_operator {
    ($($operator:ident $method:ident $apply:expr;)*) => {$(
        impl $operator for Word {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::truncating($apply(self.bits, other.bits), self.width.max(other.width))
            }
        }

        impl $operator<usize> for Word {
            type Output = Self;
            #[inline]
            fn $method(self, other: usize) -> Self {
                self.$method(Self::new(other as u128, self.width))
            }
        }
    )*};
}

wrapping_operator! {
    Add add U256::wrapping_add;
    Sub sub U256::wrapping_sub;
    BitAnd bitand <U256 as BitAnd>::bitand;
    BitOr bitor <U256 as BitOr>::bitor;
    BitXor bitxor <U256 as BitXor>::bitxor;
}

macro_rules! shift_operator {
    ($($operator:ident $method:ident;)*) => {$(
        impl $operator<usize> for Word {
            type Output = Self;
            #[inline]
            fn $method(self, places: usize) -> Self {
                let bits = if places < self.width { self.bits.$method(places as u32) } else { U256::ZERO };
                Self::truncating(bits, self.width)
            }
        }

        impl $operator for Word {
            type Output = Self;
            #[inline]
            fn $method(self, places: Self) -> Self {
                self.$method(places.index())
            }
        }
    )*};
}

shift_operator! {
    Shl shl;
    Shr shr;
}

impl Add<bool> for Word {
    type Output = Self;
    #[inline]
    fn add(self, one: bool) -> Self {
        self + usize::from(one)
    }
}

impl Sub<bool> for Word {
    type Output = Self;
    #[inline]
    fn sub(self, one: bool) -> Self {
        self - usize::from(one)
    }
}

/// The whole product, as wide as both factors together.
impl Mul for Word {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        let width = self.width.saturating_add(other.width).min(Self::MAX_WIDTH);
        Self::truncating(self.bits.wrapping_mul(other.bits), width)
    }
}

impl Not for Word {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self::truncating(!self.bits, self.width)
    }
}

impl PartialEq<usize> for Word {
    #[inline]
    fn eq(&self, other: &usize) -> bool {
        self.bits == *other as u128
    }
}

impl PartialOrd<usize> for Word {
    #[inline]
    fn partial_cmp(&self, other: &usize) -> Option<Ordering> {
        self.bits.partial_cmp(&(*other as u128))
    }
}

impl<const N: usize> From<Word> for Bits<N> {
    fn from(word: Word) -> Self {
        word.get_bits(0)
    }
}

impl From<Word> for BigUint {
    fn from(word: Word) -> Self {
        Self::from_bytes_le(&word.bits.to_le_bytes())
    }
}

/// How the export tells a [`Word`] from other signals.
pub(crate) const TYPE_NAME: &str = "Word";

impl Synth for Word {
    const BITS: usize = Self::MAX_WIDTH;

    fn descriptor() -> TypeDescriptor {
        TypeDescriptor { name: TYPE_NAME.into(), kind: TypeKind::Bits(Self::BITS) }
    }

    // The only view of a signal that carries a run-time width through rust-hdl's `Atom`.
    fn vcd(self) -> VCDValue {
        let level = |at| match VCDValue::from(self.get_bit(at)) {
            VCDValue::Single(level) => level,
            _ => unreachable!("a bool is a single level"),
        };
        VCDValue::Vector((0..self.width).rev().map(level).collect())
    }

    fn verilog(self) -> VerilogLiteral {
        self.get_bits::<{ Self::MAX_WIDTH }>(0).into()
    }

    fn bits(self) -> usize {
        self.width
    }
}
