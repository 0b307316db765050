use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::MAX_PORTS;
use flitforge_spec::packet::header;
use flitforge_spec::registers::WORDS_PER_SET;

use crate::common::Table;
use crate::management::{Access, Reply, number};

const WORD_BITS: usize = clog2(WORDS_PER_SET);

/// Each group's members. A group changes in one step, with the write to its first word.
#[derive(Default, LogicBlock, Simulate)]
pub struct GroupTable {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub lookup: Signal<In, Bit>,
    pub group: Signal<In, Bits<{ header::GROUP.width }>>,
    /// In the cycle after a lookup; none if the group is beyond the table.
    pub members: Signal<Out, Word>,
    entries: Table<Word>,
    held: Reg<Word>,
    beyond: Reg<Bit>,
    read_done: Reg<Bit>,
    selected: Signal<Local, Bit>,
    /// The place of the word that software accesses, in bits.
    offset: Signal<Local, Word>,
    _ports: usize,
    _groups: usize,
}

impl GroupTable {
    pub fn new(config: &Config) -> Self {
        Self {
            members: word(config.ports()),
            entries: Table::new(config.groups(), Word::zero(config.ports())),
            held: Reg::zeroed(config.ports()),
            _ports: config.ports(),
            _groups: config.groups(),
            ..Self::default()
        }
    }
}

/// Each group's members. Software's writes to the upper words are held until it writes the first.
#[exportable]
impl Logic for GroupTable {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, beyond, read_done);
        clock!(self, clock, entries);
        self.selected.next = self.access.val().register.index() == number::GROUP;
        self.offset.next =
            bit_cast_to(self.access.val().entry.get_bits::<WORD_BITS>(0), clog2(MAX_PORTS)) << 5;

        self.entries.write.next =
            self.access.val().write & self.selected.val() & !self.offset.val().any();
        self.entries.write_address.next =
            bit_cast_to(self.access.val().entry >> 2, Word::index_width(self._groups));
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
        if self.access.val().clear {
            self.entries.write.next = self.access.val().entry.index() < self._groups;
            self.entries.write_address.next =
                bit_cast_to(self.access.val().entry, Word::index_width(self._groups));
        }

        self.read_done.d.next = self.access.val().read & self.selected.val() & !self.lookup.val();
        self.entries.read.next = self.lookup.val() | self.read_done.d.next;
        if self.lookup.val() {
            self.entries.read_address.next =
                bit_cast_to(self.group.val(), Word::index_width(self._groups));
            self.beyond.d.next = self.group.val().index() >= self._groups;
        }
        self.members.next = self.entries.read_data.val();
        if self.beyond.q.val() {
            self.members.next = bit_cast_to(0, self._ports);
        }
        self.reply.next.done = self.read_done.q.val();
        self.reply.next.data =
            self.entries.read_data.val().get_bits::<32>(self.offset.val().index());
    }
}
