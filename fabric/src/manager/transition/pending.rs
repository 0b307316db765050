//! What one switch is told in each phase of a change.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use flitforge_models::Neighbour;
use flitforge_models::bits::{bits, set_of};
use flitforge_spec::config::Feature;
use flitforge_spec::pages::FRAME_BYTES;
use flitforge_spec::registers::{self as r, Cause, Register, Window, fields};

use super::moves::{InPlane, Moves};
use crate::manager::Tables;
use crate::manager::state::Manager;
use crate::{Device, Program};

/// One switch on its way.
pub(super) struct Pending<'a> {
    pub number: usize,
    pub manager: &'a Manager,
    pub moves: &'a InPlane,
    old: &'a Tables,
    new: &'a Tables,
    leaving: &'a BTreeSet<usize>,
    /// The GPUs that take no requests from here while their routes move.
    closed: &'a BTreeSet<usize>,
}

/// Where on a path a route is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hop {
    First,
    Middle,
    Last,
}

impl<'a> Pending<'a> {
    pub fn new(number: usize, old: &'a Manager, new: &'a Manager, moves: &'a Moves) -> Self {
        Self {
            number,
            manager: new,
            moves: &moves.by_plane[new.topology().plane_of(number)],
            old: &old.tables[number],
            new: &new.tables[number],
            leaving: &moves.leaving,
            closed: &moves.destinations[number],
        }
    }

    /// Whether nothing is known of what it holds.
    pub fn is_fresh(&self) -> bool {
        !self.old.is_set_up
    }

