//! The selector, which indexes an array with a signal.

use rust_hdl::core::prelude::*;

use crate::lower::{Primitive, announce};
use crate::netlist::SelectorShape;
use crate::{Simulate, Value, Word, many, signal_like, word};

/// Any number of readers that each pick one of the same entries, in the same cycle.
///
/// The readers share one packed bus, which keeps a crossbar's simulation cost linear in its ports.
#[derive(Default, LogicBlock, Simulate)]
pub struct Selector<T: Value> {
    /// What there is to pick from.
    pub entries: Vec<Signal<In, T>>,
    /// Each reader's choice, of [`Word::index_width`] bits.
    pub index: Vec<Signal<In, Word>>,
    /// Each reader's entry; zero if its index is beyond the last.
    pub selected: Vec<Signal<Out, T>>,
    _zero: T,
}

impl<T: Value> Selector<T> {
    /// A selector of entries as wide as `shape`.
    pub fn new(entries: usize, readers: usize, shape: T) -> Self {
        Self {
            entries: many(entries, || signal_like(shape)),
            index: many(readers, || word(Word::index_width(entries))),
            selected: many(readers, || signal_like(shape)),
            _zero: shape.with_bits(Word::zero(1)),
        }
    }
}

impl<T: Value> Logic for Selector<T> {
    fn update(&mut self) {
        for (selected, index) in self.selected.iter_mut().zip(&self.index) {
            let entry = self.entries.get(index.val().index());
            selected.next = entry.map_or(self._zero, |entry| entry.val());
        }
    }

    fn connect(&mut self) {
        self.selected.iter_mut().for_each(Logic::connect);
    }

    fn hdl(&self) -> Verilog {
        let (entries, readers, width) = (self.entries.len(), self.index.len(), self._zero.bits());
        announce(Primitive::Selector(SelectorShape { entries, readers, width }))
    }
}
