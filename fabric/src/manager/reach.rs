//! Who can reach whom over a set of trunks.
//!
//! A path takes one trunk to another leaf, or goes up to a spine and down again. It never passes
//! through a third leaf, which is what keeps the routes free of deadlock.

use flitforge_models::bits::{bits, set_of};

use crate::{Device, Faults, Topology};

/// The ports by which the leaf of node `from` sends to that of node `to`, given each switch's `trunks`.
pub(super) fn ports_between(
    topology: &Topology,
    trunks: &[u128],
    plane: usize,
    [from, to]: [usize; 2],
) -> u128 {
    let toward = |near: usize, far| trunks[near] & topology.ports_toward(near, far);
    let (near, far) = (topology.leaf(from, plane), topology.leaf(to, plane));
    let by_spine = topology.spines(plane).flat_map(|spine| {
        // A spine gets no more links than it has onward; the destinations take the spare ones in turn.
        let (up, down) = (toward(near, spine), toward(spine, far));
        let [ups, downs] = [up, down].map(|ports| ports.count_ones() as usize);
        bits(up).cycle().skip(to % ups.max(1)).take(ups.min(downs))
    });
    toward(near, far) | set_of(by_spine)
}

/// Sets of planes have bit `p` for plane `p`.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    topology: Topology,
    /// By GPU: the links that work, and the planes that those lead to.
    links: Vec<u128>,
    planes: Vec<u128>,
    /// By node and node: the planes in which their leaves are joined.
    joined: Vec<Vec<u128>>,
}

impl Reach {
    /// Of all GPUs, over every trunk that works.
    pub fn whole(faults: &Faults) -> Self {
        let topology = faults.topology();
        let trunks = Vec::from_iter((0..topology.switches()).map(|it| faults.live_ports(it)));
        Self::over(faults, &Vec::from_iter(0..topology.gpus()), &trunks)
    }

    pub fn over(faults: &Faults, gpus: &[usize], trunks: &[u128]) -> Self {
        let topology = faults.topology();
        let (mut links, mut planes) = (vec![0; topology.gpus()], vec![0; topology.gpus()]);
        for &gpu in gpus {
            for (link, &far) in topology.far_ends(Device::Gpu(gpu)).iter().enumerate() {
                let leaf = far.device.number();
                let works = faults.live_ports(leaf) >> far.port & 1;
                links[gpu] |= works << link;
                planes[gpu] |= works << topology.plane_of(leaf);
            }
        }
        let (nodes, mut joined) = (topology.nodes_of(gpus), vec![Vec::new(); topology.nodes()]);
        for &from in &nodes {
            joined[from] = vec![0; topology.nodes()];
            for &to in &nodes {
                let joins = |&plane: &usize| {
                    from == to || ports_between(topology, trunks, plane, [from, to]) != 0
                };
                joined[from][to] = set_of((0..topology.planes().len()).filter(joins));
            }
        }
        Self { topology: topology.clone(), links, planes, joined }
    }

    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// The planes in which one of its GPUs reaches another.
    pub fn planes(&self, from: usize, to: usize) -> u128 {
        let [near, far] = [from, to].map(|gpu| self.topology.node_of(gpu));
        self.planes[from] & self.planes[to] & self.joined[near][far]
    }

    /// The planes to which each of `gpus` has a link.
    pub fn planes_of_all(&self, gpus: &[usize]) -> u128 {
        gpus.iter().fold(u128::MAX, |planes, &gpu| planes & self.planes[gpu])
    }

    /// The links of `gpu` that work and lead to one of `planes`.
    pub fn links(&self, gpu: usize, planes: u128) -> u128 {
        if self.planes[gpu] & !planes == 0 {
            return self.links[gpu];
        }
        let leaves = self.topology.far_ends(Device::Gpu(gpu));
        let plane = |link: usize| self.topology.plane_of(leaves[link].device.number());
        set_of(bits(self.links[gpu]).filter(|&link| planes >> plane(link) & 1 == 1))
    }

    /// Those of `gpus` that must go for the rest to reach each other. The worst placed go first.
    pub fn cut_off(&self, gpus: &[usize]) -> Vec<usize> {
        let misses = |a, b| usize::from(self.planes(a, b) == 0);
        let with_misses = |&gpu: &usize| (gpus.iter().map(|&other| misses(gpu, other)).sum(), gpu);
        let mut left: Vec<(usize, usize)> = gpus.iter().map(with_misses).collect();
        let mut gone = Vec::new();
        while let Some(&(1.., worst)) = left.iter().max() {
            left.retain(|&(_, gpu)| gpu != worst);
            left.iter_mut().for_each(|(count, gpu)| *count -= misses(*gpu, worst));
            gone.push(worst);
        }
        gone.sort_unstable();
        gone
    }
}