    pub fn close_groups<'g>(
        &self,
        program: &mut Program,
        groups: impl IntoIterator<Item = &'g usize>,
    ) {
        let is_here = |group: usize| self.old.groups[group] | self.new.groups[group] != 0;
        for &group in groups.into_iter().filter(|&&it| is_here(it) && !self.is_fresh()) {
            self.write_set(program, &r::GROUP, group, 0);
        }
    }

    /// A link that has failed holds its packets for long, unless it is told to give up.
    pub fn cut_off_lost_ports(&self, program: &mut Program) {
        self.command(program, self.old.ports_in_use() & !self.live_ports(), fields::CUT_OFF);
    }

    pub fn withdraw_tenants(&self, program: &mut Program) {
        let theirs_alone = self.old_ports_of(self.leaving) & !self.new.ports_in_use();
        self.command(program, theirs_alone, fields::CUT_OFF);
        for &tenant in self.leaving.iter().filter(|&&tenant| self.old.partitions[tenant] != 0) {
            self.write_set(program, &r::PARTITION, tenant, 0);
        }
    }

    /// An earlier run of this program may have connected them.
    pub fn cut_off_newcomer(&self, program: &mut Program, tenant: usize) {
        if !self.is_fresh() {
            self.command(program, self.new.ports[tenant] & self.access_ports(), fields::CUT_OFF);
        }
    }

    pub fn invalidate(&self, program: &mut Program) {
        // A port that failed earlier has left the partition, and may still hold mappings.
        for &tenant in self.leaving.iter().filter(|_| self.manager.chip.has(Feature::Translation)) {
            let its_pages = fields::TENANT.set(fields::ALL_PAGES.mask(), tenant as u64);
            self.write(program, &r::INVALIDATE, Window::AllPorts, 0, its_pages);
            self.wait(program, self.access_ports(), fields::INVALIDATING, 0);
        }
    }

    /// Writes all that no packet can yet be sent by, and connects the new ports.
    pub fn prepare(&self, program: &mut Program) {
        let old_lists = BTreeMap::from_iter(self.old.lists.entries());
        let is_new = |(entry, port): &(usize, usize)| old_lists.get(entry) != Some(port);
        for (entry, port) in self.new.lists.entries().filter(is_new) {
            let value = fields::PORT.set(fields::VALID.mask(), port as u64);
            self.write(program, &r::PORT_LIST, Window::AllPorts, entry, value);
        }
        for (gpu, tenant) in changes(&self.old.tenants, &self.new.tenants) {
            if let Some(tenant) = tenant {
                let value = fields::TENANT.set(fields::VALID.mask(), tenant as u64);
                self.write(program, &r::TENANT, Window::AllPorts, gpu, value);
            }
        }
        self.repartition(program, &self.old.partitions, &self.wide_partitions());
        self.command(program, self.opening(), fields::CONNECT);
    }

    /// A range stops requests and lets responses pass. Where there is none to write, the route must
    /// do, which stops both.
    pub fn close_destinations(&self, program: &mut Program) {
        for &gpu in self.closed {
            if self.has_ranges_to_write() {
                self.write(program, &r::RANGE_LIMIT, Window::AllPorts, gpu, 0);
            } else {
                let senders = self.old.ports[self.old.tenants[gpu].unwrap_or_default()];
                for port in bits(senders & self.access_ports()) {
                    self.write(program, &r::ROUTE, Window::Port(port as u8), gpu, 0);
                }
            }
        }
    }

    /// A route that was closed opens with this, so the rest of its path must have been written.
    pub fn reroute(&self, program: &mut Program, hop: Hop) {
        let topology = self.manager.topology();
        let plane = topology.plane_of(self.number);
        let hop_to = |gpu| match topology.spines(plane).contains(&self.number) {
            true => Hop::Middle,
            false if topology.leaf(topology.node_of(gpu), plane) == self.number => Hop::Last,
            false => Hop::First,
        };
        for (gpu, &ports) in self.new.routes.iter().enumerate().filter(|(_, ports)| **ports != 0) {
            let was_closed = !self.has_ranges_to_write() && self.closed.contains(&gpu);
            if (ports != self.old.routes[gpu] || was_closed) && hop_to(gpu) == hop {
                self.write(program, &r::ROUTE, Window::AllPorts, gpu, self.listed(ports));
            }
        }
    }

    /// Takes away what no packet needs any more.
    pub fn retire(&self, program: &mut Program) {
        for (gpu, _) in changes(&self.old.routes, &self.new.routes).filter(|it| it.1 == 0) {
            self.write(program, &r::ROUTE, Window::AllPorts, gpu, 0);
        }
        for (gpu, _) in changes(&self.old.tenants, &self.new.tenants).filter(|it| it.1.is_none()) {
            self.write(program, &r::TENANT, Window::AllPorts, gpu, 0);
        }
        self.repartition(program, &self.wide_partitions(), &self.new.partitions);
        let closing = self.closing() & !self.old_ports_of(self.leaving);
        self.command(program, closing, fields::CUT_OFF);
    }

    /// The end of a trunk that is cut off second may have seen its link go down. That is no fault.
    pub fn forget_planned_outages(&self, program: &mut Program) {
        for port in bits(self.closing() & !self.access_ports()) {
            let cause = 1 << Cause::LinkDown.code();
            self.write(program, &r::FAULT_CAUSES, Window::Port(port as u8), 0, cause);
        }
    }

    /// A member that has lost a link may owe answers that will never come, and would stay suspect. A
    /// switch also goes by another number once its links change. All its trees have just been drained.
    pub fn forgive_lost_answers(&self, program: &mut Program) {
        for (member, _) in changes(&self.old.members, &self.new.members) {
            let links = self.old.members[member];
            if links & !(self.live_ports() & self.access_ports()) != 0 {
                self.reset_member(program, member);
            }
        }
    }

    pub fn name_members(&self, program: &mut Program) {
        for (port, neighbour) in changes(&self.old.neighbours, &self.new.neighbours) {
            let value = neighbour.map_or(0, Neighbour::encode);
            self.write(program, &r::NEIGHBOUR, Window::Port(port as u8), 0, value.into());
        }
        for (member, links) in changes(&self.old.members, &self.new.members) {
            self.write(program, &r::MEMBER, Window::AllPorts, member, self.listed(links));
        }
    }

    pub fn open_groups(&self, program: &mut Program) {
        for &group in self.moves.groups.iter().filter(|&&group| self.new.groups[group] != 0) {
            self.write_set(program, &r::GROUP, group, self.new.groups[group]);
        }
    }

    /// The ranges come last, so a GPU's requests are refused until all is ready for them.
    pub fn open_destinations(&self, program: &mut Program) {
        let ranges = self.old.ranges.iter().zip(&self.new.ranges).enumerate();
        for (gpu, (old, new)) in ranges {
            if old != new || self.has_ranges_to_write() && self.closed.contains(&gpu) {
                let tables = [&r::RANGE_BASE, &r::RANGE_LIMIT];
                self.write_range(program, tables, Window::AllPorts, gpu, new);
            }
        }
        let group_ranges = self.old.group_ranges.iter().zip(&self.new.group_ranges).enumerate();
        for (group, (_, (range, ports))) in group_ranges.filter(|(_, (old, new))| old != new) {
            let windows = match range.is_empty() || *ports == self.access_ports() {
                true => vec![Window::AllPorts],
                false => bits(*ports).map(|port| Window::Port(port as u8)).collect(),
            };
            for window in windows {
                self.write_range(program, [&r::GROUP_BASE, &r::GROUP_LIMIT], window, group, range);
            }
        }
    }

    pub fn opening(&self) -> u128 {
        self.new.ports_in_use() & !self.old.ports_in_use()
    }

    pub fn old_ports_of<'t>(&self, tenants: impl IntoIterator<Item = &'t usize>) -> u128 {
        tenants.into_iter().fold(0, |ports, &tenant| ports | self.old.ports[tenant])
    }

    pub fn access_ports(&self) -> u128 {
        let far_ends = self.manager.topology().far_ends(Device::Switch(self.number));
        set_of(0..far_ends.partition_point(|far| matches!(far.device, Device::Gpu(_))))
    }

    /// The ports that work, and go out of use.
    fn closing(&self) -> u128 {
        self.old.ports_in_use() & !self.new.ports_in_use() & self.live_ports()
    }

    fn live_ports(&self) -> u128 {
        self.manager.faults.live_ports(self.number)
    }

    fn has_ranges_to_write(&self) -> bool {
        self.manager.chip.has(Feature::Isolation) && !self.old.is_locked
    }

    /// A job that moves keeps its old trunks until its packets have left them.
    fn wide_partitions(&self) -> Vec<u128> {
        let kept = |tenant| match self.leaving.contains(&tenant) {
            true => 0,
            false => self.old.partitions[tenant],
        };
        self.new.partitions.iter().enumerate().map(|(tenant, ports)| ports | kept(tenant)).collect()
    }

    fn repartition(&self, program: &mut Program, from: &[u128], to: &[u128]) {
        for (tenant, ports) in changes(from, to) {
            self.write_set(program, &r::PARTITION, tenant, ports);
        }
    }

    /// The entry of `ROUTE` or `MEMBER` for a set of ports.
    fn listed(&self, ports: u128) -> u128 {
        let first = fields::FIRST.set(0, self.new.lists.first(ports) as u64);
        fields::COUNT.set(first, ports.count_ones().into())
    }

    /// The rights are given after the base, and taken before it, so the range is never wider.
    fn write_range(
        &self,
        program: &mut Program,
        [base, limit]: [&Register; 2],
        window: Window,
        index: usize,
        range: &Range<u64>,
    ) {
        let frame = |address: u64| fields::FRAME.set(0, address / FRAME_BYTES as u64);
        let rights = fields::READ.mask() | fields::WRITE.mask() | fields::ATOMIC.mask();
        let writes = match range.is_empty() {
            true => [(limit, 0), (base, 0)],
            false => [(base, frame(range.start)), (limit, rights | frame(range.end - 1))],
        };
        writes.into_iter().for_each(|(it, value)| self.write(program, it, window, index, value));
    }
}

/// Each index at which `new` differs from `old`, with its new value.
fn changes<T: Copy + PartialEq>(old: &[T], new: &[T]) -> impl Iterator<Item = (usize, T)> {
    new.iter().copied().enumerate().filter(move |&(index, value)| old[index] != value)
}
