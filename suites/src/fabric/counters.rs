//! Every chip's counters: read at its management port, held against the golden fabric, and exported.

use std::collections::BTreeMap;
use std::fmt::Write;

use flitforge_fabric::{Device, Faults, GoldenFabric, Topology};
use flitforge_spec::registers::{
    self, CRC_ERRORS, FEC_CORRECTIONS, FIRST_BIN_END, Guard, LATENCY, LATENCY_BINS, PORT_STATUS,
    REPLAYS, Register, SNAPSHOT, STALLS, Scope, TLB_MISSES, WORDS_PER_COUNT, Window,
};
use flitforge_testbench::drivers::Access;
use flitforge_testbench::pins::load;
use flitforge_testbench::run::Meter;
use flitforge_testbench::{Checked, Error, Failure, FailureKind, Place};
use serde::Serialize;

use super::rack::Rack;
use crate::allowance;

/// Those that an untimed model cannot know.
const TIMED: [Register; 6] = [TLB_MISSES, CRC_ERRORS, REPLAYS, FEC_CORRECTIONS, STALLS, LATENCY];

/// The counters of every port that has a link. A switch that has failed has none.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Counters(Vec<Port>);

/// By switch, port and counter: how far a chip is ahead of the golden fabric.
#[derive(Default)]
pub(super) struct Excess(BTreeMap<(usize, usize, &'static str), i64>);

impl Excess {
    /// Adds what has come about between `before` and `after`.
    pub fn add_change(&mut self, before: &Self, after: &Self) {
        for (key, excess) in &after.0 {
            *self.0.entry(*key).or_default() += excess - before.0.get(key).unwrap_or(&0);
        }
    }

    /// A switch that fails loses its counts.
    pub fn forget_failed(&mut self, faults: &Faults) {
        self.0.retain(|&(switch, ..), _| faults.works(Device::Switch(switch)));
    }
}

#[derive(Clone, Debug, Serialize)]
struct Port {
    switch: usize,
    port: usize,
    neighbour: String,
    /// By the register's name in lower case.
    #[serde(flatten)]
    counts: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    latency: Vec<u64>,
}

fn counter_registers() -> impl Iterator<Item = &'static Register> + Clone {
    registers::ALL.iter().filter(|each| {
        (each.scope, each.access, each.guard)
            == (Scope::Port, registers::Access::ReadOnly, Guard::Open)
            && **each != PORT_STATUS
    })
}

impl Counters {
    pub(super) fn read(topology: &Topology, rack: &mut Rack, meter: &Meter) -> Checked<Self> {
        let chip = topology.chip().map_err(Error::other)?;
        let present = counter_registers().filter(|counter| counter.entries(chip) > 0);
        let words = present
            .clone()
            .flat_map(|it| (0..it.entries(chip) as usize).map(move |word| (it, word)));
        let switches = Vec::from_iter((0..topology.switches()).filter(|&it| rack.has_chip(it)));
        let far_ends = |switch| topology.far_ends(Device::Switch(switch));

        (0..allowance::COUNTING).try_for_each(|_| rack.step(meter))?;
        if SNAPSHOT.entries(chip) > 0 {
            let snapshot = vec![(SNAPSHOT.address(Window::AllPorts, 0), Access::write(1))];
            rack.access(switches.iter().map(|&it| (it, snapshot.clone())).collect(), meter)?;
        }
        let reads = |&switch: &usize| {
            let windows = (0..far_ends(switch).len()).map(|port| Window::Port(port as u8));
            let reads = windows.flat_map(|at| {
                words.clone().map(move |(it, word)| (it.address(at, word), Access::Read))
            });
            (switch, reads.collect())
        };
        let replies = rack.access(switches.iter().map(reads).collect(), meter)?;

        let mut ports = Vec::new();
        for (switch, replies) in switches.into_iter().zip(replies) {
            let Some(replies) = replies.into_iter().collect::<Option<Vec<_>>>() else {
                let place = Place::Apb(None);
                let failure = Failure::new(
                    FailureKind::Register,
                    rack.cycle(),
                    place,
                    "a counter",
                    "pslverr=1",
                );
                return Err(failure.of(Device::Switch(switch)).into());
            };
            let mut replies = &replies[..];
            for (port, far) in far_ends(switch).iter().enumerate() {
                let (counts, latency) = Default::default();
                let mut port = Port { switch, port, neighbour: far.to_string(), counts, latency };
                for counter in present.clone() {
                    let own;
                    (own, replies) = replies.split_at(counter.entries(chip) as usize);
                    let mut counts = own.chunks(WORDS_PER_COUNT).map(|words| load(words) as u64);
                    match *counter == LATENCY {
                        true => port.latency.extend(counts),
                        false => port
                            .counts
                            .extend(counts.next().map(|it| (counter.name.to_lowercase(), it))),
                    }
                }
                ports.push(port);
            }
        }
        Ok(Self(ports))
    }

    /// Each count that does not depend on time, with the golden fabric's.
    fn beside<'a>(
        &'a self,
        golden: &'a GoldenFabric,
    ) -> impl Iterator<Item = ((usize, usize, &'static str), [i64; 2])> {
        self.0.iter().flat_map(move |&Port { switch, port, ref counts, .. }| {
            counter_registers().filter(|it| !TIMED.contains(it)).filter_map(move |counter| {
                let actual = *counts.get(&counter.name.to_lowercase())? as i64;
                let address = counter.address(Window::Port(port as u8), 0);
                let expected = golden.switch(switch).peek(address).unwrap_or(0);
                Some(((switch, port, counter.name), [actual, expected.into()]))
            })
        })
    }

    pub(super) fn excess(&self, golden: &GoldenFabric) -> Excess {
        let excess = |(key, [actual, expected]): (_, [i64; 2])| (key, actual - expected);
        Excess(self.beside(golden).map(excess).collect())
    }

    /// The hash is part of the model, so this holds each trunk to its very packets. The golden
    /// fabric has not seen the `probes`.
    pub(super) fn check(&self, golden: &GoldenFabric, probes: &Excess, cycle: u64) -> Checked {
        for (key @ (switch, port, name), [actual, expected]) in self.beside(golden) {
            let expected = expected + probes.0.get(&key).unwrap_or(&0);
            if expected != actual {
                let (kind, place) = (FailureKind::Register, Place::Apb(Some(port)));
                let failure =
                    Failure::new(kind, cycle, place, format!("{name} = {expected}"), actual);
                return Err(failure.of(Device::Switch(switch)).into());
            }
        }
        Ok(())
    }

    /// In the text format of Prometheus.
    pub fn to_prometheus(&self) -> String {
        let mut text = String::new();
        let labels = |Port { switch, port, neighbour, .. }: &Port| {
            format!("switch=\"{switch}\",port=\"{port}\",neighbour=\"{neighbour}\"")
        };
        for counter in counter_registers() {
            let (key, mut samples) = (counter.name.to_lowercase(), String::new());
            let (mut name, mut about) = (format!("flitforge_{key}_total"), counter.about);
            if *counter == LATENCY {
                // Not a histogram, which would need a sum of latencies that the chip does not keep.
                name = "flitforge_requests_by_latency_total".into();
                about = "Requests that had left, in the first bin whose `below_cycles` they were below.";
            }
            for port in &self.0 {
                if let Some(count) = port.counts.get(&key) {
                    let _ = writeln!(samples, "{name}{{{}}} {count}", labels(port));
                }
                for (bin, count) in port.latency.iter().enumerate().filter(|_| *counter == LATENCY)
                {
                    let end = if bin + 1 < LATENCY_BINS {
                        (FIRST_BIN_END << bin).to_string()
                    } else {
                        "+Inf".into()
                    };
                    let _ = writeln!(
                        samples,
                        "{name}{{{},below_cycles=\"{end}\"}} {count}",
                        labels(port)
                    );
                }
            }
            if !samples.is_empty() {
                let _ = write!(text, "# HELP {name} {about}\n# TYPE {name} counter\n{samples}");
            }
        }
        text
    }
}
