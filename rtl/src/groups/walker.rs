use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use super::records::{Addressing, Opening};
use crate::common::Lowest;
use crate::fields::{DENIED, NO_ROUTE, OK, Stamp, StatusCode, TENANT_BITS, TIMEOUT, Tenant};
use crate::management::{Access, PortSetTable, Reply, number};
use crate::routing::PortPicker;

/// A member whose link is being looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Visit {
    valid: Bit,
    /// False in the one visit of a group without members.
    has_member: Bit,
    /// It or a later one is.
    is_suspect: Bit,
    last: Bit,
    tenant: Tenant,
}

/// Picks a link for each member of a request, at one member a cycle with no gap between requests.
/// That is as fast as their answers can come back.
#[derive(Default, LogicBlock, Simulate)]
pub struct Walker {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub ready: Signal<Out, Bit>,
    pub opening: Opening,
    /// Of the request whose members are being visited.
    pub tenant: Signal<Out, Tenant>,
    pub suspects: Signal<In, Word>,
    /// The member that is being visited, unless the request is sure to be refused.
    pub addressed: Signal<Out, Word>,
    /// The access stores a partition, and that has ports.
    pub stores_partition: Signal<Out, Bit>,
    pub stores_ports: Signal<Out, Bit>,
    /// High once for each request.
    pub done: Signal<Out, Bit>,
    pub stamp: Signal<Out, Stamp>,
    /// `ok` if it has members, each has a link in its partition, and none is suspect. Otherwise `outputs` is zero.
    pub status: Signal<Out, StatusCode>,
    pub outputs: Signal<Out, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    active: Reg<Bit>,
    remaining: Reg<Word>,
    addressing: Reg<Addressing>,
    walking_stamp: Reg<Stamp>,
    next_member: Lowest,
    picker: PortPicker,
    /// One, in a chip with isolation.
    partitions: Vec<PortSetTable>,
    picking: Reg<Visit>,
    picking_stamp: Reg<Stamp>,
    picked: Reg<Visit>,
    picked_stamp: Reg<Stamp>,
    links: Reg<Word>,
    lacks_link: Reg<Bit>,
    met_suspect: Reg<Bit>,
    visits: Signal<Local, Bit>,
    is_last: Signal<Local, Bit>,
    reachable: Signal<Local, Bit>,
    _ports: usize,
    _isolates: bool,
}

impl Walker {
    pub fn new(config: &Config) -> Self {
        let ports = config.ports();
        let isolates = config.has(Feature::Isolation);
        Self {
            partitions: many(isolates.into(), || {
                PortSetTable::new(config, number::PARTITION, config.tenants(), TENANT_BITS)
            }),
            _isolates: isolates,
            opening: Opening::new(ports),
            outputs: word(ports),
            suspects: word(ports),
            addressed: word(ports),
            remaining: Reg::data(ports),
            addressing: Reg::without_reset(Addressing::default()),
            walking_stamp: Reg::without_reset(Stamp::default()),
            next_member: Lowest::new(ports),
            picker: PortPicker::new(config, number::MEMBER, ports, Word::index_width(ports)),
            picking_stamp: Reg::without_reset(Stamp::default()),
            picked_stamp: Reg::without_reset(Stamp::default()),
            links: Reg::zeroed(ports),
            _ports: ports,
            ..Self::default()
        }
    }
}

