//! Runs one test at a time, for callers that do their own scheduling.

use std::time::Instant;

use flitforge_spec::Config;

use super::panics;
use super::report::TestReport;
use crate::Error;
use crate::bench::Rig;
use crate::coverage::Bins;
use crate::run::{Build, Ending, Goal, Launch, Meter, Setup, SimulatorKind};
use crate::test::Test;

const DEFAULT_PACKETS_PER_PORT: u64 = 2500;

pub(super) fn default_packets(config: &Config) -> u64 {
    DEFAULT_PACKETS_PER_PORT * config.ports() as u64
}

/// Runs one test, as [`run`](super::run) does by default, on chips that the caller powers up.
/// A panic is the caller's too.
pub fn run_test(
    config: &Config,
    test: &Test,
    setup: &Setup,
    launcher: &dyn Launch,
    deadline: Option<Instant>,
) -> Result<TestReport, Error> {
    let (meter, started) =
        (&Meter::new(test.name(), Goal::Unknown, deadline, &|_| {}), Instant::now());
    let launcher = crate::run::WithLateReset::new(config, launcher);
    let rig = Rig::launched_by(&launcher, config, setup, meter);
    let stop = test.run(&rig, setup.seed, test.quota(default_packets(config), false)).err();
    Ok(TestReport::new(test.name(), Ending::of(stop, String::new())?, meter, started.elapsed()))
}

/// Runs one test after another on one build. Nothing here has a time limit, so its process needs one.
pub struct Runner(Build);

impl Runner {
    /// Builds the chip.
    pub fn new(config: &Config, setup: &Setup) -> Result<Self, Error> {
        let setup = Setup { time_limit: None, waves: None, log: None, ..setup.clone() };
        Build::unasked(config, &setup, &|_| {}).map(Self)
    }

    /// Refuses a user's Verilog that says it is of another revision. Like a test, this runs it.
    pub fn check_revision(&self) -> Result<(), Error> {
        self.0.check_revision()
    }

    /// What runs the chip.
    pub fn simulator(&self) -> SimulatorKind {
        self.0.simulator()
    }

    /// The simulator's version, and a hash of the Verilog.
    pub fn identity(&self) -> String {
        self.launcher().identity().into()
    }

    /// What can be covered: nothing, unless the set-up asks for coverage.
    pub fn bins(&self) -> Bins {
        match self.0.setup.coverage {
            true => Bins::new(&self.0.config, self.launcher().code_points().as_ref()),
            false => Bins::default(),
        }
    }

    /// The test's result, and the numbers of the bins that it, or maybe an earlier one, reached.
    pub fn run(
        &self,
        test: &Test,
        seed: u64,
        packets: Option<u64>,
    ) -> Result<(TestReport, Vec<usize>), Error> {
        let (Build { config, setup, .. }, started) = (&self.0, Instant::now());
        let meter = &Meter::new(test.name(), Goal::Unknown, None, &|_| {});
        let quota = test.quota(packets.unwrap_or(default_packets(config)), false);
        let stop =
            panics::contain(meter, || test.run(&Rig::new(&self.0, meter)?, seed, quota)).err();
        let ending = Ending::of(stop, String::new())?;
        let report = TestReport::new(test.name(), ending, meter, started.elapsed());
        let hits =
            || Bins::hits(config, &meter.take_events(), self.launcher().code_points().as_ref());
        Ok((report, if setup.coverage { hits() } else { Vec::new() }))
    }

    fn launcher(&self) -> &dyn Launch {
        self.0.launcher().expect("there is no time limit")
    }
}
