use super::records::{Addressing, Opening, OpeningOut, Pick};
use crate::common::Lowest;
use crate::memory::TABLE_CYCLES;
use crate::prelude::*;
use crate::registers::ManagedTable;
use crate::routing::{HASH_BITS, PICKING_CYCLES, PortPicker};

/// A member whose link is being looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Visit {
    valid: Bit,
    /// False in the one visit of a group without members.
    has_member: Bit,
    /// It or a later one is.
    is_suspect: Bit,
    last: Bit,
    is_rationed: Bit,
    member: PortNumber,
    tenant: Tenant,
    stamp: Stamp,
}

// The stages after a visit's own cycle.
const ASKING_PARTITION: usize = CHECKING - TABLE_CYCLES;
const CHECKING: usize = PICKING_CYCLES;
const ENDING: usize = CHECKING + 1;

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
    /// For each member of a request that is rationed.
    pub has_pick: Signal<Out, Bit>,
    pub pick: Signal<Out, Pick>,
    /// High once for each request.
    pub done: Signal<Out, Bit>,
    pub is_rationed: Signal<Out, Bit>,
    pub stamp: Signal<Out, Stamp>,
    /// `ok` if it has members, each has a link in its partition, and none is suspect. Otherwise `outputs` is zero.
    pub status: Signal<Out, StatusCode>,
    pub outputs: Signal<Out, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    active: Reg<Bit>,
    remaining: DataReg<Word>,
    /// That has no more than one member.
    is_last: DataReg<Bit>,
    addressing: DataReg<Addressing>,
    walking_stamp: DataReg<Stamp>,
    next_member: Lowest,
    picker: PortPicker,
    partitions: Option<ManagedTable<Word>>,
    walks_rationed: DataReg<Bit>,
    hash: DataReg<Bits<HASH_BITS>>,
    visits: Vec<Reg<Visit>>,
    found: DataReg<Bit>,
    found_port: DataReg<Word>,
    /// Some of the request's members have been checked; and what was found of those.
    is_under_way: Reg<Bit>,
    links: DataReg<Word>,
    lacks_link: DataReg<Bit>,
    is_outside: DataReg<Bit>,
    met_suspect: DataReg<Bit>,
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
            visits: many(ENDING + 1, Reg::default),
            found_port: DataReg::data(Word::index_width(ports)),
            links: DataReg::data(ports),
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
        let last = self.is_last.q.val();
        let visits = self.active.q.val() & !is_read;
        self.ready.next = !self.active.q.val() | (visits & last);
        self.active.d.next = self.opening.valid.val() | !self.ready.val();
        if self.opening.valid.val() {
            let members = self.opening.members.val();
            self.remaining.d.next = members;
            self.is_last.d.next = !(members & (members - 1)).any();
            self.addressing.d.next = self.opening.addressing.val();
            self.walking_stamp.d.next = self.opening.stamp.val();
            self.walks_rationed.d.next = self.opening.is_rationed.val();
        } else if visits {
            let others = remaining & self.next_member.above.val();
            self.remaining.d.next = others;
            self.is_last.d.next = !(others & (others - 1)).any();
        }
        self.picker.lookup.next = visits;
        self.picker.index.next = self.next_member.index.val();
        self.hash.d.next = addressing.hash;
        self.picker.hash.next = self.hash.q.val().into();
        let is_suspect = (remaining & self.suspects.val()).any();
        self.addressed.next = self.next_member.one_hot.val().only_if(visits & !is_suspect);
        self.tenant.next = addressing.tenant.only_if(self.partitions.is_some());
        self.visits[0].d.next = Visit {
            valid: visits,
            has_member: remaining.any(),
            is_suspect,
            last,
            is_rationed: self.walks_rationed.q.val(),
            member: self.next_member.index.val().get_bits::<PORT_BITS>(0),
            tenant: addressing.tenant,
            stamp: self.walking_stamp.q.val(),
        }
        .only_if(visits);
        for stage in 1..=ENDING {
            self.visits[stage].d.next = self.visits[stage - 1].q.val();
        }
        self.found.d.next = self.picker.found.val();
        self.found_port.d.next = self.picker.port.val();

        let checked = self.visits[CHECKING].q.val();
        let link = Word::new(1, self.links.width()) << self.found_port.q.val();
        let mut is_outside = false;
        self.stores.next = false;
        self.stores_ports.next = false;
        if let Some(partitions) = &mut self.partitions {
            connect!(partitions.stores => self.stores);
            connect!(partitions.stores_ports => self.stores_ports);
            let asking = self.visits[ASKING_PARTITION].q.val();
            partitions.look_up_if(asking.valid, asking.tenant.into());
            is_outside = !(link & partitions.entry.val()).any();
        }
        if checked.valid {
            let goes_on = self.is_under_way.q.val();
            self.is_under_way.d.next = !checked.last;
            self.links.d.next = self.links.q.val().only_if(goes_on) | link;
            self.lacks_link.d.next =
                (self.lacks_link.q.val() & goes_on) | !checked.has_member | !self.found.q.val();
            self.is_outside.d.next = (self.is_outside.q.val() & goes_on) | is_outside;
            self.met_suspect.d.next = (self.met_suspect.q.val() & goes_on) | checked.is_suspect;
        }
        self.has_pick.next = checked.valid & checked.is_rationed;
        self.pick.next =
            Pick { member: checked.member, port: self.found_port.q.val().get_bits::<PORT_BITS>(0) };

        let ending = self.visits[ENDING].q.val();
        self.done.next = ending.valid & ending.last;
        self.is_rationed.next = ending.is_rationed;
        self.stamp.next = ending.stamp;
        self.status.next = if self.lacks_link.q.val() {
            NO_ROUTE.into()
        } else if self.is_outside.q.val() {
            DENIED.into()
        } else if self.met_suspect.q.val() {
            TIMEOUT.into()
        } else {
            OK.into()
        };
        self.outputs.next = self.links.q.val().only_if(self.status.val() == OK);

        self.remaining.matters_if(self.active.q.val());
        self.is_last.matters_if(self.active.q.val());
        self.addressing.matters_if(self.active.q.val());
        self.walking_stamp.matters_if(self.active.q.val());
        self.walks_rationed.matters_if(self.active.q.val());
        self.hash.matters_if(self.visits[0].q.val().valid);
        self.found.matters_if(checked.valid);
        self.found_port.matters_if(checked.valid);
        let has_findings = self.is_under_way.q.val() | ending.valid;
        self.links.matters_if(has_findings);
        self.lacks_link.matters_if(has_findings);
        self.is_outside.matters_if(has_findings);
        self.met_suspect.matters_if(has_findings);
    }
}
