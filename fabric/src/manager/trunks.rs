//! Gives each job trunks of its own, and has it share only where it would otherwise fall apart.
//!
//! A job gets the same part of a node's trunks as it has of the node's GPUs, and no more. So a job
//! that comes later finds its part free, and none that runs has to give anything up.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use flitforge_models::bits::bits;

use super::RunningJob;
use super::reach::Reach;
use crate::topology::Bundle;
use crate::{Device, Faults, Topology};

/// Takes failed trunks from the jobs at `indices`, and gives them in that order what they lack. With
/// `may_move`, a job also leaves its shared trunks if it can now do without them.
pub(super) fn assign(
    faults: &Faults,
    whole: &Reach,
    jobs: &mut [RunningJob],
    indices: &[usize],
    may_move: bool,
) {
    for &index in indices {
        let trunks = jobs[index].trunks.iter_mut().enumerate();
        trunks.for_each(|(at, ports)| *ports &= faults.live_ports(at));
    }
    let mut for_each = |work: &dyn Fn(&mut Claim, &[usize])| {
        for &index in indices {
            let (before, rest) = jobs.split_at_mut(index);
            let (job, after) = rest.split_first_mut().expect("the index is in range");
            let others = before.iter().chain(&*after).map(|other| &other.trunks[..]).collect();
            work(&mut Claim::new(faults, &mut job.trunks, others), &job.gpus);
        }
    };
    // Every job is in one piece before any gets more.
    for_each(&|claim, gpus| claim.connect(gpus, whole));
    if may_move {
        for_each(&|claim, gpus| claim.stop_sharing(gpus, whole));
    }
    for_each(&|claim, gpus| claim.grow(gpus));
}

/// The bundles that join some nodes in one plane: those to one spine, or else those between the leaves.
struct Way<'a> {
    plane: usize,
    has_spine: bool,
    bundles: Vec<(Pool, &'a Bundle)>,
}

/// The trunks of all planes that serve one purpose.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pool {
    UpFrom(usize),
    Between(usize, usize),
}

fn ways<'a>(topology: &'a Topology, nodes: &[usize]) -> Vec<Way<'a>> {
    let mut ways = Vec::new();
    for plane in 0..topology.planes().len() {
        let leaf = |node| topology.leaf(node, plane);
        let pairs = nodes.iter().flat_map(|&a| nodes.iter().map(move |&b| (a, b)));
        let across = (pairs.filter(|(a, b)| a < b))
            .map(|(a, b)| Some((Pool::Between(a, b), topology.bundle(leaf(a), leaf(b))?)));
        let across = across.collect::<Option<_>>();
        ways.extend(across.map(|bundles| Way { plane, has_spine: false, bundles }));
        for spine in topology.spines(plane) {
            let up =
                |&node: &usize| Some((Pool::UpFrom(node), topology.bundle(leaf(node), spine)?));
            let bundles = nodes.iter().map(up).collect::<Option<_>>();
            ways.extend(bundles.map(|bundles| Way { plane, has_spine: true, bundles }));
        }
    }
    ways
}

/// One job's trunks beside those of the others, each as ports by switch.
struct Claim<'a> {
    faults: &'a Faults,
    own: &'a mut [u128],
    others: Vec<&'a [u128]>,
    taken: Vec<u128>,
}

impl<'a> Claim<'a> {
    fn new(faults: &'a Faults, own: &'a mut [u128], others: Vec<&'a [u128]>) -> Self {
        let taken = |switch| others.iter().fold(0, |all, other| all | other[switch]);
        Self { faults, taken: (0..own.len()).map(taken).collect(), own, others }
    }

    /// Makes sure of a way for a tree, or failing that of a path for each pair that can have one.
    fn connect(&mut self, gpus: &[usize], whole: &Reach) {
        let has_link = |&gpu: &usize| whole.planes(gpu, gpu) != 0;
        let gpus = Vec::from_iter(gpus.iter().copied().filter(has_link));
        if gpus.is_empty() || self.join(&gpus, whole) {
            return;
        }
        let mut reach = Reach::over(self.faults, &gpus, self.own);
        for (index, &a) in gpus.iter().enumerate() {
            for &b in &gpus[index + 1..] {
                if reach.planes(a, b) == 0 && whole.planes(a, b) != 0 && self.join(&[a, b], whole) {
                    reach = Reach::over(self.faults, &gpus, self.own);
                }
            }
        }
    }

    fn stop_sharing(&mut self, gpus: &[usize], whole: &Reach) {
        let shares = |it: &Self| it.own.iter().zip(&it.taken).any(|(own, taken)| own & taken != 0);
        if shares(self) {
            let before = self.own.to_vec();
            self.own.iter_mut().zip(&self.taken).for_each(|(own, taken)| *own &= !taken);
            self.connect(gpus, whole);
            if shares(self) {
                self.own.copy_from_slice(&before);
            }
        }
    }

