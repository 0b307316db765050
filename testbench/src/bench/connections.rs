//! Which ports are cut off, or about to be.

use std::collections::HashMap;

use crate::pins::has_bit;

/// Sets of ports have bit `p` for port `p`.
#[derive(Default)]
pub(super) struct Connections {
    pub cut_off: u128,
    /// The ports that the write under way cuts off, and those that it connects, on one of its edges.
    pub closing: u128,
    pub opening: u128,
    /// The links that must go down for a cut-off, and have not yet said that they have.
    pub leaving: u128,
    /// Those of them that a stall cuts off, each with the earliest cycle for that.
    pub stalling: HashMap<usize, u64>,
    /// The ports whose remnants that write drops.
    pub discarding: u128,
}

impl Connections {
    pub fn is_leaving(&self, port: usize) -> bool {
        has_bit(self.leaving | self.closing, port)
    }

    /// Returns the earliest cycle of the stall that has cut it off, if one has.
    pub fn has_left(&mut self, port: usize) -> Option<u64> {
        self.leaving &= !(1 << port);
        self.stalling.remove(&port)
    }

    pub fn cut_off(&self) -> u128 {
        self.cut_off
    }

    pub fn closing(&self) -> u128 {
        self.closing
    }

    pub fn is_discarding(&self, port: usize) -> bool {
        has_bit(self.discarding, port)
    }
}
