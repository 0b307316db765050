//! Positions and limits, which wrap on the cable.

use flitforge_spec::link::COUNT_BITS;

const MODULUS: u64 = 1 << COUNT_BITS;

/// The furthest that one count can be ahead of another, and so the most use that a buffer can be.
pub(super) const MAX_AHEAD: usize = MODULUS as usize / 2 - 1;

/// `total` as a word carries it.
pub(super) fn wrapped(total: u64) -> u16 {
    (total % MODULUS) as u16
}

/// The total that `heard` stands for, if it is ahead of `last`.
pub(super) fn ahead_of(last: u64, heard: u16) -> Option<u64> {
    let lead = u64::from(heard).wrapping_sub(last) % MODULUS;
    (1..=MAX_AHEAD as u64).contains(&lead).then_some(last + lead)
}
