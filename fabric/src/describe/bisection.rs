//! The fewest links whose loss parts one half of the GPUs from the other.
//!
//! For a given half that is a maximum flow. The best half is hard to find in general, but GPUs that
//! are wired alike can stand in for each other, so a half is just how many it has of each kind.

use std::collections::BTreeMap;

use petgraph::algo::dinics;
use petgraph::graph::DiGraph;

use crate::{Device, Topology};

/// The most halves that are tried.
const BUDGET: usize = 400;
/// The same in a system without switches, where a try costs next to nothing.
const DIRECT_BUDGET: usize = 20_000;

type Half = Vec<usize>;

/// In links, and whether every half was tried.
pub(super) fn narrowest_cut(topology: &Topology) -> (u32, bool) {
    let alike = topology.gpus_wired_alike();
    let (kinds, wanted) = (topology.gpus() / alike, topology.gpus() / 2);
    let budget = if topology.switches() == 0 { DIRECT_BUDGET } else { BUDGET };
    let cut = |half: &Half| maximum_flow(topology, |gpu| gpu % alike < half[gpu / alike]);

    let mut halves = Vec::new();
    list_halves(&mut Vec::new(), [kinds, alike, wanted], budget + 1, &mut halves);
    if halves.len() <= budget {
        return (halves.iter().map(cut).min().unwrap_or(0), true);
    }

    let filled = |order: &mut dyn Iterator<Item = usize>| {
        let mut half = vec![0; kinds];
        order.take(wanted).for_each(|kind| half[kind] += 1);
        half
    };
    let whole = |kind| std::iter::repeat_n(kind, alike);
    let starts = [
        filled(&mut (0..kinds).flat_map(whole)),
        filled(&mut (0..kinds).step_by(2).flat_map(whole)),
        filled(&mut (0..kinds).cycle()),
    ];
    let mut best =
        starts.map(|half| (cut(&half), half)).into_iter().min().expect("there are three");
    let mut tries = 0;
    for (a, b) in (0..kinds).flat_map(|a| (0..a).map(move |b| (a, b))) {
        if best.1[a] != best.1[b] && tries < budget {
            let mut half = best.1.clone();
            half.swap(a, b);
            (best, tries) = (best.min((cut(&half), half)), tries + 1);
        }
    }
    (best.0, false)
}

/// Adds the halves that begin with `start`, until there are `most`.
fn list_halves(
    start: &mut Half,
    [kinds, alike, wanted]: [usize; 3],
    most: usize,
    all: &mut Vec<Half>,
) {
    let Some(later) = kinds.checked_sub(1) else { return all.push(start.clone()) };
    for count in wanted.saturating_sub(later * alike)..=wanted.min(alike) {
        if all.len() < most {
            start.push(count);
            list_halves(start, [later, alike, wanted - count], most, all);
            start.pop();
        }
    }
}

fn maximum_flow(topology: &Topology, is_source: impl Fn(usize) -> bool) -> u32 {
    const SOURCE: u32 = 0;
    const SINK: u32 = 1;
    let vertex = |device| match device {
        Device::Gpu(gpu) if is_source(gpu) => SOURCE,
        Device::Gpu(_) => SINK,
        Device::Switch(switch) => 2 + switch as u32,
    };
    let mut links = BTreeMap::from([((SOURCE, SINK), 0)]);
    for [a, b] in topology.links() {
        *links.entry((vertex(a.device), vertex(b.device))).or_default() += 1;
    }
    let links = links.into_iter().filter(|((a, b), _)| a != b);
    let graph =
        DiGraph::<(), u32>::from_edges(links.flat_map(|((a, b), n)| [(a, b, n), (b, a, n)]));
    dinics(&graph, SOURCE.into(), SINK.into()).0
}
