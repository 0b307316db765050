//! What came of timing the partitions.

use std::fmt;

use flitforge_spec::Config;
use flitforge_spec::clock::{UNCERTAINTY, period_ps};
use serde::Serialize;

use super::surroundings::Surroundings;

/// Of a design without wires, and with an ideal clock.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// The least that every partition meets.
    pub period_ps: f64,
    /// The same with the constraints' clock uncertainty.
    pub period_with_uncertainty_ps: f64,
    /// What `clock_ghz` asks for.
    pub clock_ps: f64,
    /// Whether that is enough, with the uncertainty.
    pub meets_clock: bool,
    /// What was assumed.
    #[serde(flatten)]
    pub surroundings: Surroundings,
    /// The slowest first.
    pub partitions: Vec<PartitionTiming>,
}

/// One partition, timed alone.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PartitionTiming {
    /// Its name.
    pub module: String,
    /// How many there are in the whole design.
    pub instances: usize,
    /// The least that it meets, rounded up.
    pub period_ps: f64,
    /// Of one, without its RAMs, in the library's unit.
    pub area: f64,
    /// When the input comes that has the most buffers in front of it.
    pub latest_input_ps: f64,
    /// The input, flip-flop or RAM at the start of its worst path.
    pub from: String,
    /// The same for its end.
    pub to: String,
    /// That path.
    pub path: Vec<Step>,
}

/// A point on a path.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// A port, or a cell's pin.
    pub pin: String,
    /// That cell's type, or the port's direction.
    pub cell: String,
    /// After the clock's edge.
    pub arrival_ps: f64,
}

impl Timing {
    pub(super) fn new(
        config: &Config,
        surroundings: Surroundings,
        mut partitions: Vec<PartitionTiming>,
    ) -> Self {
        partitions.sort_by(|a, b| b.period_ps.total_cmp(&a.period_ps));
        let (clock_ps, period_ps) = (period_ps(config), partitions[0].period_ps);
        let period_with_uncertainty_ps = (period_ps / (1.0 - UNCERTAINTY)).ceil();
        let meets_clock = period_with_uncertainty_ps <= clock_ps;
        Self {
            period_ps,
            period_with_uncertainty_ps,
            clock_ps,
            meets_clock,
            surroundings,
            partitions,
        }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{:<34}instances  period, ps         area  worst path", "partition")?;
        for PartitionTiming { module, instances, period_ps, area, from, to, .. } in &self.partitions
        {
            writeln!(f, "{module:<37}{instances:>6}{period_ps:>12}{area:>13.0}  {from} to {to}")?;
        }
        let slowest = &self.partitions[0];
        writeln!(f, "\nThe worst path of {}, in ps:", slowest.module)?;
        for Step { pin, cell, arrival_ps } in &slowest.path {
            writeln!(f, "{arrival_ps:>8.0}  {pin} ({cell})")?;
        }
        let Self { period_ps, period_with_uncertainty_ps, clock_ps, .. } = self;
        writeln!(
            f,
            "\nWithout wires it needs {period_ps} ps, or {period_with_uncertainty_ps} ps with the constraints' \
             {:.0}% of uncertainty. So it {} the {clock_ps:.0} ps of `clock_ghz`.",
            100.0 * UNCERTAINTY,
            if self.meets_clock { "meets" } else { "does NOT meet" }
        )
    }
}
