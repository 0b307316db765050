//! Runs a list of tests on a chip, and reports on them.

mod edits;
mod junit;
mod panics;
mod reach;
mod report;
mod runner;
mod selection;
mod workers;

use std::collections::BTreeSet;
use std::thread;
use std::time::Instant;

use flitforge_spec::Config;

pub use self::edits::Edits;
pub use self::report::{Report, TestReport};
use self::runner::default_packets;
pub use self::runner::{Runner, run_test};
pub use self::selection::select;
use crate::Error;
use crate::bench::Rig;
use crate::coverage::{Bins, Events};
use crate::run::{Build, Ending, Goal, Meter, Progress, Reached, Setup};
use crate::test::Test;

/// What to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How to simulate.
    pub setup: Setup,
    /// Runs only the tests whose names contain this, or else the one whose name it is.
    pub filter: Option<String>,
    /// The last test goes on until it has checked this many packets. By default a
    /// [sized](Test::sized) test has 2,500 a port, and others run once.
    pub packets: Option<u64>,
}

/// Builds the chip and runs the selected `tests` on all cores, each from power-up, and all even if one
/// fails.
pub fn run(
    config: &Config,
    tests: &[Test],
    options: &Options,
    progress: &dyn Fn(&Progress),
) -> Result<Report, Error> {
    let setup = &options.setup;
    let selected =
        select(config, tests, options.filter.as_deref().unwrap_or_default(), setup.effort)?;
    if options.packets == Some(0) {
        return Err(Error::bad_option("packets", 0, "at least 1"));
    }
    let packets = options.packets.unwrap_or(default_packets(config));
    let build = Build::new(config, setup, progress)?;
    let simulator = build.simulator();

    let workers = thread::available_parallelism().map_or(1, usize::from);
    let results = workers::run_all(&selected, workers, progress, |index, progress| {
        let test = selected[index];
        let is_last = index + 1 == selected.len();
        let quota = test.quota(packets, is_last && options.packets.is_some());
        let goal = quota.map_or(Goal::Unknown, Goal::Packets);
        let meter = Meter::new(test.name(), goal, build.deadline(), progress);
        let started = Instant::now();
        let result = Rig::new(&build, &meter)
            .and_then(|rig| panics::contain(&meter, || test.run(&rig, setup.seed, quota)));
        // Alone it is the last test, and a number of packets that it did not have would change it.
        let size = quota.map(|packets| format!(" --packets {packets}")).unwrap_or_default();
        let selection = format!("--test {} --seed {}{size}", test.name(), setup.seed);
        let ending = Ending::of(result.err(), setup.replay("cosim", &selection, simulator))?;
        let exhibit = meter.take_exhibit().filter(|_| is_last || ending.failure.is_some());
        let replays = if test.takes_cable() { meter.replays() } else { 0 };
        let report = TestReport::new(test.name(), ending, &meter, started.elapsed());
        Ok((report, replays, meter.take_events(), meter.take_reached(), exhibit))
    })?;
    let code = build.launcher().and_then(|launcher| launcher.code_points());
    let (reports, replays, events, all_reached, mut exhibits): (
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
    ) = results.into_iter().collect();
    let shown = reports.iter().position(|test| test.failure.is_some()).unwrap_or(reports.len() - 1);
    let TestReport { name, failure, .. } = &reports[shown];
    let notes = build.keep_records(name, exhibits[shown].take(), failure.as_ref(), progress)?;
    let (replays, events) = (replays.iter().sum(), Events::from_iter(events.into_iter().flatten()));
    // In ascending order, so that the highest value of each register stays.
    let reached = Reached::from_iter(BTreeSet::from_iter(all_reached.into_iter().flatten()));
    let left_out =
        tests.iter().filter(|test| test.unmet_need(config).is_none()).count() - selected.len();
    let unreached = reach::unreached(config, setup, left_out, &reached);
    let coverage = setup.coverage.then(|| Bins::of_run(config, &events, code.as_ref()));
    Ok(Report {
        coverage,
        reached,
        unreached,
        notes,
        ..Report::new(simulator, setup.seed, replays, reports)
    })
}
