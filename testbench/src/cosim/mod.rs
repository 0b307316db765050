//! Runs the named tests on a chip.

mod junit;
mod report;
mod runner;
mod suite;
mod workers;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use flitforge_files::Draft;
use flitforge_spec::Config;

pub use self::report::{Report, TestReport};
#[doc(hidden)]
pub use self::runner::Runner;
pub use self::suite::Test;
use crate::bench::Rig;
use crate::coverage::Events;
use crate::engine::{Build, Launch};
use crate::progress::{Goal, Meter};
use crate::setup::keep_waves;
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

/// Every test, in the order in which they start. A chip runs those that are for it.
pub fn tests() -> &'static [Test] {
    suite::TESTS
}

fn default_packets(config: &Config) -> u64 {
    DEFAULT_PACKETS_PER_PORT * config.ports() as u64
}

pub(crate) fn test_names() -> String {
    Vec::from_iter(tests().iter().map(Test::name)).join(", ")
}

/// Builds the chip and runs the selected tests on all cores, each from power-up, and all even if one
/// fails.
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
    let packets = options.packets.unwrap_or(default_packets(config));
    setup.cable.check(config)?;
    let (deadline, waves) = (setup.begin()?, setup.draft_waves()?);
    progress(&Progress::BUILDING);
    let Build { simulator, launcher } = build()?;

    // Each chip writes the waves anew, so tests then take turns, and the first failing trace is kept.
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let (workers, has_failed) =
        (if setup.waves.is_some() { 1 } else { cores }, AtomicBool::new(false));
    let results = workers::run_all(&selected, workers, progress, |index, progress| {
        let (test, waves) = (
            selected[index],
            waves.as_ref().map(Draft::path).filter(|_| !has_failed.load(Relaxed)),
        );
        let is_last = index + 1 == selected.len();
        let quota = test.quota(packets, is_last && options.packets.is_some());
        let goal = quota.map_or(Goal::Unknown, Goal::Packets);
        let meter = Meter::new(test.name(), goal, deadline, progress);
        let started = Instant::now();
        let stop = match launcher.as_deref() {
            Some(launcher) => {
                let cable = test.cable(setup.cable);
                let rig = Rig { config, launcher, cable, waves, meter: &meter };
                test.run(&rig, setup.seed, quota.unwrap_or(1)).err()
            }
            None => Some(Stop::TIME_UP),
        };

        // Alone it is the last test, and a number of packets that it did not have would change it.
        let size = quota.map(|packets| format!(" --packets {packets}")).unwrap_or_default();
        let selection = format!("--test {} --seed {}{size}", test.name(), setup.seed);
        let ending = Ending::of(stop, setup.replay("cosim", &selection, simulator))?;
        has_failed.fetch_or(ending.failure.is_some(), Relaxed);
        let replays = if test.takes_cable() { meter.replays() } else { 0 };
        let report = TestReport::new(test.name(), ending, &meter, started.elapsed());
        Ok((report, (replays, meter.take_events())))
    })?;
    keep_waves(waves)?;
    let (reports, (replays, events)): (Vec<_>, (Vec<_>, Vec<_>)) = results.into_iter().unzip();
    let (replays, events) = (replays.iter().sum(), Events::from_iter(events.into_iter().flatten()));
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
    let quota = test.quota(default_packets(config), false);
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
