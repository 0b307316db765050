use flitforge_hdl::prelude::*;
use flitforge_spec::Config;

use super::records::Opening;
use crate::common::Lowest;
use crate::fields::Stamp;
use crate::management::{Access, Reply, number};
use crate::routing::{HASH_BITS, PortPicker};

/// A member whose link is being looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Visit {
    valid: Bit,
    /// False in the one visit of a group without members.
    has_member: Bit,
    last: Bit,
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
    /// High once for each request.
    pub done: Signal<Out, Bit>,
    pub stamp: Signal<Out, Stamp>,
    /// It has members, and each has a link. Otherwise `outputs` is zero.
    pub reachable: Signal<Out, Bit>,
    pub outputs: Signal<Out, Word>,

    active: Reg<Bit>,
    remaining: Reg<Word>,
    hash: Reg<Bits<HASH_BITS>>,
    walking_stamp: Reg<Stamp>,
    next_member: Lowest,
    picker: PortPicker,
    picking: Reg<Visit>,
    picking_stamp: Reg<Stamp>,
    picked: Reg<Visit>,
    picked_stamp: Reg<Stamp>,
    links: Reg<Word>,
    lacks_link: Reg<Bit>,
    visits: Signal<Local, Bit>,
    is_last: Signal<Local, Bit>,
    _ports: usize,
}

impl Walker {
    pub fn new(config: &Config) -> Self {
        let ports = config.ports();
        Self {
            opening: Opening::new(ports),
            outputs: word(ports),
            remaining: Reg::data(ports),
            hash: Reg::without_reset(Bits::default()),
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
        dff_setup!(self, clock, active, remaining, hash, walking_stamp, picking, picking_stamp);
        dff_setup!(self, clock, picked, picked_stamp, links, lacks_link);
        clock!(self, clock, picker);

        // The port answers reads of the port list from another copy, so only `MEMBER` is read here.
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
            self.hash.d.next = self.opening.hash.val();
            self.walking_stamp.d.next = self.opening.stamp.val();
        } else if self.visits.val() {
            self.remaining.d.next = self.remaining.q.val() & self.next_member.above.val();
        }
        self.picker.lookup.next = self.visits.val();
        self.picker.index.next = self.next_member.index.val();
        self.picker.hash.next = self.hash.q.val().into();
        self.picking.d.next.valid = self.visits.val();
        self.picking.d.next.has_member = self.remaining.q.val().any();
        self.picking.d.next.last = self.is_last.val();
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
        } else if self.picked.q.val().valid {
            self.links.d.next = self.outputs.val();
            self.lacks_link.d.next = !self.reachable.val();
        }
    }
}
