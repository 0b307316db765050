//! The result of a measurement.

use std::fmt;

use flitforge_testbench::run::{Ending, Meter, SimulatorKind};
use flitforge_testbench::{Failure, Verdict};
use serde::Serialize;

use super::{Options, Traffic};

/// The result of a run. It serialises to the JSON of `perf`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether `verdict` is [`Verdict::Passed`].
    pub passed: bool,
    /// Whether the checks held. It says nothing of whether the figures are good.
    pub verdict: Verdict,
    /// The pattern that was sent.
    pub traffic: Traffic,
    /// The data asked for in each packet.
    pub bytes: usize,
    /// What was measured, if the run passed.
    #[serde(flatten)]
    pub figures: Option<Figures>,
    /// Packets checked in the whole run.
    pub packets: u64,
    /// Clock cycles in the whole run.
    pub cycles: u64,
    /// How often either end of a link went back to send again, in the whole run.
    pub replays: u64,
    /// What ran the chip.
    pub simulator: SimulatorKind,
    /// The seed that was used.
    pub seed: u64,
    /// What failed, if anything did.
    pub failure: Option<Failure>,
    /// Why the run is inconclusive, if it is.
    pub reason: Option<&'static str>,
    /// What the waves and the log hold, a line each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// What was measured after the warm-up.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// What the sources had to send, in the units of `throughput`.
    pub offered: f64,
    /// Flits that left, ÷ port-cycles: on streams, those of the busier class alone.
    /// For a broadcast, the flits that reached
    /// each member in a cycle; for the other collectives, the flits of the buffer done in a cycle.
    pub throughput: f64,
    /// The data in them, as GB/s a port at the configuration's clock.
    pub payload_gb_s: f64,
    /// The latency of a lone header through the idle switch.
    pub min_latency_cycles: u64,
    /// The latency of the requests.
    pub latency_cycles: Latency,
    /// Under a hotspot, each port's fraction of the writes that left.
    pub shares: Option<Vec<f64>>,
    /// Cycles of traffic before the measurement.
    pub warmup_cycles: u64,
    /// Cycles measured.
    pub measured_cycles: u64,
    /// The speed of the simulation in those cycles, testbench included.
    pub cycles_per_second: f64,
}

/// Cycles from the edge that takes a header to the first on which it can be taken at the output,
/// to three significant digits.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Latency {
    /// The mean.
    pub mean: f64,
    /// The 50th percentile.
    pub median: u64,
    /// The 99th percentile.
    pub p99: u64,
    /// The longest.
    pub max: u64,
}

impl Report {
    pub(super) fn new(
        options: &Options,
        simulator: SimulatorKind,
        meter: &Meter,
        Ending { verdict, failure, reason }: Ending,
        figures: Option<Figures>,
    ) -> Self {
        Self {
            passed: verdict == Verdict::Passed,
            verdict,
            traffic: options.traffic,
            bytes: options.bytes,
            figures,
            packets: meter.packets(),
            cycles: meter.cycles(),
            replays: meter.replays(),
            simulator,
            seed: options.setup.seed,
            failure,
            reason,
            notes: Vec::new(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { verdict, traffic, bytes, packets, cycles, simulator, seed, .. } = self;
        let up_to = if *traffic == Traffic::Mixed { "up to " } else { "" };
        writeln!(f, "traffic       {traffic}, {up_to}{bytes} bytes a packet")?;
        if let Some(figures) = &self.figures {
            write!(f, "{figures}")?;
        }
        if let Some(failure) = &self.failure {
            writeln!(f, "\n{failure}")?;
        }
        if !self.notes.is_empty() {
            writeln!(f, "\n{}", self.notes.join("\n"))?;
        }
        let reason = self.reason.map(|reason| format!("{reason}; ")).unwrap_or_default();
        write!(f, "\n{verdict}: {reason}")?;
        write!(f, "{packets} packets in {cycles} cycles; simulator {simulator}, seed {seed}")
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { offered, throughput, payload_gb_s, warmup_cycles, measured_cycles, .. } = self;
        let Latency { mean, median, p99, max } = self.latency_cycles;
        writeln!(f, "measured      {measured_cycles} cycles, after {warmup_cycles} of warm-up")?;
        writeln!(f, "offered       {offered:.4} flits a port and cycle")?;
        writeln!(f, "throughput    {throughput:.4}, or {payload_gb_s:.1} GB/s of data a port")?;
        writeln!(f, "idle latency  {} cycles", self.min_latency_cycles)?;
        writeln!(f, "latency       mean {mean:.1}, median {median}, p99 {p99}, max {max} cycles")?;
        if let Some(shares) = &self.shares {
            let relative = shares.iter().map(|share| share * shares.len() as f64);
            let least = relative.clone().fold(f64::INFINITY, f64::min);
            let most = relative.fold(0.0, f64::max);
            writeln!(f, "shares        {least:.3} to {most:.3} of an equal share")?;
        }
        writeln!(f, "speed         {:.0} cycles/s", self.cycles_per_second)
    }
}
