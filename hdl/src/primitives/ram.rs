//! The synchronous RAM.

use rust_hdl::core::prelude::*;

use crate::clock::Edge;
use crate::lower::{Primitive, announce};
use crate::netlist::RamShape;
use crate::power_up::noise;
use crate::{ClockReset, Simulate, Value, Word, many, signal_like, word};

/// A RAM with one write port and one synchronous read port. Its contents at power-up are random.
///
/// So that an SRAM macro can replace it, a design must not use what it reads from an address beyond
/// the depth, or from one that the same edge writes. Nor may it write beyond the depth.
/// A read that meets a write gives a wrong word here, so that a design which uses it fails its tests.
#[derive(Default, LogicBlock, Simulate)]
pub struct Ram<T: Value> {
    /// The clock. The reset has no effect.
    pub clock: Signal<In, ClockReset>,
    /// Stores a word at the next edge.
    pub write: Signal<In, Bit>,
    /// Where to store it.
    pub write_address: Signal<In, Word>,
    /// The word to store.
    pub write_data: Signal<In, T>,
    /// Reads a word at the next edge.
    pub read: Signal<In, Bit>,
    /// Where to read it.
    pub read_address: Signal<In, Word>,
    /// The word that was last read.
    pub read_data: Signal<Out, T>,
    _words: Vec<T>,
    _edge: Edge,
}

impl<T: Value> Ram<T> {
    /// `depth` words as wide as `shape`, with addresses of [`Word::index_width`] bits.
    pub fn new(depth: usize, shape: T) -> Self {
        Self {
            write_address: word(Word::index_width(depth)),
            write_data: signal_like(shape),
            read_address: word(Word::index_width(depth)),
            read_data: signal_like(noise(shape)),
            _words: many(depth, || noise(shape)),
            ..Self::default()
        }
    }
}

impl<T: Value> Logic for Ram<T> {
    #[inline]
    fn update(&mut self) {
        if !self._edge.rose(self.clock.val()) {
            return;
        }
        if self.read.val()
            && let Some(&stored) = self._words.get(self.read_address.val().index())
        {
            self.read_data.next = stored;
        }
        if self.write.val()
            && let Some(stored) = self._words.get_mut(self.write_address.val().index())
        {
            *stored = self.write_data.val();
            if self.read.val() && self.read_address.val() == self.write_address.val() {
                self.read_data.next = stored.with_bits(!stored.to_word());
            }
        }
    }

    fn connect(&mut self) {
        self.read_data.connect();
    }

    fn hdl(&self) -> Verilog {
        let shape = RamShape { depth: self._words.len(), width: self.read_data.val().bits() };
        announce(Primitive::Ram(shape))
    }
}
