//! Which parts of a system have failed.

use std::collections::BTreeSet;

use flitforge_models::bits::set_of;

use super::Topology;
use super::device::{Device, End};
use super::names::Part;
use crate::{Change, Result, refuse};

/// The parts of a system that do not work.
#[derive(Clone, Debug)]
pub struct Faults {
    topology: Topology,
    failed: BTreeSet<Part>,
    /// By switch: the ports whose links work.
    live_ports: Vec<u128>,
}

impl Faults {
    /// All of `topology` works.
    pub fn none(topology: &Topology) -> Self {
        Self::of(topology, BTreeSet::new())
    }

    /// What has failed once `change` has happened.
    pub fn after(&self, change: &Change) -> Result<Self> {
        let select = |names| self.topology.parts_named(names);
        let failed = match change {
            Change::Fail(names) => &self.failed | &select(names)?,
            Change::Repair(names) if self.failed.is_disjoint(&select(names)?) => {
                refuse!("`{names}` cannot be repaired, since it has not failed")
            }
            Change::Repair(names) => &self.failed - &select(names)?,
            Change::Add(_) | Change::Remove(_) | Change::Lock => return Ok(self.clone()),
        };
        Ok(Self::of(&self.topology, failed))
    }

    fn of(topology: &Topology, failed: BTreeSet<Part>) -> Self {
        let faults = Self { topology: topology.clone(), failed, live_ports: Vec::new() };
        let live_ports = (0..topology.switches()).map(Device::Switch).map(|switch| {
            let ports = 0..topology.far_ends(switch).len();
            set_of(ports.filter(|&port| faults.link_works(switch.port(port))))
        });
        Self { live_ports: live_ports.collect(), ..faults }
    }

    /// Whether it has not failed, whatever its links do.
    pub fn works(&self, device: Device) -> bool {
        !self.failed.contains(&Part::Device(device))
    }

    /// Whether there is a link at `end`, and it and the devices at both its ends work.
    pub fn link_works(&self, end: End) -> bool {
        self.topology.far_ends(end.device).get(end.port).is_some_and(|&far| {
            let has_failed = self.failed.contains(&Part::Link(end.min(far)));
            !has_failed && self.works(end.device) && self.works(far.device)
        })
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.topology
    }

    pub(crate) fn live_ports(&self, switch: usize) -> u128 {
        self.live_ports[switch]
    }

    /// The ports by which its leaf in `plane` still reaches `gpu`.
    pub(crate) fn access_ports(&self, gpu: usize, plane: usize) -> u128 {
        let leaf = self.topology.leaf(self.topology.node_of(gpu), plane);
        set_of(self.topology.access_ports(gpu, plane)) & self.live_ports[leaf]
    }
}