    /// Completes the way among `gpus` that shares least. Says whether there is one.
    fn join(&mut self, gpus: &[usize], whole: &Reach) -> bool {
        let (topology, planes) = (self.faults.topology(), whole.planes_of_all(gpus));
        let usable = ways(topology, &topology.nodes_of(gpus)).into_iter().filter(|way| {
            planes >> way.plane & 1 == 1 && way.bundles.iter().all(|(_, it)| self.live(it) != 0)
        });
        let lacking = |way: Way<'a>| -> Vec<&Bundle> {
            way.bundles.into_iter().map(|(_, it)| it).filter(|it| self.owned(it) == 0).collect()
        };
        let cost = |bundles: &Vec<&Bundle>| {
            let sharers: usize = bundles.iter().map(|bundle| self.least_used(bundle).0).sum();
            let room = bundles.iter().map(|bundle| self.free(bundle).count_ones()).min();
            (sharers, bundles.len(), Reverse(room))
        };
        let Some(bundles) = usable.map(lacking).min_by_key(cost) else { return false };
        bundles.into_iter().for_each(|bundle| self.take(bundle, self.least_used(bundle).1));
        true
    }

    /// A free trunk, or else all that the fewest other jobs share; and how many jobs those are.
    ///
    /// A port has one member number, so jobs that share any trunk of a bundle must share the same ones.
    fn least_used(&self, bundle: &Bundle) -> (usize, u128) {
        if let Some(port) = bits(self.free(bundle)).next() {
            return (0, 1 << port);
        }
        let sets = || self.others.iter().map(|other| other[bundle.switches[0]] & self.live(bundle));
        let users = |set| (sets().filter(|&other| other == set).count(), set);
        sets().filter(|&set| set != 0).map(users).min().unwrap_or_default()
    }

    /// Takes free trunks up to the job's quotas, evenly from the planes and from their spines.
    fn grow(&mut self, gpus: &[usize]) {
        let topology = self.faults.topology();
        let nodes = topology.nodes_of(gpus);
        if nodes.len() < 2 {
            return;
        }
        let ways = ways(topology, &nodes);
        let mut room = self.quotas(gpus, &ways);
        loop {
            let mut in_planes = vec![[0, 0]; topology.planes().len()];
            for way in &ways {
                in_planes[way.plane][0] += self.count(way, Self::owned);
                in_planes[way.plane][1] += self.count(way, Self::live);
            }
            let offers = ways.iter().filter_map(|way| Some((way, self.offer(way, &room)?)));
            let best = offers.min_by_key(|(way, offer)| {
                let [owned, live] = in_planes[way.plane];
                let (in_way, free) = (self.count(way, Self::owned), self.count(way, Self::free));
                (Reverse(offer.len()), (owned << 20) / live, in_way, Reverse(free))
            });
            let Some((_, offer)) = best else { return };
            for (pool, bundle) in offer {
                self.take(bundle, self.least_used(bundle).1);
                room.entry(pool).and_modify(|room| *room -= 1);
            }
        }
    }

    /// By pool: how many more trunks the job may have.
    fn quotas(&self, gpus: &[usize], ways: &[Way]) -> BTreeMap<Pool, usize> {
        let topology = self.faults.topology();
        let mut in_node = vec![0; topology.nodes()];
        gpus.iter().for_each(|&gpu| in_node[topology.node_of(gpu)] += 1);
        let mut pools = BTreeMap::<Pool, [usize; 2]>::new();
        for &(pool, bundle) in ways.iter().flat_map(|way| &way.bundles) {
            let [owned, live] = pools.entry(pool).or_default();
            *owned += self.owned(bundle).count_ones() as usize;
            *live += self.live(bundle).count_ones() as usize;
        }
        let room = |(pool, [owned, live]): (Pool, [usize; 2])| {
            // The GPUs on the smaller side are all that can keep these trunks busy.
            let users = match pool {
                Pool::UpFrom(node) => in_node[node].min(gpus.len() - in_node[node]),
                Pool::Between(a, b) => in_node[a].min(in_node[b]),
            };
            (pool, (live * users / topology.gpus_of(0).len()).saturating_sub(owned))
        };
        pools.into_iter().map(room).collect()
    }

    /// The bundles of `way` from each of which the job may take one more trunk, if that leads anywhere.
    fn offer(
        &self,
        way: &Way<'a>,
        room: &BTreeMap<Pool, usize>,
    ) -> Option<Vec<(Pool, &'a Bundle)>> {
        let may_take = |&(pool, bundle): &(Pool, &Bundle)| {
            let is_shared = self.owned(bundle) & self.taken[bundle.switches[0]] != 0;
            self.free(bundle) != 0 && !is_shared && room[&pool] > 0
        };
        let offer = Vec::from_iter(way.bundles.iter().copied().filter(may_take));
        let in_use = way.bundles.iter().filter(|each| self.owned(each.1) != 0 || may_take(each));
        (!offer.is_empty() && (!way.has_spine || in_use.take(2).count() == 2)).then_some(offer)
    }

    fn take(&mut self, bundle: &Bundle, ports: u128) {
        let [lower, upper] = bundle.switches;
        for port in bits(ports) {
            self.own[lower] |= 1 << port;
            self.own[upper] |=
                1 << self.faults.topology().far_end(Device::Switch(lower).port(port)).port;
        }
    }

    fn count(&self, way: &Way, trunks: impl Fn(&Self, &Bundle) -> u128) -> usize {
        way.bundles.iter().map(|(_, bundle)| trunks(self, bundle).count_ones() as usize).sum()
    }

    // Trunks are ports of the bundle's lower switch.

    fn live(&self, bundle: &Bundle) -> u128 {
        bundle.ports[0] & self.faults.live_ports(bundle.switches[0])
    }

    fn owned(&self, bundle: &Bundle) -> u128 {
        bundle.ports[0] & self.own[bundle.switches[0]]
    }

    fn free(&self, bundle: &Bundle) -> u128 {
        self.live(bundle) & !self.owned(bundle) & !self.taken[bundle.switches[0]]
    }
}
