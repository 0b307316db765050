//! Runs one test after another on one build, each with a seed of its own.

use std::time::Instant;

use flitforge_spec::Config;

use super::{Test, TestReport, default_packets};
use crate::bench::Rig;
use crate::engine::{Build, Launch};
use crate::progress::{Goal, Meter};
use crate::verdict::Ending;
use crate::{Bins, Error, Setup, SimulatorKind};

/// A chip that is built. Nothing here has a time limit, so its process needs one.
pub struct Runner {
    config: Config,
    setup: Setup,
    simulator: SimulatorKind,
    launcher: Box<dyn Launch>,
}

impl Runner {
    /// Builds the chip.
    pub fn new(config: &Config, setup: &Setup) -> Result<Self, Error> {
        let setup = Setup { time_limit: None, ..setup.clone() };
        setup.engine.check_manifest()?;
        let Build { simulator, launcher } = Build::unasked(config, &setup)?;
        let launcher = launcher.expect("there is no time limit");
        Ok(Self { config: config.clone(), setup, simulator, launcher })
    }

    /// Refuses a user's Verilog that says it is of another revision. Like a test, this runs it.
    pub fn check_revision(&self) -> Result<(), Error> {
        self.setup.engine.check_register(&self.config, &*self.launcher)
    }

    /// What runs the chip.
    pub fn simulator(&self) -> SimulatorKind {
        self.simulator
    }

    /// The simulator's version, and a hash of the Verilog.
    pub fn identity(&self) -> String {
        self.launcher.identity().into()
    }

    /// What can be covered: nothing, unless the set-up asks for coverage.
    pub fn bins(&self) -> Bins {
        match self.setup.coverage {
            true => Bins::new(&self.config, self.launcher.code_points().as_ref()),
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
        let (config, launcher, started) = (&self.config, &*self.launcher, Instant::now());
        let meter = &Meter::new(test.name(), Goal::Unknown, None, &|_| {});
        let rig = Rig { config, launcher, cable: test.cable(self.setup.cable), waves: None, meter };
        let quota = test.quota(packets.unwrap_or(default_packets(config)), false);
        let ending = Ending::of(test.run(&rig, seed, quota.unwrap_or(1)).err(), String::new())?;
        let report = TestReport::new(test.name(), ending, meter, started.elapsed());
        let hits = || Bins::hits(config, &meter.take_events(), launcher.code_points().as_ref());
        Ok((report, if self.setup.coverage { hits() } else { Vec::new() }))
    }
}
