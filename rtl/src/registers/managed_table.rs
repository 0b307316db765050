use flitforge_spec::registers::ALL;

use super::access::WORD_BITS;
use crate::memory::{TABLE_CYCLES, Table};
use crate::prelude::*;

/// A table that software fills and packets look up, one entry in every cycle.
///
/// Software shares the read port: its read is served in a cycle without a lookup. A set of ports has
/// several words, and changes in one step, with the write to its first.
#[derive(Default, LogicBlock, Simulate)]
pub struct ManagedTable<T: Value + From<Word>> {
    pub clock: Signal<In, ClockReset>,
    /// Its `read` and `write` count only if they are for this table's register.
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub lookup: Signal<In, Bit>,
    pub index: Signal<In, Word>,
    /// Two cycles after a lookup: the entry, or zero if the index is beyond the table.
    pub entry: Signal<Out, T>,
    /// That entry could not be corrected, and is zero.
    pub failed: Signal<Out, Bit>,
    /// Of sets: software changes one, and that gets any port.
    pub stores: Option<Signal<Out, Bit>>,
    pub stores_ports: Option<Signal<Out, Bit>>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    entries: Table,
    /// The upper words of a set, until its first is written.
    held: Option<Reg<Word>>,
    /// For each of the last cycles: a lookup was within the table; and software's read was served.
    found: Reg<Bits<TABLE_CYCLES>>,
    served: Reg<Bits<TABLE_CYCLES>>,
    _register: usize,
    _fields: Word,
    _depth: usize,
}

impl<T: Value + From<Word>> ManagedTable<T> {
    /// `register` is one of [`number`](super::number).
    pub fn new(config: &Config, register: usize, depth: usize, index_width: usize) -> Self {
        let fields = Word::new(ALL[register].mask().into(), T::BITS);
        Self::with_fields(config, register, depth, index_width, fields)
    }

    fn with_fields(
        config: &Config,
        register: usize,
        depth: usize,
        index_width: usize,
        fields: Word,
    ) -> Self {
        Self {
            index: word(index_width),
            entry: signal_like(fields.into()),
            entries: Table::new(depth, fields.width(), Protection::of(config, Memory::Tables)),
            _register: register,
            _fields: fields,
            _depth: depth,
            ..Self::default()
        }
    }
}

impl ManagedTable<Word> {
    /// A table whose entries have a bit for each port.
    pub fn of_sets(config: &Config, register: usize, depth: usize, index_width: usize) -> Self {
        let ports = config.ports();
        Self {
            stores: Some(Signal::default()),
            stores_ports: Some(Signal::default()),
            held: (ports > 32).then(|| Reg::zeroed(ports)),
            ..Self::with_fields(config, register, depth, index_width, Word::ones(ports))
        }
    }
}

#[exportable]
impl<T: Value + From<Word>> ManagedTable<T> {
    pub fn look_up_if(&mut self, condition: Bit, index: Word) {
        self.lookup.next = condition;
        self.index.next = index;
    }
}

/// Lookups have priority over software's reads.
#[exportable("{}", ALL[self._register].name.to_lowercase())]
impl<T: Value + From<Word>> Logic for ManagedTable<T> {
    fn update(&mut self) {
        share!(upset, health, failed => entries);
        let (width, address_width) = (self.entry.width(), self.entries.write_address.width());
        let access = self.access.val();
        let mut address = bit_cast_to(access.entry, address_width);
        let offset = access.offset_in_set().only_if(self.stores.is_some());
        let mut writes = access.writes(self._register);
        let mut data = bit_cast_to(access.data, width) & self._fields;
        self.entries.write_address.next = address;
        if let (Some(stores), Some(stores_ports)) = (&mut self.stores, &mut self.stores_ports) {
            address = bit_cast_to(access.entry >> WORD_BITS as u64, address_width);
            stores.next = writes & !offset.any();
            if let Some(held) = &mut self.held {
                if stores.val() {
                    held.d.next = Word::zero(width);
                } else if writes {
                    let others = !(Word::new(u32::MAX.into(), width) << offset);
                    held.d.next = (held.q.val() & others) | (data << offset);
                }
                data |= (held.q.val() >> 32) << 32;
            }
            stores_ports.next = data.any();
            writes = stores.val() & !access.clear;
            if !access.clear {
                self.entries.write_address.next = address;
            }
        }
        // Where the addresses wrap, an entry is just cleared again.
        let exists = self._depth == 1 << address_width || access.entry.index() < self._depth;
        self.entries.write.next = writes | (access.clear & exists);
        self.entries.write_data.next = data;

        let lookup = self.lookup.val();
        let serves = access.reads(self._register) & !lookup & !self.served.q.val().any();
        self.entries.read.next = lookup | serves;
        self.entries.read_address.next =
            if lookup { bit_cast_to(self.index.val(), address_width) } else { address };
        let finds = lookup & (self.index.val() < self._depth);
        self.found.d.next = (self.found.q.val() << 1).replace_bit(0, finds);
        self.served.d.next = (self.served.q.val() << 1).replace_bit(0, serves);

        let found = self.found.q.val().get_bit(TABLE_CYCLES - 1);
        let read_done = self.served.q.val().get_bit(TABLE_CYCLES - 1);
        let stored = self.entries.read_data.val();
        self.entry.next = stored.only_if(found).into();
        self.entries.in_use.next = found | read_done;
        self.reply.next = (stored.get_bits::<33>(offset.index()) | DONE).only_if(read_done);
    }
}
