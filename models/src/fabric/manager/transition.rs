//! The order in which switches go from their old tables to their new ones, while jobs run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use flitforge_spec::Field;
use flitforge_spec::pages::FRAME_BYTES;
use flitforge_spec::registers::{self as r, Register, WORDS_PER_SET, Window, fields};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Manager, Tables};
use crate::bits::{bits, set_of};
use crate::fabric::program::Step;
use crate::fabric::{Device, Program};
use crate::{Identity, Neighbour};

/// Two rounds empty a switch, and two more let the refusals on its trunks die out.
const DRAIN_ROUNDS: usize = 4;

pub(super) fn between(old: &Manager, new: &Manager) -> Program {
    let topology = new.topology();
    // Spines come before leaves, so that no route leads to a switch that has none yet.
    let in_service = (0..topology.switches()).rev().filter(|&it| new.tables[it].is_set_up);
    let switches = Vec::from_iter(in_service.map(|number| Pending {
        number,
        manager: new,
        old: &old.tables[number],
        new: &new.tables[number],
    }));
    let mut program = Program::default();
    let each = |program: &mut Program, phase: &dyn Fn(&Pending, &mut Program)| {
        switches.iter().for_each(|switch| phase(switch, program));
    };
    let drain = |program: &mut Program, ports: &dyn Fn(&Pending) -> u128| {
        for _ in 0..DRAIN_ROUNDS {
            each(program, &|at, program| at.command(program, ports(at), fields::DRAIN));
            each(program, &|at, program| at.wait(program, ports(at), fields::DRAINING, 0));
        }
    };

    // An old tenant is gone, packets and mappings, before any table forgets it.
    let leaving = old.jobs.iter().filter(|job| new.jobs.iter().all(|it| it.tenant != job.tenant));
    let leaving = Vec::from_iter(leaving.map(|job| job.tenant));
    each(&mut program, &|at, program| at.withdraw(program, &leaving));
    drain(&mut program, &|at| at.old_ports_of(&leaving));
    store_pages(&mut program, old, new);
    each(&mut program, &|at, program| at.invalidate(program, &leaving));

    // A port is ready at both ends before a route leads over it.
    each(&mut program, &|at, program| at.prepare(program));
    each(&mut program, &|at, program| at.wait(program, at.opening(), fields::LINK_UP, 1));
    each(&mut program, &|at, program| at.reroute(program));

    // A job's packets leave the trunks that it gives up. And a request that met both an old tree and
    // its successor could count a member twice.
    let mut moving = vec![BTreeSet::new(); topology.planes().len()];
    for (switch, (before, after)) in old.tables.iter().zip(&new.tables).enumerate() {
        let has_moved = |&group: &usize| ![0, after.groups[group]].contains(&before.groups[group]);
        let given_up = |tenant: usize| {
            before.partitions[tenant] & !after.partitions[tenant] & after.ports_in_use()
        };
        let jobs = new
            .jobs
            .iter()
            .filter(|job| given_up(job.tenant) != 0 || job.groups().iter().any(has_moved));
        moving[topology.plane_of(switch)].extend(jobs.map(|job| job.tenant));
    }
    drain(&mut program, &|at| at.old_ports_of(&moving[topology.plane_of(at.number)]));
    each(&mut program, &|at, program| {
        at.repartition(program, &at.wide_partitions(), &at.new.partitions)
    });
    each(&mut program, &|at, program| at.name_neighbours(program));
    each(&mut program, &|at, program| at.open_groups(program));

    let touched = BTreeSet::from_iter(program.steps.iter().filter_map(|step| match step {
        Step::Write { switch, .. } => Some(*switch),
        _ => None,
    }));
    program.steps.splice(0..0, touched.into_iter().flat_map(|switch| preconditions(new, switch)));
    program
}

/// The chip is the planned one, takes the writes, and has cleared its tables.
fn preconditions(manager: &Manager, switch: usize) -> impl Iterator<Item = Step> {
    let facts = [
        r::ID,
        r::VERSION,
        r::PORTS,
        r::ENDPOINTS,
        r::PORT_LIST_ENTRIES,
        r::GROUPS,
        r::TENANTS,
        r::TLB_WAYS,
        r::FEATURES,
        r::LOCK,
    ];
    let facts = facts.into_iter().filter(|fact| fact.entries(&manager.chip) > 0).map(move |fact| {
        let (address, value) = (fact.address(Window::Chip, 0), fact.reset.of(&manager.chip));
        Step::Expect { switch, address, mask: fact.mask(), value }
    });
    let (address, mask) = (r::STATUS.address(Window::Chip, 0), fields::READY.mask() as u32);
    facts.chain([Step::Wait { switch, address, mask, value: mask }])
}

fn store_pages(program: &mut Program, old: &Manager, new: &Manager) {
    let (old, new) = (&old.pages.tables, &new.pages.tables);
    let addresses = BTreeSet::from_iter(old.entries().chain(new.entries()).map(|entry| entry.0));
    let changed = addresses.into_iter().filter(|&it| old.entry(it) != new.entry(it));
    program.steps.extend(changed.map(|address| Step::Store { address, value: new.entry(address) }));
}

