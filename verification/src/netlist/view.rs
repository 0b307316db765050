//! A netlist, with the meaning that it is given.

use rustc_hash::FxHashMap;

use super::Netlist;

/// The instances and memories that stay closed, by their paths. Each has a label, which stands
/// before the names of its ports among the circuit's inputs and outputs.
pub type Boxes = FxHashMap<String, String>;

/// A design, with the choices that the language leaves to a tool.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub netlist: &'a Netlist,
    pub semantics: Semantics,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Semantics {
    /// `===` tells X from 0 and 1. Otherwise it is `==`, and nothing equals an `x`.
    pub guards_see_unknown: bool,
    /// An `if` or `case` on X takes its `else`. Otherwise it gives X where its arms differ.
    pub branches_see_unknown: bool,
    /// Two writes to one word give X. Otherwise the later in the text wins.
    pub doubts_writes: bool,
    /// So do a race after a blocking assignment, and an asynchronous load of what may change.
    pub doubts_timing: bool,
    /// Nothing gives an X but power-up, which is the least that two-state types can do.
    pub has_two_states: bool,
    pub tracking: Option<Tracking>,
}

/// Keeps only one word of each memory, at a part of the address in the register [`TRACKED`]. All
/// others read as X.
#[derive(Clone, Copy, PartialEq)]
pub struct Tracking {
    pub address_bits: usize,
    /// Whether a shallower memory goes by the address's high bits.
    pub is_interleaved: bool,
}

pub const TRACKED: &str = "tracked_address";
