//! What the two sides of an elastic buffer share.

use crate::prelude::*;

/// A word is read four edges after its write at the latest, so this leaves room for a skip's worth of drift.
pub const PLACES: usize = 8;
/// A place's number in Gray code, of which one bit changes at a time.
pub type Pointer = Bits<{ clog2(PLACES) }>;

/// A word as it waits, which may be a lost one.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Arrival {
    pub data: Flit,
    pub valid: Bit,
}

/// One direction of a link. With `skip`, the others mean nothing.
#[bundle(WordsIn)]
pub struct WordsOut {
    pub valid: Signal<Out, Bit>,
    pub data: Signal<Out, Flit>,
    pub skip: Signal<Out, Bit>,
}
