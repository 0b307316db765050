//! Sends an all-reduce through the manager's tables as a fluid, and finds what is busiest.
//!
//! The hash spreads packets evenly over a route's ports, and a GPU spreads its own over its links.

use std::collections::BTreeMap;

use flitforge_models::bits::bits;
use flitforge_spec::latency::LONGEST_CROSSING;
use flitforge_spec::link::{BLOCK_WORDS, PARITY_WORDS};
use flitforge_spec::packet::{FLIT_BYTES, LINE_FLITS, MAX_PACKET_FLITS};

use super::algorithm::Algorithm;
use crate::{Device, End, Manager, RunningJob, Topology};

/// The flits of a packet with a line of data, and of one without.
pub(super) const FULL: f64 = MAX_PACKET_FLITS as f64;
pub(super) const EMPTY: f64 = 1.0;

/// How fast the fabric can do an algorithm, with GPUs that never keep it waiting.
pub(super) struct Limit {
    pub algorithm: Algorithm,
    pub latency_us: f64,
    pub us_per_byte: f64,
    pub bottleneck: String,
    /// At one switch.
    pub most_members: usize,
}

/// The time for a byte, if the busiest link spends `cycles` on each line of the buffer.
pub(super) fn us_per_byte(topology: &Topology, cycles: f64) -> f64 {
    1e-3 * cycles / LINE_FLITS as f64 / topology.link_gb_s()
}

/// Where packets come in, and how many for each line of the buffer.
type Front = BTreeMap<End, f64>;

/// Flits for each line of the buffer.
struct Loads<'a> {
    manager: &'a Manager,
    /// By the end that sends them.
    links: BTreeMap<End, f64>,
    /// The answers that each port's engine takes in, one flit a cycle.
    engines: BTreeMap<End, f64>,
}

pub(super) fn ring(manager: &Manager, job: &RunningJob) -> Limit {
    let (mut loads, gpus) = (Loads::new(manager), job.gpus());
    let laps = 2.0 * (gpus.len() - 1) as f64 / gpus.len() as f64;
    let mut cycles = 0.0;
    for (&from, &to) in gpus.iter().zip(gpus.iter().cycle().skip(1)) {
        let links = job.links(from, to);
        let share = laps / links.len() as f64;
        let starts = links.into_iter().map(|link| (Device::Gpu(from).port(link), share));
        let (arrivals, switches) = loads.unicast(starts.collect(), to, FULL);
        loads.unicast(arrivals, from, EMPTY);
        cycles += laps * loads.crossing(switches);
    }
    loads.limit(Algorithm::Ring, cycles, 0)
}

pub(super) fn sharp(manager: &Manager, job: &RunningJob) -> Limit {
    let (mut loads, topology) = (Loads::new(manager), manager.topology());
    let mut starts = BTreeMap::<usize, Front>::new();
    for &gpu in job.gpus() {
        let links = job.group_links(gpu);
        for &(link, groups) in &links {
            let share = 1.0 / (job.gpus().len() * links.len() * groups.len()) as f64;
            for &group in groups {
                starts.entry(group).or_default().insert(Device::Gpu(gpu).port(link), share);
            }
        }
    }
    let depths = starts.into_iter().map(|(group, starts)| loads.multicast(starts, group));
    let depth = depths.max().unwrap_or(0);
    let groups = (0..topology.switches()).flat_map(|switch| &manager.tables(switch).groups);
    let most_members = groups.map(|members| members.count_ones() as usize).max().unwrap_or(0);
    // There and back for the load-reduce and again for the multicast; the fold reads every answer.
    let cycles = 4.0 * loads.crossing(depth) + (most_members * LINE_FLITS) as f64;
    loads.limit(Algorithm::Sharp, cycles, most_members)
}

impl<'a> Loads<'a> {
    fn new(manager: &'a Manager) -> Self {
        Self { manager, links: BTreeMap::new(), engines: BTreeMap::new() }
    }

