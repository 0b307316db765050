use flitforge_spec::registers::fields::{TENANT, VALID};

use super::ranges::Ranges;
use crate::common::Needs;
use crate::memory::TABLE_CYCLES;
use crate::prelude::*;
use crate::registers::ManagedTable;

type TenantTable = ManagedTable<Bits<{ VALID.offset + VALID.width }>>;

/// What is known of a header before its tenant's ports are.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Finding {
    is_open: Bit,
    has_tenant: Bit,
    tenant: Tenant,
    cause: CauseCode,
}

/// Judges a header by the protection tables, five cycles after its lookup. It takes one in every cycle.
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
    /// Two cycles later: the same header, and whether it is a group request's or an answer's.
    pub compared: Signal<In, Summary>,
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
    // For each of the last cycles:
    lookups: Reg<Bits<{ 2 * TABLE_CYCLES + 1 }>>,
    identities: Vec<DataReg<Identity>>,
    findings: Vec<DataReg<Finding>>,
    found_ports: DataReg<Word>,
    found_tenant: DataReg<Tenant>,
    found_sender_cause: DataReg<CauseCode>,
    found_target_cause: DataReg<CauseCode>,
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
            identities: many(TABLE_CYCLES, DataReg::default),
            findings: many(TABLE_CYCLES, DataReg::default),
            found_ports: DataReg::data(config.ports()),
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
        self.lookups.d.next = (self.lookups.q.val() << 1).replace_bit(0, self.lookup.val());
        if self.lookup.val() {
            self.identities[0].d.next = self.identity.val();
        }
        self.identities[1].d.next = self.identities[0].q.val();

        let identity = self.identities[1].q.val();
        let compared = self.compared.val();
        self.needs.kind.next = compared.kind();
        share!(frame = compared.address_frame(), needs = self.needs.rights.val() => ranges);
        let mut range_cause: CauseCode = cause::NONE.into();
        if let Some(ranges) = self.ranges.first_mut() {
            ranges.index.next = header.destination();
            range_cause = ranges.cause.val();
        }
        if let Some(ranges) = self.ranges.get_mut(1) {
            ranges.index.next = header.group();
            if self.concerns_group.val() {
                range_cause = ranges.cause.val();
            }
        }
        let sender = self.sources.entry.val();
        let comparing = self.lookups.q.val().get_bit(TABLE_CYCLES - 1);
        self.partitions.look_up_if(comparing, sender.tenant().into());
        let is_foreign = !self.concerns_group.val() & (self.destinations.entry.val() != sender);
        self.findings[0].d.next = Finding {
            is_open: identity.open,
            has_tenant: sender.valid().any(),
            tenant: sender.tenant(),
            cause: if is_foreign {
                cause::DESTINATION.into()
            } else {
                range_cause.only_if(!identity.is_trunk)
            },
        };
        self.findings[1].d.next = self.findings[0].q.val();

        // A tenant beyond the table has no ports.
        let found = self.findings[1].q.val();
        let ports = self.partitions.entry.val();
        let this_port =
            Word::new(1, self.partition.width()) << bit_cast_to(self.number.val(), PORT_BITS);
        let is_at_home = found.has_tenant & (ports & this_port).any();
        self.found_ports.d.next = ports;
        self.found_tenant.d.next = found.tenant;
        self.found_target_cause.d.next = found.cause;
        self.found_sender_cause.d.next = if !found.is_open {
            cause::CLOSED.into()
        } else if is_at_home {
            cause::NONE.into()
        } else {
            cause::SOURCE.into()
        };

        self.partition.next = self.found_ports.q.val();
        self.tenant.next = self.found_tenant.q.val();
        self.target_cause.next = self.found_target_cause.q.val();
        self.sender_cause.next = self.found_sender_cause.q.val();

        let lookups = self.lookups.q.val();
        for age in 0..TABLE_CYCLES {
            self.identities[age].matters_if(lookups.get_bit(age));
            self.findings[age].matters_if(lookups.get_bit(TABLE_CYCLES + age));
        }
        let has_found = lookups.get_bit(2 * TABLE_CYCLES);
        self.found_ports.matters_if(has_found);
        self.found_tenant.matters_if(has_found);
        self.found_sender_cause.matters_if(has_found);
        self.found_target_cause.matters_if(has_found);
    }
}
