//! Runs the named tests on a chip.

mod junit;
mod report;
mod suite;

use std::time::Instant;

use flitforge_spec::Config;

pub use self::report::{Report, TestReport};
pub use self::suite::Test;
use crate::bench::Rig;
use crate::coverage::Events;
use crate::engine::{Build, Launch};
use crate::progress::{Goal, Meter};
use crate::verdict::{Ending, Stop};
use crate::{Cable, Coverage, Error, Progress, Setup};

const DEFAULT_PACKETS_PER_PORT: u64 = 2500;

/// What to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How to simulate.
    pub setup: Setup,
    /// Runs only the tests whose names contain this.
    pub filter: Option<String>,
    /// The last test, which without a filter is the random traffic, goes on until it has checked
    /// this many packets. By default the random traffic has 2,500 a port, and others run once.
    pub packets: Option<u64>,
}

/// Every test, in the order in which they run. A chip runs those that are for it.
pub fn tests() -> &'static [Test] {
    suite::TESTS
}

pub(crate) fn test_names() -> String {
    Vec::from_iter(tests().iter().map(Test::name)).join(", ")
}

/// Builds the chip and runs the selected tests, each from power-up, and all even if one fails.
pub fn run(
    config: &Config,
    options: &Options,
    progress: impl Fn(&Progress),
) -> Result<Report, Error> {
    run_on(config, options, &progress, || Build::new(config, &options.setup))
}

pub(crate) fn run_on(
    config: &Config,
    options: &Options,
    progress: &dyn Fn(&Progress),
    build: impl FnOnce() -> Result<Build, Error>,
) -> Result<Report, Error> {
    let setup = &options.setup;
    let selected = select(config, options.filter.as_deref().unwrap_or_default())?;
    if options.packets == Some(0) {
        return Err(Error::bad_option("packets", 0, "at least 1"));
    }
    let packets = options.packets.unwrap_or(DEFAULT_PACKETS_PER_PORT * config.ports() as u64);
    setup.cable.check(config)?;
    let deadline = setup.begin()?;
    progress(&Progress::BUILDING);
    let Build { simulator, launcher } = build()?;

    let mut waves = setup.waves.as_deref();
    let (mut reports, mut replays, mut events) = (Vec::new(), 0, Events::default());
    for (index, test) in selected.iter().enumerate() {
        let is_last = index + 1 == selected.len();
        let quota = test.quota(packets, is_last && options.packets.is_some());
        let goal = quota.map_or(Goal::Unknown, Goal::Packets);
        let meter = Meter::new(test.name(), goal, deadline, progress);
        let started = Instant::now();
        let stop = match launcher.as_deref() {
            Some(launcher) => {
                let cable = if test.takes_cable() { setup.cable } else { Cable::default() };
                let rig = Rig { config, launcher, cable, waves, meter: &meter };
                test.run(&rig, setup.seed, quota.unwrap_or(1)).err()
            }
            None => Some(Stop::TIME_UP),
        };

        let selection = format!("--test {} --seed {} --packets {packets}", test.name(), setup.seed);
        let ending = Ending::of(stop, setup.replay("cosim", &selection, simulator))?;
        if ending.failure.is_some() {
            // Each chip writes the file anew, so this keeps the failing trace.
            waves = None;
        }
        replays += if test.takes_cable() { meter.replays() } else { 0 };
        reports.push(TestReport::new(test.name(), ending, &meter, started.elapsed()));
        events.extend(meter.take_events());
    }
    let code = launcher.and_then(|launcher| launcher.code_points());
    let coverage = setup.coverage.then(|| Coverage::new(config, &events, code.as_ref()));
    Ok(Report { coverage, ..Report::new(simulator, setup.seed, replays, reports) })
}

/// Runs one test, as [`run`] does by default, on chips that the caller powers up.
#[doc(hidden)]
pub fn run_test(
    config: &Config,
    test: &Test,
    seed: u64,
    launcher: &dyn Launch,
    deadline: Option<Instant>,
) -> Result<TestReport, Error> {
    let (meter, started) =
        (&Meter::new(test.name(), Goal::Unknown, deadline, &|_| {}), Instant::now());
    let rig = Rig { config, launcher, cable: Cable::default(), waves: None, meter };
    let quota = test.quota(DEFAULT_PACKETS_PER_PORT * config.ports() as u64, false);
    let ending = Ending::of(test.run(&rig, seed, quota.unwrap_or(1)).err(), String::new())?;
    Ok(TestReport::new(test.name(), ending, meter, started.elapsed()))
}

/// The tests for this chip whose names contain `filter`.
#[doc(hidden)]
pub fn select(config: &Config, filter: &str) -> Result<Vec<&'static Test>, Error> {
    let named = || tests().iter().filter(|test| test.name().contains(filter));
    let selected = Vec::from_iter(named().filter(|test| test.unmet_need(config).is_none()));
    if !selected.is_empty() {
        return Ok(selected);
    }
    Err(match named().find_map(|test| Some((test.name(), test.unmet_need(config)?))) {
        Some((test, needs)) => Error::TestNotForChip { test, needs },
        None => Error::NoSuchTest { filter: filter.to_owned() },
    })
}
