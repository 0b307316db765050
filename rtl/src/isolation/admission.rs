use flitforge_spec::registers::fields::{TENANT, VALID};

use super::ranges::Ranges;
use crate::common::Needs;
use crate::prelude::*;
use crate::registers::ManagedTable;

type TenantTable = ManagedTable<Bits<{ VALID.offset + VALID.width }>>;

/// Judges a header by the protection tables, two cycles after its lookup. It takes one in every cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Admission {
    pub clock: Signal<In, ClockReset>,
    pub number: Signal<In, PortNumber>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub lookup: Signal<In, Bit>,
    pub header: Signal<In, Summary>,
    /// The port's identity when the header came in.
    pub identity: Signal<In, Identity>,
    /// The header is a group request's, or an answer's.
    pub concerns_group: Signal<In, Bit>,

    /// Why its sender may not use this port, if so. The other outputs then mean nothing.
    pub sender_cause: Signal<Out, CauseCode>,
    /// Why it may not make this access, if so.
    pub target_cause: Signal<Out, CauseCode>,
    pub tenant: Signal<Out, Tenant>,
    pub partition: Signal<Out, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    sources: TenantTable,
    destinations: TenantTable,
    partitions: ManagedTable<Word>,
    /// For requests: of destinations, and then of groups if the chip has them.
    ranges: Vec<Ranges>,
    needs: Needs,
    comparing: Reg<Bit>,
    compared: DataReg<Summary>,
    compared_identity: DataReg<Identity>,
    compared_for_group: DataReg<Bit>,
    is_open: DataReg<Bit>,
    has_tenant: DataReg<Bit>,
    found_tenant: DataReg<Tenant>,
    found_cause: DataReg<CauseCode>,
}

impl Admission {
    pub fn new(config: &Config, class: Class) -> Self {
        let (endpoints, groups) = (config.endpoints(), config.groups());
        let tenants = || ManagedTable::new(config, number::TENANT, endpoints, header::SOURCE.width);
        let mut ranges = Vec::new();
        if class == Class::Request {
            ranges.push(Ranges::new(config, number::RANGE_BASE, number::RANGE_LIMIT, endpoints));
        }
        if class == Class::Request && config.has(Feature::Groups) {
            ranges.push(Ranges::new(config, number::GROUP_BASE, number::GROUP_LIMIT, groups));
        }
        Self {
            partition: word(config.ports()),
            sources: tenants(),
            destinations: tenants(),
            partitions: ManagedTable::of_sets(
                config,
                number::PARTITION,
                config.tenants(),
                TENANT.width,
            ),
            ranges,
            ..Self::default()
        }
    }
}

/// Looks up the tenants of a header's two ends and its range, and then its tenant's ports.
#[exportable("{}", if self.ranges.is_empty() { "responses" } else { "requests" })]
impl Logic for Admission {
    fn update(&mut self) {
        share!(upset, health => sources, destinations, partitions, ranges);
        share!(access, reply => sources, partitions, ranges);
        self.destinations.access.next = Access { read: false, ..self.access.val() };

        let header = self.header.val();
        share!(lookup => sources, destinations, ranges);
        self.sources.index.next = header.source().into();
        self.destinations.index.next = header.destination().into();
        self.comparing.d.next = self.lookup.val();
        if self.lookup.val() {
            self.compared.d.next = header;
            self.compared_identity.d.next = self.identity.val();
            self.compared_for_group.d.next = self.concerns_group.val();
        }

        self.needs.kind.next = self.compared.q.val().kind();
        share!(frame = self.compared.q.val().address_frame(), needs = self.needs.rights.val() => ranges);
        let mut range_cause: CauseCode = cause::NONE.into();
        if let Some(ranges) = self.ranges.first_mut() {
            ranges.index.next = header.destination();
            range_cause = ranges.cause.val();
        }
        if let Some(ranges) = self.ranges.get_mut(1) {
            ranges.index.next = header.group();
            if self.compared_for_group.q.val() {
                range_cause = ranges.cause.val();
            }
        }
        let sender = self.sources.entry.val();
        self.partitions.look_up_if(self.comparing.q.val(), sender.tenant().into());
        if self.comparing.q.val() {
            let identity = self.compared_identity.q.val();
            let is_foreign =
                !self.compared_for_group.q.val() & (self.destinations.entry.val() != sender);
            self.is_open.d.next = identity.open;
            self.has_tenant.d.next = sender.valid().any();
            self.found_tenant.d.next = sender.tenant();
            self.found_cause.d.next = if is_foreign {
                cause::DESTINATION.into()
            } else {
                range_cause.only_if(!identity.is_trunk)
            };
        }

        // A tenant beyond the table has no ports.
        self.partition.next = self.partitions.entry.val();
        self.tenant.next = self.found_tenant.q.val();
        self.target_cause.next = self.found_cause.q.val();
        let this_port =
            Word::new(1, self.partition.width()) << bit_cast_to(self.number.val(), PORT_BITS);
        let is_at_home = self.has_tenant.q.val() & (self.partition.val() & this_port).any();
        self.sender_cause.next = if !self.is_open.q.val() {
            cause::CLOSED.into()
        } else if is_at_home {
            cause::NONE.into()
        } else {
            cause::SOURCE.into()
        };
    }
}
