use flitforge_spec::registers::ALL;
use flitforge_spec::registers::fields::{COUNT, FIRST, VALID};

use super::spray_hash::HASH_BITS;
use crate::common::Interpolator;
use crate::memory::TABLE_CYCLES;
use crate::prelude::*;
use crate::registers::ManagedTable;

/// A set may reach beyond the end of the longest list.
const PICK_BITS: usize = FIRST.width + 1;
/// Two tables, and the multiplication between them.
pub const PICKING_CYCLES: usize = 2 * TABLE_CYCLES + 1;

/// Looks up a set of ports, and gives the one that a hash picks [`PICKING_CYCLES`] later. It takes a lookup
/// in every cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct PortPicker {
    pub clock: Signal<In, ClockReset>,
    pub lookup: Signal<In, Bit>,
    pub index: Signal<In, Word>,
    /// In the cycle after the lookup.
    pub hash: Signal<In, Word>,
    pub found: Signal<Out, Bit>,
    pub port: Signal<Out, Word>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    sets: ManagedTable<Bits<{ COUNT.offset + COUNT.width }>>,
    port_list: ManagedTable<Bits<{ VALID.offset + VALID.width }>>,
    /// For each of the last cycles: it had a lookup; and its set had ports.
    picking: Reg<Bits<{ TABLE_CYCLES + 1 }>>,
    has_ports: Reg<Bits<{ TABLE_CYCLES + 1 }>>,
    picking_hash: DataReg<Word>,
    place: Interpolator,
    _ports: usize,
    _register: usize,
}

impl PortPicker {
    /// The sets are the table `register`, one of [`number`].
    pub fn new(config: &Config, register: usize, sets: usize, index_width: usize) -> Self {
        let listed = config.port_list_entries();
        Self {
            index: word(index_width),
            hash: word(HASH_BITS),
            port: word(Word::index_width(config.ports())),
            sets: ManagedTable::new(config, register, sets, index_width),
            port_list: ManagedTable::new(config, number::PORT_LIST, listed, PICK_BITS),
            picking_hash: DataReg::data(HASH_BITS),
            place: Interpolator::new(PICK_BITS, COUNT.width, HASH_BITS),
            _ports: config.ports(),
            _register: register,
            ..Self::default()
        }
    }
}

#[exportable("{}", ALL[self._register].name.to_lowercase())]
impl Logic for PortPicker {
    fn update(&mut self) {
        share!(access, reply, upset, health => sets, port_list);
        share!(lookup, index => sets);
        let picking = self.picking.q.val();
        self.picking.d.next = (picking << 1).replace_bit(0, self.lookup.val());
        if picking.get_bit(0) {
            self.picking_hash.d.next = self.hash.val();
        }

        let set = self.sets.entry.val();
        self.has_ports.d.next = (self.has_ports.q.val() << 1).replace_bit(0, set.count().any());
        self.place.in_use.next = picking.get_bit(TABLE_CYCLES);
        self.place.start.next = bit_cast_to(set.first(), PICK_BITS);
        self.place.span.next = set.count().into();
        self.place.fraction.next = self.picking_hash.q.val();
        self.port_list.look_up_if(picking.get_bit(TABLE_CYCLES), self.place.point.val());

        let listed = self.port_list.entry.val();
        self.found.next = self.has_ports.q.val().get_bit(TABLE_CYCLES)
            & listed.valid().any()
            & (listed.port().index() < self._ports);
        self.port.next = bit_cast_to(listed.port(), self.port.width());

        self.picking_hash.matters_if(picking.get_bit(1));
    }
}
