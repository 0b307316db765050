//! The figures that follow from a system's wiring and its chip.

mod bisection;
mod picture;

use std::fmt;

use flitforge_spec::config::Feature;
use flitforge_spec::packet::{DataType, FLIT_BITS, LINE_FLITS, MAX_PACKET_FLITS};
use petgraph::algo::dijkstra;
use petgraph::graphmap::UnGraphMap;
use serde::Serialize;

use super::{Device, Topology};

/// It serialises to the JSON of `fabric describe`, and its `Display` is for people.
///
/// `both_ways` is the sum of the two directions, as NVIDIA quotes bandwidth. Rates include headers.
#[derive(Clone, Debug, Serialize)]
pub struct Description {
    system: String,
    about: String,
    gpus: usize,
    switches: usize,
    nodes: usize,
    planes: usize,
    gpu_links: usize,
    trunks: usize,
    link_gb_s_each_way: f64,
    gpu_gb_s_both_ways: f64,
    switch_gb_s_both_ways: Option<f64>,
    aggregate_gb_s_both_ways: f64,
    bisection_gb_s_both_ways: f64,
    bisection_is_exact: bool,
    /// What all nodes together can send to other nodes.
    between_nodes_gb_s_each_way: Option<f64>,
    host_link_gb_s_both_ways: f64,
    payload_share_one_way: f64,
    payload_share_both_ways: f64,
    /// The links on a shortest path between two GPUs; `None` if some two have none.
    fewest_hops: usize,
    most_hops: Option<usize>,
    switch_f32_gflops: f64,
    fabric_f32_gflops: f64,
}

impl Topology {
    /// Its bandwidths, hops and in-network FLOPS.
    pub fn describe(&self) -> Description {
        let (chip, link) = (self.chip().ok(), self.link_gb_s());
        let links = Vec::from_iter((0..self.gpus()).map(|it| self.far_ends(Device::Gpu(it)).len()));
        let gpu_links = links.iter().copied().min().unwrap_or(0);
        let trunks = self.bundles().map(|bundle| bundle.ports[0].count_ones() as usize).sum();
        let at_leaves: usize =
            self.planes().iter().map(|it| it.uplinks + it.trunks * (self.nodes() - 1)).sum();
        let (cut, bisection_is_exact) = bisection::narrowest_cut(self);
        let lanes = (FLIT_BITS / DataType::F32.bits()) as f64;
        let switch_f32_gflops = (chip.filter(|chip| chip.has(Feature::Groups)))
            .map_or(0.0, |chip| lanes * chip.ports() as f64 * chip.clock_ghz());
        let hops = self.hops();
        Description {
            system: self.name().to_owned(),
            about: self.about().to_owned(),
            gpus: self.gpus(),
            switches: self.switches(),
            nodes: self.nodes(),
            planes: self.planes().len(),
            gpu_links,
            trunks,
            link_gb_s_each_way: link,
            gpu_gb_s_both_ways: 2.0 * link * gpu_links as f64,
            switch_gb_s_both_ways: chip.map(|chip| 2.0 * link * chip.ports() as f64),
            aggregate_gb_s_both_ways: 2.0 * link * links.iter().sum::<usize>() as f64,
            bisection_gb_s_both_ways: 2.0 * link * f64::from(cut),
            bisection_is_exact,
            between_nodes_gb_s_each_way: (trunks > 0).then(|| {
                link * (self.nodes() * at_leaves.min(gpu_links * self.gpus_of(0).len())) as f64
            }),
            host_link_gb_s_both_ways: 2.0 * self.gpu().host_link_gb_s,
            // The other direction's acknowledgements take one more flit.
            payload_share_one_way: LINE_FLITS as f64 / MAX_PACKET_FLITS as f64,
            payload_share_both_ways: LINE_FLITS as f64 / (MAX_PACKET_FLITS + 1) as f64,
            fewest_hops: hops.iter().flatten().copied().min().unwrap_or(0),
            most_hops: hops.into_iter().try_fold(0, |most, hops| Some(most.max(hops?))),
            switch_f32_gflops,
            fabric_f32_gflops: switch_f32_gflops * self.switches() as f64,
        }
    }