/// Turns a request's members into the outputs for its copies, one member a cycle.
#[exportable]
impl Logic for Walker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, active, remaining, addressing, walking_stamp, picking);
        dff_setup!(
            self,
            clock,
            picking_stamp,
            picked,
            picked_stamp,
            links,
            lacks_link,
            met_suspect
        );
        clock!(self, clock, picker);
        self.picker.upset.next = self.upset.val();
        self.health.next = self.picker.health.val();

        // The port answers reads of the other tables from its own copies, so only `MEMBER` is read here.
        self.picker.access.next = self.access.val();
        self.picker.access.next.read =
            self.access.val().read & (self.access.val().register.index() == number::MEMBER);
        self.reply.next = self.picker.reply.val();

        self.next_member.bits.next = self.remaining.q.val();
        self.is_last.next = self.remaining.q.val() == self.next_member.one_hot.val();
        self.visits.next = self.active.q.val()
            & !(self.access.val().read & (self.access.val().register.index() == number::MEMBER));
        self.ready.next = !self.active.q.val() | (self.visits.val() & self.is_last.val());
        self.active.d.next = self.opening.valid.val() | !self.ready.val();
        if self.opening.valid.val() {
            self.remaining.d.next = self.opening.members.val();
            self.addressing.d.next = self.opening.addressing.val();
            self.walking_stamp.d.next = self.opening.stamp.val();
        } else if self.visits.val() {
            self.remaining.d.next = self.remaining.q.val() & self.next_member.above.val();
        }
        self.picker.lookup.next = self.visits.val();
        self.picker.index.next = self.next_member.index.val();
        self.picker.hash.next = self.addressing.q.val().hash.into();
        self.picking.d.next.valid = self.visits.val();
        self.picking.d.next.has_member = self.remaining.q.val().any();
        self.picking.d.next.is_suspect = (self.remaining.q.val() & self.suspects.val()).any();
        self.addressed.next = bit_cast_to(0, self._ports);
        if self.visits.val() & !(self.remaining.q.val() & self.suspects.val()).any() {
            self.addressed.next = self.next_member.one_hot.val();
        }
        self.picking.d.next.last = self.is_last.val();
        self.picking.d.next.tenant = self.addressing.q.val().tenant;
        self.picking_stamp.d.next = self.walking_stamp.q.val();

        self.picked.d.next = self.picking.q.val();
        self.picked_stamp.d.next = self.picking_stamp.q.val();

        self.done.next = self.picked.q.val().valid & self.picked.q.val().last;
        self.stamp.next = self.picked_stamp.q.val();
        self.reachable.next =
            !self.lacks_link.q.val() & self.picked.q.val().has_member & self.picker.found.val();
        self.outputs.next = bit_cast_to(0, self._ports);
        if self.reachable.val() {
            self.outputs.next =
                self.links.q.val().replace_bit(self.picker.port.val().index(), true);
        }
        if self.done.val() {
            self.links.d.next = bit_cast_to(0, self._ports);
            self.lacks_link.d.next = false;
            self.met_suspect.d.next = false;
        } else if self.picked.q.val().valid {
            self.links.d.next = self.outputs.val();
            self.lacks_link.d.next = !self.reachable.val();
            self.met_suspect.d.next = self.met_suspect.q.val() | self.picked.q.val().is_suspect;
        }

        self.status.next = OK.into();
        if !self.reachable.val() {
            self.status.next = NO_ROUTE.into();
        } else if self.met_suspect.q.val() | self.picked.q.val().is_suspect {
            self.status.next = TIMEOUT.into();
        }
        self.tenant.next = 0.into();
        self.stores_partition.next = false;
        self.stores_ports.next = false;
        if self._isolates {
            self.tenant.next = self.addressing.q.val().tenant;
            self.partitions[0].clock.next = self.clock.val();
            self.partitions[0].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.partitions[0].health.val();
            self.partitions[0].access.next = self.picker.access.next;
            self.stores_partition.next = self.partitions[0].stores.val();
            self.stores_ports.next = self.partitions[0].stores_ports.val();
            self.partitions[0].lookup.next = self.picking.q.val().valid;
            self.partitions[0].index.next = self.picking.q.val().tenant.into();
            if (self.outputs.val() & !self.partitions[0].ports.val()).any() {
                self.status.next = DENIED.into();
            }
        }
        if self.status.val() != OK {
            self.outputs.next = bit_cast_to(0, self._ports);
        }
    }
}
