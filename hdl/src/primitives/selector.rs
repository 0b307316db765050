//! The selector, which indexes an array with a signal, and its Verilog.

use rust_hdl::core::prelude::*;
use serde::{Deserialize, Serialize};

use super::Primitive;
use crate::export::range;
use crate::netlist::Paths;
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
        Primitive::Selector(SelectorShape { entries, readers, width }).announce()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct SelectorShape {
    pub entries: usize,
    pub readers: usize,
    pub width: usize,
}

impl SelectorShape {
    pub(crate) fn name(self) -> String {
        format!("selector_{}_to_{}x{}", self.entries, self.readers, self.width)
    }

    pub(crate) fn paths(self) -> Paths {
        let Self { entries, readers, .. } = self;
        let inputs = |reader| (0..entries).chain([entries + reader]);
        let paths = |reader| inputs(reader).map(move |input| (input, entries + readers + reader));
        (0..readers).flat_map(paths).collect()
    }

    pub(crate) fn verilog(self, module: &str) -> String {
        let Self { entries, readers, width } = self;
        let bits = Word::index_width(entries);
        let bus = |width: usize| format!("[{}:0]", width - 1);
        let mut pick = format!("entries[choice * {width} +: {width}]");
        if entries < 1 << bits {
            pick = format!("choice < {bits}'d{entries} ? {pick} : {width}'d0");
        }
        format!(
            "\
// Each of {readers} readers picks one of {entries} entries, or gets zero if its index is beyond them.
module {module} (
    input wire {all_entries} entries,
    input wire {all_indices} index,
    output wire {all_selected} selected
);
    genvar reader;
    generate
        for (reader = 0; reader < {readers}; reader = reader + 1) begin : readers
            wire {choice}choice = index[reader * {bits} +: {bits}];
            assign selected[reader * {width} +: {width}] = {pick};
        end
    endgenerate
endmodule
",
            all_entries = bus(entries * width),
            all_indices = bus(readers * bits),
            all_selected = bus(readers * width),
            choice = range(bits),
        )
    }
}