    /// Carries packets of `flits` from `senders` to the GPU `to`. Returns how they arrive, and the
    /// most switches that one passes.
    fn unicast(&mut self, mut senders: Front, to: usize, flits: f64) -> (Front, usize) {
        let (mut arrivals, mut switches) = (Front::new(), 0);
        loop {
            let mut at_switches = BTreeMap::<usize, f64>::new();
            for (sender, packets) in std::mem::take(&mut senders) {
                *self.links.entry(sender).or_default() += packets * flits;
                let far = self.manager.topology().far_end(sender);
                *match far.device {
                    Device::Gpu(_) => arrivals.entry(far).or_default(),
                    Device::Switch(switch) => at_switches.entry(switch).or_default(),
                } += packets;
            }
            if at_switches.is_empty() {
                return (arrivals, switches);
            }
            switches += 1;
            for (switch, packets) in at_switches {
                senders.extend(spread(switch, self.manager.tables(switch).routes[to], packets));
            }
        }
    }

    /// Carries a load-reduce and a multicast for each chunk from `senders` to all of `group`, and their
    /// answers back. Returns the most switches that one passes.
    fn multicast(&mut self, mut senders: Front, group: usize) -> usize {
        for switches in 0.. {
            // By switch and member: the chunks that it is asked about.
            let mut asked = BTreeMap::<usize, Vec<f64>>::new();
            for (sender, chunks) in std::mem::take(&mut senders) {
                // One of the two requests has the data, and the other one's answer has it.
                let (far, flits) =
                    (self.manager.topology().far_end(sender), chunks * (FULL + EMPTY));
                [sender, far]
                    .into_iter()
                    .for_each(|end| *self.links.entry(end).or_default() += flits);
                if let Device::Switch(switch) = far.device {
                    let tables = self.manager.tables(switch);
                    let members = tables.members_asked(group, far.port);
                    *self.engines.entry(far).or_default() +=
                        flits * f64::from(members.count_ones());
                    let asked =
                        asked.entry(switch).or_insert_with(|| vec![0.0; tables.members.len()]);
                    bits(members).for_each(|member| asked[member] += chunks);
                }
            }
            if asked.is_empty() {
                return switches;
            }
            for (switch, asked) in asked {
                let members = self.manager.tables(switch).members.iter().zip(asked);
                for (&links, chunks) in members.filter(|&(_, chunks)| chunks > 0.0) {
                    senders.extend(spread(switch, links, chunks));
                }
            }
        }
        unreachable!("the manager has checked that each group is a tree")
    }

    /// The cycles from one GPU to another through so many switches, on the longest cables.
    fn crossing(&self, switches: usize) -> f64 {
        let cable = self.manager.topology().chip().map_or(0, |chip| chip.cable_delay());
        switches as f64 * LONGEST_CROSSING as f64 + ((switches + 1) * cable) as f64
    }

    fn limit(self, algorithm: Algorithm, latency_cycles: f64, most_members: usize) -> Limit {
        let topology = self.manager.topology();
        let with_parity = BLOCK_WORDS as f64 / (BLOCK_WORDS - PARITY_WORDS) as f64;
        let links = self.links.into_iter().map(|(end, flits)| {
            (if topology.has_fec(end) { flits * with_parity } else { flits }, "the link from", end)
        });
        let engines = self.engines.into_iter().map(|(end, flits)| (flits, "the engine of", end));
        // Of equals the first is named, whatever the rounding.
        let busier = |a: (f64, _, _), b: (f64, _, _)| if b.0 > a.0 * (1.0 + 1e-9) { b } else { a };
        let (cycles, what, end) = links.chain(engines).reduce(busier).expect("GPUs have links");
        Limit {
            algorithm,
            latency_us: us_per_byte(topology, latency_cycles) * (LINE_FLITS * FLIT_BYTES) as f64,
            us_per_byte: us_per_byte(topology, cycles),
            bottleneck: format!("{what} {end}"),
            most_members,
        }
    }
}

fn spread(switch: usize, ports: u128, packets: f64) -> impl Iterator<Item = (End, f64)> {
    let each = packets / f64::from(ports.count_ones());
    bits(ports).map(move |port| (Device::Switch(switch).port(port), each))
}