    /// From one GPU of each kind to every other.
    fn hops(&self) -> Vec<Option<usize>> {
        let graph =
            UnGraphMap::<_, ()>::from_edges(self.links().map(|[a, b]| (a.device, b.device)));
        let from = |gpu| {
            let distances = dijkstra(&graph, Device::Gpu(gpu), None, |_| 1);
            let others = (0..self.gpus()).filter(move |&other| other != gpu);
            others.map(move |other| distances.get(&Device::Gpu(other)).copied())
        };
        (0..self.gpus()).step_by(self.gpus_wired_alike()).flat_map(from).collect()
    }

    /// How many GPUs in a row have the same neighbours.
    fn gpus_wired_alike(&self) -> usize {
        if self.switches() == 0 { 1 } else { self.gpus_of(0).len() }
    }
}

/// A number of `giga`-units, or of `tera`-units from 1,000 on, to three decimals at most.
fn scaled(giga: f64, unit: &str) -> String {
    let (value, prefix) = if giga >= 1000.0 { (giga / 1000.0, 'T') } else { (giga, 'G') };
    format!("{} {prefix}{unit}", (value * 1000.0).round() / 1000.0)
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { system, about, gpus, nodes, switches, planes, gpu_links, trunks, .. } = self;
        writeln!(f, "{system}{}{about}\n", if about.is_empty() { "" } else { ": " })?;
        let mut row = |name: &str, text: String| writeln!(f, "{name:<18}{text}");
        let both = |sum: f64| {
            format!(
                "{} both ways summed, {} each way",
                scaled(sum, "B/s"),
                scaled(sum / 2.0, "B/s")
            )
        };
        row("GPUs", format!("{gpus}, with {gpu_links} links each"))?;
        row("nodes", nodes.to_string())?;
        row("switches", switches.to_string())?;
        row("planes", planes.to_string())?;
        row("trunks", trunks.to_string())?;
        row("a link", both(2.0 * self.link_gb_s_each_way))?;
        row("a GPU", both(self.gpu_gb_s_both_ways))?;
        self.switch_gb_s_both_ways.iter().try_for_each(|&sum| row("a switch", both(sum)))?;
        row("aggregate", both(self.aggregate_gb_s_both_ways))?;
        let caveat = if self.bisection_is_exact { "" } else { " (the narrowest cut found)" };
        row("bisection", both(self.bisection_gb_s_both_ways) + caveat)?;
        if let Some(rate) = self.between_nodes_gb_s_each_way {
            row(
                "between nodes",
                format!("{} sent by all of them together (all-to-all)", scaled(rate, "B/s")),
            )?;
        }
        row("a host link", both(self.host_link_gb_s_both_ways))?;
        let [one, two] =
            [self.payload_share_one_way, self.payload_share_both_ways].map(|it| 100.0 * it);
        row(
            "payload at 256 B",
            format!("{one:.1}% of those rates one way, {two:.1}% with traffic both ways"),
        )?;
        row(
            "hops",
            match self.most_hops {
                Some(most) if most == self.fewest_hops => format!("{most} links from GPU to GPU"),
                Some(most) => format!("{} to {most} links from GPU to GPU", self.fewest_hops),
                None => "some GPUs cannot reach each other".to_owned(),
            },
        )?;
        let [each, all] =
            [self.switch_f32_gflops, self.fabric_f32_gflops].map(|it| scaled(it, "FLOPS"));
        row(
            "reduction",
            match self.switch_f32_gflops > 0.0 {
                true => format!("{each} a switch and {all} in all, in f32"),
                false => "none in the network".to_owned(),
            },
        )
    }
}
