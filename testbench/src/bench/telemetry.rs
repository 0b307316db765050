//! The bench's own counts of each port's traffic, and what a snapshot of the chip's may hold.

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::{
    FIRST_BIN_END, FLITS_IN, FLITS_OUT, LATENCY, LATENCY_BINS, PACKETS_IN, PACKETS_OUT, REDUCTIONS,
    Register, STALLS, WORDS_PER_COUNT,
};

use crate::allowance;
use crate::pins::set_bits;
use crate::scoreboard::{Delivery, Seen};
use crate::stream::Stream;
use crate::target::Target;

/// How far the chip's counts may be ahead of what a link's pins have shown.
const LINK_LEAD: u64 = 2 * MAX_PACKET_FLITS as u64;

/// In the order of [`REGISTERS`].
#[derive(Clone, Copy)]
pub(super) enum Count {
    FlitsIn,
    FlitsOut,
    PacketsIn,
    PacketsOut,
    Stalls,
    Reductions,
}

const REGISTERS: [Register; 7] =
    [FLITS_IN, FLITS_OUT, PACKETS_IN, PACKETS_OUT, STALLS, REDUCTIONS, LATENCY];
const FIRST_BIN: usize = REGISTERS.len() - 1;

/// The least and the most that a count may be.
type Bounds = [u64; 2];
type Counts = [Bounds; FIRST_BIN + LATENCY_BINS];

pub(super) struct Telemetry {
    /// By port.
    running: Vec<Counts>,
    snapshots: Vec<Counts>,
    has_links: bool,
    /// The stages that the user may have put between a link's pins and what the chip counts.
    stages: u64,
}

impl Telemetry {
    pub fn new(config: &Config, added_latency: u64) -> Self {
        let zeros = vec![Counts::default(); config.ports()];
        let has_links = config.has(Feature::Links);
        let stages = if has_links { added_latency } else { 0 };
        Self { running: zeros.clone(), snapshots: zeros, has_links, stages }
    }

    pub fn count(&mut self, port: usize, count: Count) {
        self.add(port, count, 1);
    }

    pub fn add(&mut self, port: usize, count: Count, events: u64) {
        self.running[port][count as usize].iter_mut().for_each(|bound| *bound += events);
    }

    /// An event that no pin confirms.
    pub fn allow(&mut self, port: usize, count: Count) {
        self.running[port][count as usize][1] += 1;
    }

    /// `seen` has left in full, and the scoreboard has made `deliveries` of it.
    pub fn count_departure(&mut self, output: Stream, seen: &Seen, deliveries: &[Delivery]) {
        self.count(output.port, Count::PacketsOut);
        let latency = match deliveries {
            [only] if only.is_certain => Some(only.latency + seen.taken - seen.offered),
            _ => None,
        };
        self.count_header(output, latency);
    }

    /// A header has left, after so many cycles if that is known.
    pub fn count_header(&mut self, output: Stream, latency: Option<u64>) {
        if output.class == Class::Response {
            return;
        }
        let bin = |cycles: u64| {
            ((2 * cycles / FIRST_BIN_END).max(1).ilog2() as usize).min(LATENCY_BINS - 1)
        };
        let less = if self.has_links { allowance::UNCOUNTED } else { 0..=0 };
        let [first, last] = latency.map_or([0, LATENCY_BINS - 1], |cycles| {
            [less.end() + self.stages, *less.start()].map(|less| bin(cycles.saturating_sub(less)))
        });
        for [least, most] in &mut self.running[output.port][FIRST_BIN..][first..=last] {
            *least += u64::from(first == last);
            *most += 1;
        }
    }

    /// The write that takes a snapshot at `ports` has ended. Unless the chip `was_idle`, the pins do
    /// not tell which events came before its edge.
    pub fn take_snapshot(&mut self, ports: u128, was_idle: bool) {
        let lead = 2 * self.stages + if self.has_links { LINK_LEAD } else { 0 };
        for port in set_bits(ports) {
            for (snapshot, running) in self.snapshots[port].iter_mut().zip(self.running[port]) {
                *snapshot = if was_idle { running } else { [snapshot[0], running[1] + lead] };
            }
        }
    }

    /// What `target` should read, if it is a count: `actual`, if it may. It must then stay so.
    pub fn read(&mut self, target: &Target, actual: u32) -> Option<u32> {
        let count = REGISTERS.iter().position(|each| each == target.register)?
            + target.index / WORDS_PER_COUNT;
        let bounds = &mut self.snapshots[target.ports.trailing_zeros() as usize][count];
        if target.index % WORDS_PER_COUNT == 1 {
            return Some((bounds[0] >> 32) as u32);
        }
        let value = (bounds[0] + u64::from(actual.wrapping_sub(bounds[0] as u32))).min(bounds[1]);
        *bounds = [value; 2];
        Some(value as u32)
    }
}
