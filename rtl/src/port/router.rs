use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::{Class, header};
use flitforge_spec::registers::fields::{COUNT, FIRST, VALID};

use super::spray_hash::{HASH_BITS, SprayHash};
use crate::fields::{Flit, HeaderFields, TableFields};
use crate::management::{Access, ManagedTable, Reply, Seed, number};

/// A route may reach beyond the end of the longest list.
const PICK_BITS: usize = FIRST.width + 1;

/// Finds a header's output in two cycles, for a header in every cycle.
#[derive(Default, LogicBlock)]
pub struct Router {
    pub clock: Signal<In, ClockReset>,
    pub lookup: Signal<In, Bit>,
    pub header: Signal<In, Flit>,
    pub seed: Signal<In, Seed>,
    pub found: Signal<Out, Bit>,
    pub port: Signal<Out, Word>,
    pub tables: Signal<In, Access>,
    pub table_reply: Signal<Out, Reply>,
    spray: SprayHash,
    routes: ManagedTable<{ COUNT.offset + COUNT.width }>,
    port_list: ManagedTable<{ VALID.offset + VALID.width }>,
    picking: Reg<Bit>,
    hash: Reg<Word>,
    has_ports: Reg<Bit>,
    count: Signal<Local, Word>,
    _ports: usize,
}

impl Router {
    pub fn new(config: &Config, class: Class) -> Self {
        Self {
            port: word(Word::index_width(config.ports())),
            spray: SprayHash::new(class),
            routes: ManagedTable::new(number::ROUTE, config.endpoints(), header::DESTINATION.width),
            port_list: ManagedTable::new(number::PORT_LIST, config.port_list_entries(), PICK_BITS),
            hash: Reg::data(HASH_BITS),
            has_ports: Reg::without_reset(false),
            _ports: config.ports(),
            ..Self::default()
        }
    }
}

/// Looks up a header's route, and then the one of its ports that the hash picks.
#[exportable]
impl Logic for Router {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, picking, hash, has_ports);
        clock!(self, clock, routes, port_list);

        self.routes.lookup.next = self.lookup.val();
        self.routes.index.next = self.header.val().get_value_destination().into();
        self.spray.header.next = self.header.val();
        self.spray.seed.next = self.seed.val();
        self.picking.d.next = self.lookup.val();
        if self.lookup.val() {
            self.hash.d.next = self.spray.hash.val();
        }

        self.count.next = self.routes.entry.val().get_value_count().into();
        self.has_ports.d.next = self.count.val().any();
        self.port_list.lookup.next = self.picking.q.val();
        self.port_list.index.next =
            bit_cast_to(self.routes.entry.val().get_value_first(), PICK_BITS)
                + bit_cast_to((self.hash.q.val() * self.count.val()) >> HASH_BITS, PICK_BITS);

        self.found.next = self.has_ports.q.val()
            & self.port_list.entry.val().get_value_valid().any()
            & (self.port_list.entry.val().get_value_port().index() < self._ports);
        self.port.next = bit_cast_to(
            self.port_list.entry.val().get_value_port(),
            Word::index_width(self._ports),
        );

        self.routes.access.next = self.tables.val();
        self.port_list.access.next = self.tables.val();
        self.table_reply.next = self.port_list.reply.val();
        if self.routes.reply.val().done {
            self.table_reply.next = self.routes.reply.val();
        }
    }
}
