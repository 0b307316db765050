use super::records::{Addressing, Opening, OpeningOut};
use crate::common::Lowest;
use crate::prelude::*;
use crate::registers::ManagedTable;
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
    pub stores: Signal<Out, Bit>,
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
    remaining: DataReg<Word>,
    addressing: DataReg<Addressing>,
    walking_stamp: DataReg<Stamp>,
    next_member: Lowest,
    picker: PortPicker,
    partitions: Option<ManagedTable<Word>>,
    picking: Reg<Visit>,
    picking_stamp: DataReg<Stamp>,
    picked: Reg<Visit>,
    picked_stamp: DataReg<Stamp>,
    links: Reg<Word>,
    lacks_link: Reg<Bit>,
    met_suspect: Reg<Bit>,
}

impl Walker {
    pub fn new(config: &Config) -> Self {
        let (ports, tenants) = (config.ports(), config.tenants());
        let partitions = || ManagedTable::of_sets(config, number::PARTITION, tenants, TENANT_BITS);
        Self {
            partitions: config.has(Feature::Isolation).then(partitions),
            opening: OpeningOut::new(ports).into(),
            outputs: word(ports),
            suspects: word(ports),
            addressed: word(ports),
            remaining: DataReg::data(ports),
            next_member: Lowest::new(ports),
            picker: PortPicker::new(config, number::MEMBER, ports, Word::index_width(ports)),
            links: Reg::zeroed(ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Walker {
    fn update(&mut self) {
        share!(upset, health => picker, partitions);
        // The port answers reads of the other tables from its own copies, so only `MEMBER` is read here.
        let is_read = self.access.val().reads(number::MEMBER);
        share!(access = Access { read: is_read, ..self.access.val() } => picker, partitions);
        self.reply.next = self.picker.reply.val();

        let remaining = self.remaining.q.val();
        let addressing = self.addressing.q.val();
        self.next_member.bits.next = remaining;
        let last = remaining == self.next_member.one_hot.val();
        let visits = self.active.q.val() & !is_read;
        self.ready.next = !self.active.q.val() | (visits & last);
        self.active.d.next = self.opening.valid.val() | !self.ready.val();
        if self.opening.valid.val() {
            self.remaining.d.next = self.opening.members.val();
            self.addressing.d.next = self.opening.addressing.val();
            self.walking_stamp.d.next = self.opening.stamp.val();
        } else if visits {
            self.remaining.d.next &= self.next_member.above.val();
        }
        self.picker.lookup.next = visits;
        self.picker.index.next = self.next_member.index.val();
        self.picker.hash.next = addressing.hash.into();
        let is_suspect = (remaining & self.suspects.val()).any();
        self.addressed.next = self.next_member.one_hot.val().only_if(visits & !is_suspect);
        self.tenant.next = addressing.tenant.only_if(self.partitions.is_some());
        self.picking.d.next = Visit {
            valid: visits,
            has_member: remaining.any(),
            is_suspect,
            last,
            tenant: addressing.tenant,
        };
        self.picking_stamp.d.next = self.walking_stamp.q.val();
        self.picked.d.next = self.picking.q.val();
        self.picked_stamp.d.next = self.picking_stamp.q.val();

        let picked = self.picked.q.val();
        self.done.next = picked.valid & picked.last;
        self.stamp.next = self.picked_stamp.q.val();
        let reachable = !self.lacks_link.q.val() & picked.has_member & self.picker.found.val();
        let chosen =
            self.links.q.val().replace_bit(self.picker.port.val().index(), true).only_if(reachable);
        let has_suspect = self.met_suspect.q.val() | picked.is_suspect;
        if picked.valid {
            self.links.d.next = chosen.only_if(!picked.last);
            self.lacks_link.d.next = !picked.last & !reachable;
            self.met_suspect.d.next = !picked.last & has_suspect;
        }

        self.status.next = if !reachable {
            NO_ROUTE.into()
        } else if has_suspect {
            TIMEOUT.into()
        } else {
            OK.into()
        };
        self.stores.next = false;
        self.stores_ports.next = false;
        if let Some(partitions) = &mut self.partitions {
            connect!(partitions.stores => self.stores);
            connect!(partitions.stores_ports => self.stores_ports);
            partitions.look_up_if(self.picking.q.val().valid, self.picking.q.val().tenant.into());
            if (chosen & !partitions.entry.val()).any() {
                self.status.next = DENIED.into();
            }
        }
        self.outputs.next = chosen.only_if(self.status.val() == OK);
    }
}
