//! The words that go into a cell, and that come out.

use std::iter;

use crate::logic::Lit;

/// A result, and when all of it is X.
pub struct Outcome {
    pub word: Vec<Lit>,
    /// With the cause.
    pub fails: Option<(Lit, &'static str)>,
}

pub fn resized(word: &[Lit], width: usize, is_signed: bool) -> Vec<Lit> {
    let fill = word.last().copied().filter(|_| is_signed).unwrap_or_default();
    word.iter().copied().chain(iter::repeat(fill)).take(width).collect()
}

pub fn constant(value: usize, width: usize) -> Vec<Lit> {
    let bit = |index| value.checked_shr(index).is_some_and(|rest| rest & 1 == 1).into();
    (0..width as u32).map(bit).collect()
}
