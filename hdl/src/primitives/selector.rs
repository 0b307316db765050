//! The selector, which indexes an array with a signal, and its Verilog.

use rust_hdl::core::prelude::*;
use serde::{Deserialize, Serialize};

use super::Primitive;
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

    /// The selector of which this has one for each reader, so that synthesis maps it only once.
    pub(crate) fn part(self) -> Option<Self> {
        (self.readers > 1).then_some(Self { readers: 1, ..self })
    }

    /// `part` is the name of its [`part`](Self::part).
    pub(crate) fn verilog(self, module: &str, part: Option<&str>) -> String {
        let Self { entries, readers, width } = self;
        let bits = Word::index_width(entries);
        let mut pick = format!("entries[index * {width} +: {width}]");
        if entries < 1 << bits {
            pick = format!("index < {bits}'d{entries} ? {pick} : {width}'d0");
        }
        let (who, body) = match part {
            None => ("Picks".to_owned(), format!("assign selected = {pick};")),
            Some(part) => (
                format!("Each of {readers} readers picks"),
                format!(
                    "\
genvar reader;
    generate
        for (reader = 0; reader < {readers}; reader = reader + 1) begin : readers
            {part} u_pick (
                .entries(entries),
                .index(index[reader * {bits} +: {bits}]),
                .selected(selected[reader * {width} +: {width}])
            );
        end
    endgenerate"
                ),
            ),
        };
        let [all_entries, all_indices, all_selected] =
            [entries * width, readers * bits, readers * width].map(|bits| bits - 1);
        format!(
            "\
// {who} one of {entries} entries, or zero if the index is beyond them.
module {module} (
    input wire [{all_entries}:0] entries,
    input wire [{all_indices}:0] index,
    output wire [{all_selected}:0] selected
);
    {body}
endmodule
"
        )
    }
}
