//! The result of a fabric's co-simulation.

use std::fmt;

use flitforge_fabric::{Topology, format_devices};
use flitforge_testbench::run::{Ending, Meter, SimulatorKind};
use flitforge_testbench::{Failure, Verdict};
use serde::Serialize;
use serde_json::json;

use super::Counters;

/// It serialises to the JSON of `fabric cosim`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether `verdict` is [`Verdict::Passed`].
    pub passed: bool,
    /// The worst of the phases' verdicts.
    pub verdict: Verdict,
    /// The topology's name.
    pub system: String,
    /// How many GPUs it has.
    pub gpus: usize,
    /// How many switches it has.
    pub switches: usize,
    /// Packets that were checked as they reached a GPU.
    pub packets: u64,
    /// Clock cycles simulated, of all chips side by side.
    pub cycles: u64,
    /// What ran the chips.
    pub simulator: SimulatorKind,
    /// The seed that was used.
    pub seed: u64,
    /// What ran, up to the first that did not pass.
    pub phases: Vec<Phase>,
    /// As they stood at the end, if the run got there on RTL.
    pub counters: Counters,
}

/// The programming of one change, one test after it, or the reading of the counters.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Phase {
    /// The latest change.
    pub stage: String,
    /// `program`, a test's name, `counters`, or `deliveries` if there were none to check.
    pub name: &'static str,
    /// How it ended.
    pub verdict: Verdict,
    /// The packets that it checked. While programming, those of the jobs that ran on.
    pub packets: u64,
    /// The cycles that it simulated.
    pub cycles: u64,
    /// What failed, if it did.
    pub failure: Option<Failure>,
    /// Why it is inconclusive, if it is.
    pub reason: Option<&'static str>,
}

impl Phase {
    pub(super) fn new(stage: &str, name: &'static str, ending: Ending, meter: &Meter) -> Self {
        let (Ending { verdict, failure, reason }, stage) = (ending, stage.to_owned());
        Self {
            stage,
            name,
            verdict,
            packets: meter.packets(),
            cycles: meter.cycles(),
            failure,
            reason,
        }
    }
}

impl Report {
    /// The file of `--counters`.
    pub fn counters_as_json(&self) -> String {
        format!("{:#}\n", json!({ "format": 1, "system": self.system, "ports": self.counters }))
    }

    pub(super) fn new(
        topology: &Topology,
        simulator: SimulatorKind,
        seed: u64,
        phases: Vec<Phase>,
        counters: Counters,
    ) -> Self {
        let packets = phases.iter().map(|phase| phase.packets).sum();
        let at_best = if packets == 0 { Verdict::Inconclusive } else { Verdict::Passed };
        let verdict = phases.iter().map(|phase| phase.verdict).fold(at_best, Verdict::max);
        Self {
            passed: verdict == Verdict::Passed,
            verdict,
            system: topology.name().to_owned(),
            gpus: topology.gpus(),
            switches: topology.switches(),
            packets,
            cycles: phases.iter().map(|phase| phase.cycles).sum(),
            simulator,
            seed,
            phases,
            counters,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for phases in self.phases.chunk_by(|a, b| a.stage == b.stage && b.name != "program") {
            writeln!(f, "{}", phases[0].stage)?;
            for Phase { name, verdict, packets, cycles, failure, reason, .. } in phases {
                let reason = reason.map(|reason| format!("  {reason}")).unwrap_or_default();
                writeln!(
                    f,
                    "  {name:<17}{verdict:<12}{packets:>9} packets{cycles:>9} cycles{reason}"
                )?;
                failure.iter().try_for_each(|failure| writeln!(f, "\n{name}: {failure}"))?;
            }
        }
        let Self { verdict, system, gpus, switches, packets, cycles, simulator, seed, .. } = self;
        write!(f, "\n{verdict}: {system}, {}; ", format_devices(*gpus, *switches))?;
        write!(f, "{packets} packets in {cycles} cycles; simulator {simulator}, seed {seed}")
    }
}
