//! Rings over GPUs that are wired to each other, where each step must be one link.

use super::algorithm::Algorithm;
use super::loads::{EMPTY, FULL, Limit, us_per_byte};
use crate::{Device, Faults, Result, refuse};

/// The partial rings that the search may look at.
const SEARCH_STEPS: usize = 2_000_000;
const MOST_RINGS: usize = 5040;
/// The buffer is dealt out in this many slices, each to the ring that it then burdens least.
const SLICES: usize = 720;

/// By GPU and GPU: the links between them that work.
type Links = Vec<Vec<f64>>;

/// The limit of rings through the first `gpus`.
pub(super) fn rings(faults: &Faults, gpus: usize) -> Result<Limit> {
    let topology = faults.topology();
    let mut links = vec![vec![0.0; gpus]; gpus];
    for [a, b] in
        topology.links().filter(|[a, b]| faults.link_works(*a) && b.device.number() < gpus)
    {
        links[a.device.number()][b.device.number()] += 1.0;
        links[b.device.number()][a.device.number()] += 1.0;
    }
    let (mut rings, mut steps) = (Vec::new(), SEARCH_STEPS);
    search(&links, &mut vec![0], &mut steps, &mut rings);
    if rings.is_empty() {
        refuse!("no ring of direct links was found through gpu0-{}", gpus - 1);
    }

    let edges = |ring: &[usize]| {
        Vec::from_iter(ring.iter().copied().zip(ring.iter().copied().cycle().skip(1)))
    };
    let rings = Vec::from_iter(rings.iter().map(|ring| edges(ring)));
    let laps = 2.0 * (gpus - 1) as f64 / gpus as f64;
    let mut loads = vec![vec![0.0f64; gpus]; gpus];
    for _ in 0..SLICES {
        // A steep cost steers each slice away from the busiest links.
        let cost = |ring: &&Vec<(usize, usize)>| -> f64 {
            ring.iter().map(|&(a, b)| (4.0 * loads[a][b]).exp() / links[a][b]).sum()
        };
        for &(a, b) in rings.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).into_iter().flatten()
        {
            let packets = laps / SLICES as f64 / links[a][b];
            loads[a][b] += FULL * packets;
            loads[b][a] += EMPTY * packets;
        }
    }
    let pairs = (0..gpus).flat_map(|a| (0..gpus).map(move |b| (a, b)));
    let (a, b) =
        pairs.max_by(|x, y| loads[x.0][x.1].total_cmp(&loads[y.0][y.1])).unwrap_or_default();
    Ok(Limit {
        algorithm: Algorithm::Ring,
        latency_us: 0.0,
        us_per_byte: us_per_byte(topology, loads[a][b]),
        bottleneck: format!("the link from {} to {}", Device::Gpu(a), Device::Gpu(b)),
        most_members: 0,
    })
}

fn search(links: &Links, path: &mut Vec<usize>, steps: &mut usize, rings: &mut Vec<Vec<usize>>) {
    let last = path[path.len() - 1];
    if path.len() == links.len() && links[last][path[0]] > 0.0 {
        rings.push(path.clone());
    }
    for next in 0..links.len() {
        if links[last][next] > 0.0
            && !path.contains(&next)
            && *steps > 0
            && rings.len() < MOST_RINGS
        {
            *steps -= 1;
            path.push(next);
            search(links, path, steps, rings);
            path.pop();
        }
    }
}
