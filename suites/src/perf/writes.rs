//! The patterns of unicast writes.

use flitforge_models::{Packet, response_to};
use flitforge_spec::packet::header::SOURCE;
use flitforge_spec::packet::{Class, Kind, Status};
use flitforge_testbench::stimulus::packets;
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;
use rand::seq::SliceRandom;

use super::Traffic;
use super::plan::Plan;
use super::workload::{Tally, Workload};
use crate::collectives::Deployment;

/// A target stops taking writes while it has this many acknowledgements to send.
const MOST_UNACKNOWLEDGED: usize = 1024;

/// Sends a plan's writes, and acknowledges them.
pub(super) struct Writes<'a> {
    plan: &'a Plan,
    deployment: Deployment,
    /// By port: where it sends, unless that is random.
    targets: Option<Vec<usize>>,
    /// By port: writes that have been offered and not yet begun. A count needs no memory.
    waiting: Vec<u64>,
    offered_packets: u64,
}

impl<'a> Writes<'a> {
    pub fn new(plan: &'a Plan, ports: usize, deployment: Deployment, random: &mut Random) -> Self {
        let targets = match plan.traffic {
            Traffic::Permutation => Some(ring(ports, random)),
            Traffic::Hotspot => Some(vec![0; ports]),
            _ => None,
        };
        Self { plan, deployment, targets, waiting: vec![0; ports], offered_packets: 0 }
    }

    /// What one write adds to the throughput. On a link, that includes its acknowledgement.
    fn counted_flits(&self, bench: &Bench) -> f64 {
        self.plan.mean_flits() + f64::from(bench.has_links())
    }

    fn write(&self, port: usize, random: &mut Random) -> Packet {
        let target = match &self.targets {
            Some(targets) => targets[port],
            None => random.random_range(0..self.waiting.len()),
        };
        let length = match self.plan.traffic {
            Traffic::Mixed => random.random_range(0..self.plan.packet_flits),
            _ => self.plan.packet_flits - 1,
        };
        let header =
            packets::header(random, Kind::Write, self.deployment.addressing.id(target), length);
        let header = self
            .deployment
            .scatter(random, header)
            .with(SOURCE, self.deployment.addressing.id(port) as u64);
        packets::announced_by(random, header)
    }
}

impl Workload for Writes<'_> {
    fn step(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        let (saturated, flits) = (self.plan.load == 1.0, self.counted_flits(bench));
        for port in 0..self.waiting.len() {
            if !saturated && random.random_bool(self.plan.load / flits) {
                self.waiting[port] += 1;
                self.offered_packets += 1;
            }
            let input = Stream::request(port);
            if (saturated || self.waiting[port] > 0) && bench.sources[input].backlog() == 0 {
                self.waiting[port] = self.waiting[port].saturating_sub(1);
                bench.send(input, self.write(port, random));
            }
            let unacknowledged = bench.sources[Stream::response(port)].backlog();
            bench.sinks[input].stalled = unacknowledged >= MOST_UNACKNOWLEDGED;
        }
        bench.step()?;

        for index in 0..bench.deliveries().len() {
            let delivery = &bench.deliveries()[index];
            if let Stream { class: Class::Request, port } = delivery.output {
                let acknowledgement = response_to(delivery.packet.header(), Status::Ok);
                bench.send(Stream::response(port), Packet::new(acknowledgement, Vec::new()));
            }
        }
        Ok(())
    }

    fn tally(&self, bench: &Bench) -> Tally {
        let ports = bench.ports();
        let per_port = |flits: u64| flits as f64 / ports as f64;
        let delivered = Class::ALL.map(|class| {
            let outputs = Stream::of_class(class, ports);
            per_port(outputs.map(|output| bench.sinks[output].flits_taken()).sum())
        });
        Tally { offered: per_port(self.offered_packets) * self.counted_flits(bench), delivered }
    }
}

/// A random permutation in which no port is its own target.
fn ring(ports: usize, random: &mut Random) -> Vec<usize> {
    let mut order = Vec::from_iter(0..ports);
    order.shuffle(random);
    let mut targets = vec![0; ports];
    for (place, &port) in order.iter().enumerate() {
        targets[port] = order[(place + 1) % ports];
    }
    targets
}
