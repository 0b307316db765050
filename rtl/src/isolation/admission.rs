use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, header};
use flitforge_spec::registers::fields::{TENANT, VALID};

use super::Needs;
use super::ranges::Ranges;
use crate::fields::{
    CauseCode, HeaderFields, Identity, InnerFields, PORT_BITS, PortNumber, Summary, TableFields,
    Tenant, cause,
};
use crate::management::{Access, ManagedTable, PortSetTable, Reply, number};

type TenantTable = ManagedTable<{ VALID.offset + VALID.width }>;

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
    partitions: PortSetTable,
    /// For requests: of destinations, and then of groups if the chip has them.
    ranges: Vec<Ranges>,
    needs: Needs,
    comparing: Reg<Bit>,
    compared: Reg<Summary>,
    compared_identity: Reg<Identity>,
    compared_for_group: Reg<Bit>,
    is_open: Reg<Bit>,
    has_tenant: Reg<Bit>,
    found_tenant: Reg<Tenant>,
    found_cause: Reg<CauseCode>,
    range_cause: Signal<Local, CauseCode>,
    _ports: usize,
    _ranges: usize,
}

impl Admission {
    pub fn new(config: &Config, class: Class) -> Self {
        let tenants =
            || ManagedTable::new(config, number::TENANT, config.endpoints(), header::SOURCE.width);
        let mut ranges = Vec::new();
        if class == Class::Request {
            ranges.push(Ranges::new(
                config,
                number::RANGE_BASE,
                number::RANGE_LIMIT,
                config.endpoints(),
            ));
            if config.has(Feature::Groups) {
                ranges.push(Ranges::new(
                    config,
                    number::GROUP_BASE,
                    number::GROUP_LIMIT,
                    config.groups(),
                ));
            }
        }
        Self {
            partition: word(config.ports()),
            sources: tenants(),
            destinations: tenants(),
            partitions: PortSetTable::new(
                config,
                number::PARTITION,
                config.tenants(),
                TENANT.width,
            ),
            _ports: config.ports(),
            _ranges: ranges.len(),
            ranges,
            compared: Reg::without_reset(Summary::default()),
            compared_identity: Reg::without_reset(Identity::default()),
            compared_for_group: Reg::without_reset(false),
            is_open: Reg::without_reset(false),
            has_tenant: Reg::without_reset(false),
            found_tenant: Reg::without_reset(Tenant::default()),
            found_cause: Reg::without_reset(CauseCode::default()),
            ..Self::default()
        }
    }
}

/// Looks up the tenants of a header's two ends and its range, and then its tenant's ports.
#[exportable("{}", if self._ranges > 0 { "requests" } else { "responses" })]
impl Logic for Admission {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, comparing, compared, compared_identity, compared_for_group);
        dff_setup!(self, clock, is_open, has_tenant, found_tenant, found_cause);
        clock!(self, clock, sources, destinations, partitions);
        self.sources.upset.next = self.upset.val();
        self.destinations.upset.next = self.upset.val();
        self.partitions.upset.next = self.upset.val();
        self.health.next = self.sources.health.val()
            | self.destinations.health.val()
            | self.partitions.health.val();
        self.sources.access.next = self.access.val();
        self.destinations.access.next = self.access.val();
        self.destinations.access.next.read = false;
        self.partitions.access.next = self.access.val();
        self.reply.next = self.sources.reply.val() | self.partitions.reply.val();

        self.sources.lookup.next = self.lookup.val();
        self.sources.index.next = self.header.val().get_value_source().into();
        self.destinations.lookup.next = self.lookup.val();
        self.destinations.index.next = self.header.val().get_value_destination().into();
        self.comparing.d.next = self.lookup.val();
        if self.lookup.val() {
            self.compared.d.next = self.header.val();
            self.compared_identity.d.next = self.identity.val();
            self.compared_for_group.d.next = self.concerns_group.val();
        }

        self.needs.kind.next = self.compared.q.val().get_value_kind();
        for r in 0..self._ranges {
            self.ranges[r].clock.next = self.clock.val();
            self.ranges[r].access.next = self.access.val();
            self.ranges[r].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.ranges[r].health.val();
            self.reply.next = self.reply.val() | self.ranges[r].reply.val();
            self.ranges[r].lookup.next = self.lookup.val();
            self.ranges[r].frame.next = self.compared.q.val().get_value_address_frame();
            self.ranges[r].needs.next = self.needs.rights.val();
        }
        self.range_cause.next = cause::NONE.into();
        if self._ranges > 0 {
            self.ranges[0].index.next = self.header.val().get_value_destination();
            self.range_cause.next = self.ranges[0].cause.val();
        }
        if self._ranges > 1 {
            self.ranges[1].index.next = self.header.val().get_value_group();
            if self.compared_for_group.q.val() {
                self.range_cause.next = self.ranges[1].cause.val();
            }
        }

        self.partitions.lookup.next = self.comparing.q.val();
        self.partitions.index.next = self.sources.entry.val().get_value_tenant().into();
        if self.comparing.q.val() {
            self.is_open.d.next = self.compared_identity.q.val().open;
            self.has_tenant.d.next = self.sources.entry.val().get_value_valid().any();
            self.found_tenant.d.next = self.sources.entry.val().get_value_tenant();
            if !self.compared_for_group.q.val()
                & (self.destinations.entry.val() != self.sources.entry.val())
            {
                self.found_cause.d.next = cause::DESTINATION.into();
            } else if self.compared_identity.q.val().is_trunk {
                self.found_cause.d.next = cause::NONE.into();
            } else {
                self.found_cause.d.next = self.range_cause.val();
            }
        }

        // A tenant beyond the table has no ports.
        self.partition.next = self.partitions.ports.val();
        self.tenant.next = self.found_tenant.q.val();
        self.target_cause.next = self.found_cause.q.val();
        if !self.is_open.q.val() {
            self.sender_cause.next = cause::CLOSED.into();
        } else if self.has_tenant.q.val()
            & (self.partition.val()
                & (bit_cast_to(1, self._ports) << bit_cast_to(self.number.val(), PORT_BITS)))
            .any()
        {
            self.sender_cause.next = cause::NONE.into();
        } else {
            self.sender_cause.next = cause::SOURCE.into();
        }
    }
}
