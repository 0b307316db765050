//! A guess at how the states of the two sides relate.

use crate::logic::Trit;

/// A latch equals this one, or its inverse.
#[derive(Clone, Copy, PartialEq)]
pub struct Link {
    pub latch: usize,
    pub inverts: bool,
}

/// All is by the places of the miter's latches, with one more for the constant 0.
pub struct Hypothesis {
    /// The latch that a link leads to has none itself.
    pub links: Vec<Option<Link>>,
    /// Whether it is linked to its partner, of which nothing else is guessed.
    pub is_trusted: Vec<bool>,
    /// For the value of a gold register that has been seen to be X: the latch that tells when.
    /// Nothing is claimed of the value then, so it may as well be what the claim says.
    pub unknowns: Vec<Option<usize>>,
    pub tables: Vec<Table>,
    pub derived: Vec<Derivation>,
}

/// Which kinds of latch are linked to one, itself included.
#[derive(Clone, Copy, Default)]
pub struct Company {
    pub has_gold: bool,
    pub has_gate: bool,
    /// One that is no register's value.
    pub has_other: bool,
}

impl Hypothesis {
    /// The latch that gives `latch` its value.
    pub fn source(&self, latch: usize) -> usize {
        self.links[latch].map_or(latch, |link| link.latch)
    }
}

pub struct Table {
    /// Latches without links.
    pub columns: Vec<usize>,
    pub rows: Vec<Vec<bool>>,
    /// It need not hold while all latches of one of these sets are 1: the state machine may not have
    /// been reset.
    pub unless: Vec<Vec<usize>>,
    /// The latches that tell when a bit of the gold word is X.
    pub unknowns: Vec<usize>,
}

/// A latch equals a signal of the miter, wherever both are known.
pub struct Derivation {
    pub latch: usize,
    pub signal: Trit,
}
