//! What the self-test tells every RAM.

use flitforge_hdl::prelude::*;
use flitforge_spec::self_test::BACKGROUNDS;

/// The name under which it is broadcast.
pub const MARCH: &str = "march";

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct March {
    pub address: Bits<16>,
    /// The word to write is this background, or its inverse. Each but the first has a bit, since the
    /// bus comes too late to be decoded.
    pub background: Bits<{ BACKGROUNDS - 1 }>,
    pub inverted: Bit,
    pub read: Bit,
    pub write: Bit,
    /// The last cycle has read the word that is being written, and must have found its inverse.
    pub checks: Bit,
    /// The test has the RAMs that are in reset.
    pub active: Bit,
    /// They forget the last test.
    pub clears: Bit,
    /// A test has ended, so what they have found counts.
    pub reports: Bit,
}
