//! Named bit ranges, for headers and registers alike.

/// A run of at most 64 bits inside a header or a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name that the manual uses.
    pub name: &'static str,
    /// The position of the lowest bit.
    pub offset: usize,
    /// The number of bits.
    pub width: usize,
}

impl Field {
    pub(crate) const fn new(name: &'static str, offset: usize, width: usize) -> Self {
        Self { name, offset, width }
    }

    /// The largest value that the field holds.
    #[inline]
    pub const fn max(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// The field's bits, in place.
    #[inline]
    pub const fn mask(self) -> u128 {
        (self.max() as u128) << self.offset
    }

    /// The field's value in `word`.
    #[inline]
    pub const fn get(self, word: u128) -> u64 {
        (word >> self.offset) as u64 & self.max()
    }

    /// `word` with the field replaced by the low bits of `value`.
    #[must_use]
    #[inline]
    pub const fn set(self, word: u128, value: u64) -> u128 {
        word & !self.mask() | ((value & self.max()) as u128) << self.offset
    }
}
