//! What a job has been given, and what its GPUs' drivers need to know of that.

use flitforge_models::Neighbour;
use flitforge_models::bits::bits;

use super::memory::Layout;
use super::reach::Reach;
use crate::{Device, Faults, Topology};

/// A job that a [`Manager`](super::Manager) has placed.
#[derive(Clone, Debug)]
pub struct RunningJob {
    pub(super) name: String,
    pub(super) gpus: Vec<usize>,
    pub(super) tenant: usize,
    pub(super) layout: Layout,
    /// By switch: the ports of its trunks.
    pub(super) trunks: Vec<u128>,
    /// It is higher than another job's if this one was the later to gain a trunk.
    pub(super) latest_gain: usize,
    pub(super) reach: Reach,
    /// By plane: the switches that can be the root of a tree over all its GPUs.
    pub(super) roots: Vec<Vec<usize>>,
    cut_off: Vec<usize>,
}

impl RunningJob {
    pub(super) fn new(faults: &Faults, name: &str, gpus: Vec<usize>, tenant: usize) -> Self {
        let trunks = vec![0; faults.topology().switches()];
        let (layout, latest_gain, roots, cut_off) = Default::default();
        let reach = Reach::over(faults, &gpus, &trunks);
        Self {
            name: name.to_owned(),
            gpus,
            tenant,
            layout,
            trunks,
            latest_gain,
            reach,
            roots,
            cut_off,
        }
    }

    /// Works out all that follows from its trunks. `whole` is the reach of all that it could have.
    pub(super) fn follow_trunks(&mut self, faults: &Faults, whole: &Reach) {
        let topology = faults.topology();
        self.reach = Reach::over(faults, &self.gpus, &self.trunks);
        self.cut_off = whole.cut_off(&self.gpus);
        // A tree without one of the GPUs would give a wrong sum with a good status.
        let planes = whole.planes_of_all(&self.gpus);
        let roots = |plane| match planes >> plane & 1 {
            1 => self.roots_in(topology, plane),
            _ => Vec::new(),
        };
        self.roots = (0..topology.planes().len()).map(roots).collect();
    }

    /// Of the leaves only the lowest may be a root, so that no copy goes down and then up again.
    fn roots_in(&self, topology: &Topology, plane: usize) -> Vec<usize> {
        let leaves = self.leaves(topology, plane);
        let reaches_all = |&root: &usize| {
            let mut others = leaves.iter().filter(|&&leaf| leaf != root);
            others.all(|&leaf| self.trunks[root] & topology.ports_toward(root, leaf) != 0)
        };
        match reaches_all(&leaves[0]) {
            true => vec![leaves[0]],
            false => topology.spines(plane).filter(reaches_all).collect(),
        }
    }

    pub(super) fn leaves(&self, topology: &Topology, plane: usize) -> Vec<usize> {
        topology.nodes_of(&self.gpus).into_iter().map(|node| topology.leaf(node, plane)).collect()
    }

    /// The member that its links from `switch` to `far` lead to. A GPU's number there is its first
    /// port, whether that works or not, and a switch's is the job's first trunk to it.
    pub(super) fn neighbour(&self, topology: &Topology, switch: usize, far: Device) -> Neighbour {
        match far {
            Device::Gpu(gpu) => {
                Neighbour::Endpoint(topology.access_ports(gpu, topology.plane_of(switch)).start)
            }
            Device::Switch(far) => {
                let links = self.trunks[switch] & topology.ports_toward(switch, far);
                Neighbour::Switch(links.trailing_zeros() as usize)
            }
        }
    }

    pub(super) fn uses_failed_parts(&self, faults: &Faults) -> bool {
        let has_lost_link = |&gpu: &usize| {
            let mut links = bits(self.reach.links(gpu, u128::MAX));
            links.any(|link| !faults.link_works(Device::Gpu(gpu).port(link)))
        };
        self.trunks.iter().enumerate().any(|(at, ports)| ports & !faults.live_ports(at) != 0)
            || self.gpus.iter().any(has_lost_link)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its GPUs in ascending order. A GPU's number is also its endpoint ID.
    pub fn gpus(&self) -> &[usize] {
        &self.gpus
    }

    /// Its number in the switches' tables.
    pub fn tenant(&self) -> usize {
        self.tenant
    }

    /// Its groups. Each has all its GPUs.
    pub fn groups(&self) -> &[usize] {
        &self.layout.groups
    }

    /// The physical addresses that it has of each GPU's memory.
    pub fn memory(&self) -> std::ops::Range<u64> {
        self.layout.memory()
    }

    /// The network addresses at which its GPUs reach each other's memory.
    pub fn window(&self) -> std::ops::Range<u64> {
        self.layout.window()
    }

    /// The network addresses at which `group` reaches a part of that memory: with a TLB, its start.
    pub fn group_window(&self, group: usize) -> std::ops::Range<u64> {
        self.layout.group_window(group)
    }

    /// What a GPU gets in place of a network `address` in one of those windows.
    pub fn physical(&self, address: u64) -> u64 {
        self.layout.physical(address)
    }

    /// The links on which the GPU `from` can send to the GPU `to`. It should use them evenly.
    pub fn links(&self, from: usize, to: usize) -> Vec<usize> {
        let is_its = |gpu| self.gpus.binary_search(&gpu).is_ok();
        if is_its(from) && is_its(to) {
            bits(self.link_set(from, to)).collect()
        } else {
            Vec::new()
        }
    }

    pub(crate) fn link_set(&self, from: usize, to: usize) -> u128 {
        self.reach.links(from, self.reach.planes(from, to))
    }

    /// The links on which `gpu` can send group requests, each with the groups that it should use
    /// evenly there. The job's other groups work too, but have the same trees again.
    pub fn group_links(&self, gpu: usize) -> Vec<(usize, &[usize])> {
        let (topology, groups) = (self.reach.topology(), self.groups());
        let is_its = self.gpus.binary_search(&gpu).is_ok();
        let links = bits(if is_its { self.reach.links(gpu, u128::MAX) } else { 0 }).map(|link| {
            let leaf = topology.far_end(Device::Gpu(gpu).port(link)).device.number();
            (link, &groups[..groups.len().min(self.roots[topology.plane_of(leaf)].len())])
        });
        links.filter(|(_, groups)| !groups.is_empty()).collect()
    }

    /// Whether it has groups, and no plane is left in which one tree reaches all its GPUs.
    pub fn has_lost_its_groups(&self) -> bool {
        !self.groups().is_empty() && self.roots.iter().all(Vec::is_empty)
    }

    /// The GPUs that failed parts have cut off. All the others still reach each other.
    pub fn cut_off(&self) -> &[usize] {
        &self.cut_off
    }

    /// Whether its packets go just where they went when it was `earlier`.
    #[doc(hidden)]
    pub fn is_undisturbed_since(&self, earlier: &Self) -> bool {
        let links = |job: &Self, gpu| job.reach.links(gpu, u128::MAX);
        (&self.name, &self.trunks) == (&earlier.name, &earlier.trunks)
            && self.gpus.iter().all(|&gpu| links(self, gpu) == links(earlier, gpu))
    }
}
