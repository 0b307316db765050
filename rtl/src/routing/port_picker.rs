use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::registers::ALL;
use flitforge_spec::registers::fields::{COUNT, FIRST, VALID};

use super::spray_hash::HASH_BITS;
use crate::common::Interpolator;
use crate::fields::TableFields;
use crate::management::{Access, ManagedTable, Reply, number};

/// A set may reach beyond the end of the longest list.
const PICK_BITS: usize = FIRST.width + 1;

/// Looks up a set of ports, and gives the one that a hash picks two cycles later. It takes a lookup
/// in every cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct PortPicker {
    pub clock: Signal<In, ClockReset>,
    pub lookup: Signal<In, Bit>,
    pub index: Signal<In, Word>,
    pub hash: Signal<In, Word>,
    pub found: Signal<Out, Bit>,
    pub port: Signal<Out, Word>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    sets: ManagedTable<{ COUNT.offset + COUNT.width }>,
    port_list: ManagedTable<{ VALID.offset + VALID.width }>,
    picking: Reg<Bit>,
    picking_hash: Reg<Word>,
    has_ports: Reg<Bit>,
    count: Signal<Local, Word>,
    place: Interpolator,
    _ports: usize,
    _register: usize,
}

impl PortPicker {
    /// The sets are the table `register`, one of [`number`].
    pub fn new(config: &Config, register: usize, sets: usize, index_width: usize) -> Self {
        Self {
            index: word(index_width),
            hash: word(HASH_BITS),
            port: word(Word::index_width(config.ports())),
            sets: ManagedTable::new(config, register, sets, index_width),
            port_list: ManagedTable::new(
                config,
                number::PORT_LIST,
                config.port_list_entries(),
                PICK_BITS,
            ),
            picking_hash: Reg::data(HASH_BITS),
            has_ports: Reg::without_reset(false),
            place: Interpolator::new(PICK_BITS, COUNT.width, HASH_BITS),
            _ports: config.ports(),
            _register: register,
            ..Self::default()
        }
    }
}

/// Looks up a set of ports, and then the one of them that a hash picks.
#[exportable("{}", ALL[self._register].name.to_lowercase())]
impl Logic for PortPicker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, picking, picking_hash, has_ports);
        clock!(self, clock, sets, port_list);
        self.sets.upset.next = self.upset.val();
        self.port_list.upset.next = self.upset.val();
        self.health.next = self.sets.health.val() | self.port_list.health.val();

        self.sets.lookup.next = self.lookup.val();
        self.sets.index.next = self.index.val();
        self.picking.d.next = self.lookup.val();
        if self.lookup.val() {
            self.picking_hash.d.next = self.hash.val();
        }

        self.count.next = self.sets.entry.val().get_value_count().into();
        self.has_ports.d.next = self.count.val().any();
        self.port_list.lookup.next = self.picking.q.val();
        self.place.start.next = bit_cast_to(self.sets.entry.val().get_value_first(), PICK_BITS);
        self.place.span.next = self.count.val();
        self.place.fraction.next = self.picking_hash.q.val();
        self.port_list.index.next = self.place.point.val();

        self.found.next = self.has_ports.q.val()
            & self.port_list.entry.val().get_value_valid().any()
            & (self.port_list.entry.val().get_value_port().index() < self._ports);
        self.port.next = bit_cast_to(
            self.port_list.entry.val().get_value_port(),
            Word::index_width(self._ports),
        );

        self.sets.access.next = self.access.val();
        self.port_list.access.next = self.access.val();
        self.reply.next = self.sets.reply.val() | self.port_list.reply.val();
    }
}
