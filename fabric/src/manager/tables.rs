//! What each switch's tables should hold.

use std::ops::Range;

use flitforge_models::Neighbour;
use flitforge_models::bits::{bits, set_of};
use flitforge_spec::Config;

use super::RunningJob;
use super::port_lists::PortLists;
use super::reach::ports_between;
use crate::{Faults, Topology};

/// Sets have bit `n` for port or member `n`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tables {
    /// Whether it has had the settings that never change.
    pub(super) is_set_up: bool,
    pub(super) is_locked: bool,
    /// By GPU: the ports that lead there.
    pub routes: Vec<u128>,
    /// By member: its links.
    pub members: Vec<u128>,
    /// By port.
    pub neighbours: Vec<Option<Neighbour>>,
    /// By group: its members.
    pub groups: Vec<u128>,
    /// By tenant: the ports that it uses. All others are cut off.
    pub(super) ports: Vec<u128>,
    /// By tenant. They are its `ports`, unless a lock has kept them wider.
    pub(super) partitions: Vec<u128>,
    /// By GPU.
    pub(super) tenants: Vec<Option<usize>>,
    /// By GPU: the addresses that its own tenant may access there.
    pub(super) ranges: Vec<Range<u64>>,
    /// By group: its addresses, and the ports that may access them. A group has no tenant, so these
    /// are the one table that differs from port to port.
    pub(super) group_ranges: Vec<(Range<u64>, u128)>,
    pub(super) lists: PortLists,
}

impl Tables {
    pub(super) fn after_reset(topology: &Topology, chip: &Config) -> Self {
        Self {
            is_set_up: false,
            is_locked: false,
            routes: vec![0; topology.gpus()],
            members: vec![0; chip.ports()],
            neighbours: vec![None; chip.ports()],
            groups: vec![0; chip.groups()],
            ports: vec![0; chip.tenants().max(1)],
            partitions: vec![0; chip.tenants().max(1)],
            tenants: vec![None; topology.gpus()],
            ranges: vec![0..0; topology.gpus()],
            group_ranges: vec![(0..0, 0); chip.groups()],
            lists: PortLists::default(),
        }
    }

    pub(super) fn ports_in_use(&self) -> u128 {
        self.ports.iter().fold(0, |all, ports| all | ports)
    }

    /// The members that get a copy of a request to `group` that comes in at `home`.
    pub fn members_asked(&self, group: usize, home: usize) -> u128 {
        match self.neighbours[home] {
            Some(Neighbour::Switch(sender)) => self.groups[group] & !(1 << sender),
            _ => self.groups[group],
        }
    }

    pub fn add_member(&mut self, group: usize, links: u128, neighbour: Neighbour) {
        self.groups[group] |= 1 << neighbour.member();
        self.members[neighbour.member()] = links;
        bits(links).for_each(|port| self.neighbours[port] = Some(neighbour));
    }
}

pub(super) fn route(all: &mut [Tables], faults: &Faults, job: &RunningJob, plane: usize) {
    let (topology, trunks) = (faults.topology(), &job.trunks);
    let nodes = topology.nodes_of(&job.gpus);
    for switch in topology.switches_of(plane) {
        all[switch].ports[job.tenant] = trunks[switch];
    }
    for (to, in_node) in topology.by_node(&job.gpus) {
        let leaf = topology.leaf(to, plane);
        let across = nodes.iter().filter(|&&from| from != to).map(|&from| {
            (topology.leaf(from, plane), ports_between(topology, trunks, plane, [from, to]))
        });
        let down =
            topology.spines(plane).map(|at| (at, trunks[at] & topology.ports_toward(at, leaf)));
        let remote = Vec::from_iter(across.chain(down));
        for &gpu in in_node {
            let links = faults.access_ports(gpu, plane);
            all[leaf].routes[gpu] = links;
            all[leaf].ports[job.tenant] |= links;
            for &(switch, ports) in remote.iter().filter(|_| links != 0) {
                all[switch].routes[gpu] = ports;
            }
        }
    }
}

/// A switch knows only the jobs that have a port on it, and a spine needs no ranges.
pub(super) fn admit(all: &mut [Tables], topology: &Topology, job: &RunningJob, plane: usize) {
    for switch in topology.switches_of(plane) {
        if all[switch].ports[job.tenant] != 0 {
            job.gpus.iter().for_each(|&gpu| all[switch].tenants[gpu] = Some(job.tenant));
        }
    }
    for (node, in_node) in topology.by_node(&job.gpus) {
        let leaf = &mut all[topology.leaf(node, plane)];
        if leaf.ports[job.tenant] != 0 {
            let ports = set_of(in_node.iter().flat_map(|&gpu| topology.access_ports(gpu, plane)));
            job.gpus.iter().for_each(|&gpu| leaf.ranges[gpu] = job.window());
            job.groups()
                .iter()
                .for_each(|&it| leaf.group_ranges[it] = (job.group_window(it), ports));
        }
    }
}
