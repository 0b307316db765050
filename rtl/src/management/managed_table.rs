use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::registers::ALL;
use flitforge_spec::registers::Memory;

use super::{Access, DONE, Reply};
use crate::common::Table;

/// A table of `N`-bit entries that software fills and packets look up, one in every cycle.
///
/// Software shares the read port: its read is served in a cycle without a lookup.
#[derive(Default, LogicBlock, Simulate)]
pub struct ManagedTable<const N: usize> {
    pub clock: Signal<In, ClockReset>,
    /// Its `read` and `write` count only if they are for this table's register.
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub lookup: Signal<In, Bit>,
    pub index: Signal<In, Word>,
    /// In the cycle after a lookup: the entry, or zero if the index is beyond the table.
    pub entry: Signal<Out, Bits<N>>,
    /// That entry could not be corrected, and is zero.
    pub failed: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    entries: Table<Bits<N>>,
    looked_up: Reg<Bit>,
    beyond: Reg<Bit>,
    read_done: Reg<Bit>,
    selected: Signal<Local, Bit>,
    _register: usize,
    _fields: u64,
    _depth: usize,
}

impl<const N: usize> ManagedTable<N> {
    /// `register` is one of [`number`](super::number).
    pub fn new(config: &Config, register: usize, depth: usize, index_width: usize) -> Self {
        Self {
            index: word(index_width),
            entries: Table::new(depth, Bits::default(), Protection::of(config, Memory::Tables)),
            _register: register,
            _fields: ALL[register].mask().into(),
            _depth: depth,
            ..Self::default()
        }
    }
}

/// A table that software fills and packets look up. Lookups have priority over software's reads.
#[exportable("{}", ALL[self._register].name.to_lowercase())]
impl<const N: usize> Logic for ManagedTable<N> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, looked_up, beyond, read_done);
        clock!(self, clock, entries);
        self.entries.upset.next = self.upset.val();
        self.health.next = self.entries.health.val();
        self.selected.next = self.access.val().register.index() == self._register;
        self.entries.write.next = (self.access.val().write & self.selected.val())
            | (self.access.val().clear & (self.access.val().entry.index() < self._depth));
        self.entries.write_address.next =
            bit_cast_to(self.access.val().entry, Word::index_width(self._depth));
        self.entries.write_data.next = self.access.val().data.get_bits::<N>(0) & self._fields;

        self.read_done.d.next = self.access.val().read
            & self.selected.val()
            & !self.lookup.val()
            & !self.read_done.q.val();
        self.entries.read.next = self.lookup.val() | self.read_done.d.next;
        self.entries.read_address.next = self.entries.write_address.next;
        if self.lookup.val() {
            self.entries.read_address.next =
                bit_cast_to(self.index.val(), Word::index_width(self._depth));
            self.beyond.d.next = self.index.val() >= self._depth;
        }
        self.entry.next = self.entries.read_data.val();
        if self.beyond.q.val() {
            self.entry.next = 0.into();
        }
        self.looked_up.d.next = self.lookup.val();
        self.entries.needed.next =
            self.read_done.q.val() | (self.looked_up.q.val() & !self.beyond.q.val());
        self.entries.in_use.next = self.entries.needed.next;
        self.failed.next = self.entries.failed.val();
        self.reply.next = 0.into();
        if self.read_done.q.val() {
            self.reply.next = bit_cast::<33, N>(self.entries.read_data.val()) | DONE;
        }
    }
}
