use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::MAX_PORTS;
use flitforge_spec::registers::Memory;
use flitforge_spec::registers::{ALL, WORDS_PER_SET};

use super::{Access, DONE, Reply};
use crate::common::Table;

const WORD_BITS: usize = clog2(WORDS_PER_SET);

/// Like a [`ManagedTable`](super::ManagedTable), for entries with a bit for each port. An entry changes
/// in one step, with the write to its first word.
#[derive(Default, LogicBlock, Simulate)]
pub struct PortSetTable {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub lookup: Signal<In, Bit>,
    pub index: Signal<In, Word>,
    /// In the cycle after a lookup; none if the index is beyond the table.
    pub ports: Signal<Out, Word>,
    /// Software changes an entry, and that gets any port.
    pub stores: Signal<Out, Bit>,
    pub stores_ports: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    entries: Table<Word>,
    held: Reg<Word>,
    looked_up: Reg<Bit>,
    beyond: Reg<Bit>,
    read_done: Reg<Bit>,
    selected: Signal<Local, Bit>,
    /// The place of the word that software accesses, in bits.
    offset: Signal<Local, Word>,
    _ports: usize,
    _sets: usize,
    _register: usize,
}

impl PortSetTable {
    /// `register` is one of [`number`](super::number).
    pub fn new(config: &Config, register: usize, sets: usize, index_width: usize) -> Self {
        Self {
            index: word(index_width),
            ports: word(config.ports()),
            entries: Table::new(
                sets,
                Word::zero(config.ports()),
                Protection::of(config, Memory::Tables),
            ),
            held: Reg::zeroed(config.ports()),
            _ports: config.ports(),
            _sets: sets,
            _register: register,
            ..Self::default()
        }
    }
}

/// A table of sets. Software's writes to an entry's upper words are held until it writes the first.
#[exportable("{}", ALL[self._register].name.to_lowercase())]
impl Logic for PortSetTable {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, looked_up, beyond, read_done);
        clock!(self, clock, entries);
        self.entries.upset.next = self.upset.val();
        self.health.next = self.entries.health.val();
        self.selected.next = self.access.val().register.index() == self._register;
        self.offset.next =
            bit_cast_to(self.access.val().entry.get_bits::<WORD_BITS>(0), clog2(MAX_PORTS)) << 5;

        self.entries.write.next =
            self.access.val().write & self.selected.val() & !self.offset.val().any();
        self.entries.write_address.next =
            bit_cast_to(self.access.val().entry >> 2, Word::index_width(self._sets));
        self.entries.read_address.next = self.entries.write_address.next;
        self.entries.write_data.next = bit_cast_to(self.access.val().data, self._ports);
        if self._ports > 32 {
            if self.entries.write.next {
                self.held.d.next = bit_cast_to(0, self._ports);
            } else if self.access.val().write & self.selected.val() {
                self.held.d.next = (self.held.q.val()
                    & !(bit_cast_to(!bits::<32>(0), self._ports) << self.offset.val()))
                    | (self.entries.write_data.next << self.offset.val());
            }
            self.entries.write_data.next =
                self.entries.write_data.next | ((self.held.q.val() >> 32) << 32);
        }
        self.stores.next = self.entries.write.next;
        self.stores_ports.next = self.entries.write_data.next.any();
        if self.access.val().clear {
            self.entries.write.next = self.access.val().entry.index() < self._sets;
            self.entries.write_address.next =
                bit_cast_to(self.access.val().entry, Word::index_width(self._sets));
        }

        self.read_done.d.next = self.access.val().read
            & self.selected.val()
            & !self.lookup.val()
            & !self.read_done.q.val();
        self.entries.read.next = self.lookup.val() | self.read_done.d.next;
        if self.lookup.val() {
            self.entries.read_address.next =
                bit_cast_to(self.index.val(), Word::index_width(self._sets));
            self.beyond.d.next = self.index.val() >= self._sets;
        }
        self.ports.next = self.entries.read_data.val();
        if self.beyond.q.val() {
            self.ports.next = bit_cast_to(0, self._ports);
        }
        self.looked_up.d.next = self.lookup.val();
        self.entries.needed.next =
            self.read_done.q.val() | (self.looked_up.q.val() & !self.beyond.q.val());
        self.entries.in_use.next = self.entries.needed.next;
        self.reply.next = 0.into();
        if self.read_done.q.val() {
            self.reply.next =
                self.entries.read_data.val().get_bits::<33>(self.offset.val().index()) | DONE;
        }
    }
}
