//! Who sends to whom, and when.

use std::fmt;

use flitforge_models::{Packet, response_to};
use flitforge_spec::packet::header::SOURCE;
use flitforge_spec::packet::{Class, Kind, Status};
use rand::Rng;
use rand::seq::SliceRandom;
use serde::Serialize;

use super::Plan;
use crate::bench::Bench;
use crate::random::Random;
use crate::stimulus::{Addressing, packets};
use crate::stream::Stream;
use crate::verdict::Checked;

/// A target stops taking writes while it has this many acknowledgements to send.
const MOST_UNACKNOWLEDGED: usize = 1024;

/// A pattern of writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Traffic {
    /// Each packet goes to a random port, which may be its own.
    #[default]
    Uniform,
    /// Each port sends to one other, and no two to the same.
    Permutation,
    /// Every port sends to port 0.
    Hotspot,
}

impl Traffic {
    /// Every pattern.
    pub const ALL: &[Self] = &[Self::Uniform, Self::Permutation, Self::Hotspot];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Permutation => "permutation",
            Self::Hotspot => "hotspot",
        }
    }
}

impl fmt::Display for Traffic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Sends a plan's writes, and acknowledges them.
pub(super) struct Generator<'a> {
    plan: &'a Plan,
    addressing: Addressing,
    /// By port: where it sends, unless that is random.
    targets: Option<Vec<usize>>,
    /// By port: writes that have been offered and not yet begun. A count needs no memory.
    waiting: Vec<u64>,
    pub offered_packets: u64,
}

impl<'a> Generator<'a> {
    pub fn new(plan: &'a Plan, ports: usize, addressing: Addressing, random: &mut Random) -> Self {
        let targets = match plan.traffic {
            Traffic::Uniform => None,
            Traffic::Permutation => Some(ring(ports, random)),
            Traffic::Hotspot => Some(vec![0; ports]),
        };
        Self { plan, addressing, targets, waiting: vec![0; ports], offered_packets: 0 }
    }

    pub fn step(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        let (saturated, flits) = (self.plan.load == 1.0, self.plan.packet_flits);
        for port in 0..self.waiting.len() {
            if !saturated && random.random_bool(self.plan.load / flits as f64) {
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

    fn write(&self, port: usize, random: &mut Random) -> Packet {
        let target = match &self.targets {
            Some(targets) => targets[port],
            None => random.random_range(0..self.waiting.len()),
        };
        let header = packets::header(
            random,
            Kind::Write,
            self.addressing.id(target),
            self.plan.packet_flits - 1,
        );
        packets::announced_by(random, header.with(SOURCE, self.addressing.id(port) as u64))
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
