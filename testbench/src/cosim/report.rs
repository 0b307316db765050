//! The result of a co-simulation.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::edits::Edits;
use crate::coverage::Coverage;
use crate::run::{Ending, Meter, Reached, SimulatorKind};
use crate::{Failure, Verdict};

/// The result of a run. It serialises to the JSON of `cosim`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether `verdict` is [`Verdict::Passed`].
    pub passed: bool,
    /// The worst of the tests' verdicts.
    pub verdict: Verdict,
    /// Packets that were forwarded, refused or dropped under the scoreboard's eye.
    pub packets: u64,
    /// Clock cycles simulated.
    pub cycles: u64,
    /// How often either end of a link went back to send again, in the tests that
    /// [take the cable](crate::Test::takes_cable) of the options.
    pub replays: u64,
    /// What ran the chip.
    pub simulator: SimulatorKind,
    /// The seed that was used.
    pub seed: u64,
    /// Each selected test.
    pub tests: Vec<TestReport>,
    /// How far each counter has counted, and the longest of each limit that has run out.
    pub reached: Reached,
    /// What a pass does not speak for, a line each.
    pub unreached: Vec<String>,
    /// If it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// Of a user's Verilog, if the caller has compared it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edits: Option<Edits>,
    /// What the waves and the log hold, a line each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// The result of one test.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TestReport {
    /// The test's name.
    pub name: &'static str,
    /// How it ended.
    pub verdict: Verdict,
    /// The packets that it checked.
    pub packets: u64,
    /// The cycles that it simulated.
    pub cycles: u64,
    /// The replays on its links.
    pub replays: u64,
    /// The time that it took.
    pub seconds: f64,
    /// What failed, if it did.
    pub failure: Option<Failure>,
    /// Why it is inconclusive, if it is.
    pub reason: Option<&'static str>,
}

impl TestReport {
    pub(super) fn new(name: &'static str, ending: Ending, meter: &Meter, took: Duration) -> Self {
        let Ending { verdict, failure, reason } = ending;
        let (packets, cycles, seconds) = (meter.packets(), meter.cycles(), took.as_secs_f64());
        Self { name, verdict, packets, cycles, replays: meter.replays(), seconds, failure, reason }
    }
}

impl Report {
    pub(super) fn new(
        simulator: SimulatorKind,
        seed: u64,
        replays: u64,
        tests: Vec<TestReport>,
    ) -> Self {
        let verdict = tests.iter().map(|test| test.verdict).max().unwrap_or(Verdict::Inconclusive);
        Self {
            passed: verdict == Verdict::Passed,
            verdict,
            packets: tests.iter().map(|test| test.packets).sum(),
            cycles: tests.iter().map(|test| test.cycles).sum(),
            replays,
            simulator,
            seed,
            tests,
            reached: Reached::new(),
            unreached: Vec::new(),
            coverage: None,
            edits: None,
            notes: Vec::new(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for TestReport { name, verdict, packets, cycles, reason, .. } in &self.tests {
            let reason = reason.map(|reason| format!("  {reason}")).unwrap_or_default();
            writeln!(f, "{name:<18} {verdict:<12}{packets:>9} packets{cycles:>9} cycles{reason}")?;
        }
        for test in &self.tests {
            if let Some(failure) = &test.failure {
                writeln!(f, "\n{}: {failure}", test.name)?;
            }
        }
        self.coverage.iter().try_for_each(|coverage| write!(f, "\n{coverage}"))?;
        if self.passed && !self.unreached.is_empty() {
            writeln!(f, "\nNot reached:\n  {}", self.unreached.join("\n  "))?;
        }
        self.edits.iter().try_for_each(|edits| write!(f, "\n{edits}"))?;
        if !self.notes.is_empty() {
            writeln!(f, "\n{}", self.notes.join("\n"))?;
        }
        let Self { verdict, packets, cycles, simulator, seed, tests, .. } = self;
        let count = |verdict| tests.iter().filter(|test| test.verdict == verdict).count();
        write!(f, "\n{verdict}: {} of {} tests passed", count(Verdict::Passed), tests.len())?;
        if let failed @ 1.. = count(Verdict::Failed) {
            write!(f, " and {failed} failed")?;
        }
        write!(f, "; {packets} packets in {cycles} cycles")?;
        if self.replays > 0 {
            write!(f, ", with {} replays", self.replays)?;
        }
        write!(f, "; simulator {simulator}, seed {seed}")
    }
}