/// One switch on its way.
struct Pending<'a> {
    number: usize,
    manager: &'a Manager,
    old: &'a Tables,
    new: &'a Tables,
}

impl Pending<'_> {
    /// Stops what is no longer wanted: ports, tenants, and the groups that will change.
    fn withdraw(&self, program: &mut Program, leaving: &[usize]) {
        self.command(program, self.old.ports_in_use() & !self.new.ports_in_use(), fields::CUT_OFF);
        for &tenant in leaving.iter().filter(|&&tenant| self.old.partitions[tenant] != 0) {
            self.write_set(program, &r::PARTITION, tenant, 0);
        }
        for (group, _) in self.changed_groups().filter(|&(group, _)| self.old.groups[group] != 0) {
            self.write_set(program, &r::GROUP, group, 0);
        }
    }

    fn invalidate(&self, program: &mut Program, leaving: &[usize]) {
        // A port that failed earlier has left the partition, and may still hold mappings.
        for &tenant in leaving.iter().filter(|_| self.manager.pages.directory.is_some()) {
            let its_pages = fields::TENANT.set(fields::ALL_PAGES.mask(), tenant as u64);
            self.write(program, &r::INVALIDATE, Window::AllPorts, 0, its_pages as u32);
            self.wait(program, self.access_ports(), fields::INVALIDATING, 0);
        }
    }

    /// Writes all that no packet can yet be sent by, and connects the new ports.
    fn prepare(&self, program: &mut Program) {
        if !self.old.is_set_up {
            self.set_up(program);
        }
        let old_lists = BTreeMap::from_iter(self.old.lists.entries());
        for (entry, port) in
            self.new.lists.entries().filter(|it| old_lists.get(&it.0) != Some(&it.1))
        {
            let value = fields::PORT.set(fields::VALID.mask(), port as u64);
            self.write(program, &r::PORT_LIST, Window::AllPorts, entry, value as u32);
        }
        self.update(program, &r::TENANT, |tables| {
            let entry = |tenant: usize| fields::TENANT.set(fields::VALID.mask(), tenant as u64);
            tables.tenants.iter().map(|tenant| tenant.map_or(0, entry)).collect()
        });
        self.update(program, &r::RANGE_BASE, |tables| tables.ranges.iter().map(base).collect());
        self.update(program, &r::RANGE_LIMIT, |tables| tables.ranges.iter().map(limit).collect());
        let group_ranges = self.old.group_ranges.iter().zip(&self.new.group_ranges).enumerate();
        for (group, (_, (range, ports))) in group_ranges.filter(|(_, (old, new))| old != new) {
            let windows = match range.is_empty() || *ports == self.access_ports() {
                true => vec![Window::AllPorts],
                false => bits(*ports).map(|port| Window::Port(port as u8)).collect(),
            };
            for window in windows {
                self.write(program, &r::GROUP_BASE, window, group, base(range) as u32);
                self.write(program, &r::GROUP_LIMIT, window, group, limit(range) as u32);
            }
        }
        self.repartition(program, &self.old.partitions, &self.wide_partitions());
        self.command(program, self.opening(), fields::CONNECT);
    }

    /// The settings that follow from the wiring alone. Every port is left cut off.
    fn set_up(&self, program: &mut Program) {
        let (topology, switch) = (self.manager.topology(), Device::Switch(self.number));
        let mut write = |register, window, value| self.write(program, register, window, 0, value);
        write(&r::CONTROL, Window::AllPorts, fields::CUT_OFF.mask() as u32);
        let mut random = ChaCha8Rng::seed_from_u64(self.manager.seed);
        random.set_stream(self.number as u64);
        write(&r::HASH_SEED_LOW, Window::Chip, random.next_u32());
        write(&r::HASH_SEED_HIGH, Window::Chip, random.next_u32());
        write(&r::DIRECTORY, Window::AllPorts, self.manager.pages.directory.unwrap_or(0));
        // What most ports need goes to all, and trunks then get their own.
        write(&r::TRANSLATION, Window::AllPorts, 1);
        write(&r::GROUP_TIMEOUT, Window::AllPorts, topology.timeout());
        write(&r::STALL_TIMEOUT, Window::AllPorts, topology.timeout());
        for (port, far) in topology.far_ends(switch).iter().enumerate() {
            let window = Window::Port(port as u8);
            let Device::Switch(neighbour) = far.device else {
                write(&r::IDENTITY, window, Identity::Access(far.device.number()).encode());
                continue;
            };
            write(&r::IDENTITY, window, Identity::Trunk.encode());
            write(&r::TRANSLATION, window, 0);
            // A stall spreads along trunks, so only the port where it starts may cut anything off.
            write(&r::STALL_TIMEOUT, window, 0);
            // A request comes to the root first and then away from it, with half the time at each step.
            let is_spine = topology.spines(topology.plane_of(self.number)).contains(&self.number);
            let from_spine = topology.spines(topology.plane_of(neighbour)).contains(&neighbour);
            let is_toward_root = is_spine || !from_spine && neighbour > self.number;
            write(
                &r::GROUP_TIMEOUT,
                window,
                topology.timeout() / if is_toward_root { 2 } else { 4 },
            );
            if topology.has_fec(*far) {
                write(&r::LINK_MODE, window, fields::FEC.mask() as u32);
            }
        }
    }

    /// A job that moves keeps its old trunks until its packets have left them.
    fn wide_partitions(&self) -> Vec<u128> {
        let kept = |tenant: usize| match self.manager.jobs.iter().any(|job| job.tenant == tenant) {
            true => self.old.partitions[tenant] & self.new.ports_in_use(),
            false => 0,
        };
        self.new.partitions.iter().enumerate().map(|(tenant, ports)| ports | kept(tenant)).collect()
    }

    fn repartition(&self, program: &mut Program, from: &[u128], to: &[u128]) {
        for (tenant, ports) in changes(from, to) {
            self.write_set(program, &r::PARTITION, tenant, ports);
        }
    }

    fn reroute(&self, program: &mut Program) {
        self.update(program, &r::ROUTE, |tables| listed(tables, &tables.routes));
    }

    fn name_neighbours(&self, program: &mut Program) {
        for (port, neighbour) in changes(&self.old.neighbours, &self.new.neighbours) {
            let value = neighbour.map_or(0, Neighbour::encode);
            self.write(program, &r::NEIGHBOUR, Window::Port(port as u8), 0, value);
        }
    }

    fn open_groups(&self, program: &mut Program) {
        self.update(program, &r::MEMBER, |tables| listed(tables, &tables.members));
        for (group, members) in self.changed_groups().filter(|&(_, members)| members != 0) {
            self.write_set(program, &r::GROUP, group, members);
        }
    }

    fn changed_groups(&self) -> impl Iterator<Item = (usize, u128)> {
        changes(&self.old.groups, &self.new.groups)
    }

    fn opening(&self) -> u128 {
        self.new.ports_in_use() & !self.old.ports_in_use()
    }

    fn old_ports_of<'t>(&self, tenants: impl IntoIterator<Item = &'t usize>) -> u128 {
        tenants.into_iter().fold(0, |ports, &tenant| ports | self.old.partitions[tenant])
    }

    fn access_ports(&self) -> u128 {
        let far_ends = self.manager.topology().far_ends(Device::Switch(self.number));
        set_of(0..far_ends.partition_point(|far| matches!(far.device, Device::Gpu(_))))
    }

    /// Writes the entries of a table that have changed, at all ports.
    fn update(&self, program: &mut Program, table: &Register, words: fn(&Tables) -> Vec<u128>) {
        for (index, word) in changes(&words(self.old), &words(self.new)) {
            self.write(program, table, Window::AllPorts, index, word as u32);
        }
    }

    /// Every word is written, whatever an interrupted run has left held, and the one that stores them last.
    fn write_set(&self, program: &mut Program, table: &Register, index: usize, set: u128) {
        for word in (0..self.manager.chip.ports().div_ceil(32)).rev() {
            let entry = index * WORDS_PER_SET + word;
            self.write(program, table, Window::AllPorts, entry, (set >> (32 * word)) as u32);
        }
    }

    fn command(&self, program: &mut Program, ports: u128, command: Field) {
        for port in bits(ports) {
            self.write(program, &r::CONTROL, Window::Port(port as u8), 0, command.mask() as u32);
        }
    }

    fn wait(&self, program: &mut Program, ports: u128, status: Field, value: u64) {
        let (switch, mask, value) =
            (self.number, status.mask() as u32, status.set(0, value) as u32);
        let address = |port| r::PORT_STATUS.address(Window::Port(port as u8), 0);
        let wait = |port| Step::Wait { switch, address: address(port), mask, value };
        program.steps.extend(bits(ports).map(wait));
    }

    /// A register that the chip lacks is passed over.
    fn write(
        &self,
        program: &mut Program,
        table: &Register,
        window: Window,
        at: usize,
        value: u32,
    ) {
        if table.entries(&self.manager.chip) > 0 {
            program.write(self.number, table.address(window, at), value);
        }
    }
}

/// Each index at which `new` differs from `old`, with its new value.
fn changes<T: Copy + PartialEq>(old: &[T], new: &[T]) -> impl Iterator<Item = (usize, T)> {
    new.iter().copied().enumerate().filter(move |&(index, value)| old[index] != value)
}

/// The entries of `ROUTE` or `MEMBER` for these sets of ports.
fn listed(tables: &Tables, sets: &[u128]) -> Vec<u128> {
    let first = |set| fields::FIRST.set(0, tables.lists.first(set) as u64);
    sets.iter().map(|&set| fields::COUNT.set(first(set), set.count_ones().into())).collect()
}

fn base(range: &Range<u64>) -> u128 {
    fields::FRAME.set(0, range.start / FRAME_BYTES as u64)
}

fn limit(range: &Range<u64>) -> u128 {
    let rights = fields::READ.mask() | fields::WRITE.mask() | fields::ATOMIC.mask();
    if range.is_empty() { 0 } else { fields::FRAME.set(rights, range.end / FRAME_BYTES as u64 - 1) }
}
