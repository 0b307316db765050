//! Many chips, wired link to link and programmed by the fabric manager, against the golden fabric.
//!
//! Each request runs on the golden fabric first, where it is held against what the job was promised.
//! That shows the manager's tables to be right. The chips then get the same requests, many at once,
//! and must bring the same packets to the same links.
//!
//! What a change does to the jobs that it moves depends on time. Those send probes meanwhile, which
//! check themselves.

mod counters;
mod failure;
mod gpus;
mod live;
mod options;
mod probes;
mod rack;
mod report;
mod session;
mod workload;

use flitforge_fabric::{Manager, Schedule, Topology};
use flitforge_testbench::Error;
use flitforge_testbench::run::{Build, Progress, SimulatorKind};

pub use self::counters::Counters;
pub use self::options::Options;
use self::rack::Rack;
pub use self::report::{Phase, Report};
use self::session::{Session, Stage};
use self::workload::Test;

/// The name of each test, and what it does.
pub fn tests() -> impl Iterator<Item = (&'static str, &'static str)> {
    Test::ALL.into_iter().map(|test| (test.name(), test.about()))
}

/// Carries out each change of `schedule`, with the selected tests after it, until one fails.
pub fn run(
    topology: &Topology,
    schedule: &Schedule,
    options: &Options,
    progress: &dyn Fn(&Progress),
) -> Result<Report, Error> {
    check(options, topology)?;
    // Whatever is impossible is refused before the build.
    run_stages(topology, &plan(topology, schedule, options.setup.seed)?, options, progress)
}

fn plan<'a>(
    topology: &Topology,
    schedule: &'a Schedule,
    seed: u64,
) -> Result<Vec<Stage<'a>>, Error> {
    let (mut manager, mut stages) =
        (Manager::new(topology, seed).map_err(Error::other)?, Vec::new());
    for (stage, change) in schedule.changes.iter().enumerate() {
        stages.push((
            change,
            schedule.apply(stage, &mut manager).map_err(Error::other)?,
            manager.jobs().to_vec(),
        ));
    }
    Ok(stages)
}

fn run_stages(
    topology: &Topology,
    stages: &[Stage],
    options: &Options,
    progress: &dyn Fn(&Progress),
) -> Result<Report, Error> {
    let (setup, chip) = (&options.setup, topology.chip().map_err(Error::other)?);
    let jobs = Vec::from_iter(stages.iter().flat_map(|(.., jobs)| jobs));
    let tests = Test::select(options.filter.as_deref().unwrap_or_default(), chip, &jobs)?;

    let deadline = setup.deadline();
    let build = (!options.is_golden_only).then(|| Build::new(chip, setup, progress)).transpose()?;
    let simulator = build.as_ref().map_or(SimulatorKind::Golden, Build::simulator);
    let launcher = build.as_ref().and_then(Build::launcher);
    let rack = launcher.map(|launcher| Rack::new(topology, launcher, setup)).transpose()?;

    let filter = options.filter.iter().map(|filter| format!("--test={filter} "));
    let packets = options.packets.iter().map(|packets| format!("--packets {packets} "));
    let selection = String::from_iter(filter.chain(packets)) + &format!("--seed {}", setup.seed);
    let replay = setup.replay("fabric cosim", &selection, simulator);
    let session = Session::new(topology, rack, tests, options, deadline, progress, replay)?;
    let (phases, counters) = session.run(stages)?;
    Ok(Report::new(topology, simulator, setup.seed, phases, counters))
}

fn check(options: &Options, topology: &Topology) -> Result<(), Error> {
    let (setup, chip) = (&options.setup, topology.chip().map_err(Error::other)?);
    setup.cable.check(chip)?;
    let (cable, longest) = (setup.cable, chip.cable_delay());
    Err(if options.packets == Some(0) {
        Error::bad_option("packets", 0, "at least 1")
    } else if cable.delay > longest {
        Error::bad_option("cable-delay", cable.delay, format!("at most the chip's {longest}"))
    } else if cable.fec {
        Error::bad_option("fec", "given", "left to the planes of the topology")
    } else if setup.waves.is_some() || setup.log.is_some() || setup.coverage {
        let option = if setup.coverage { "coverage" } else { "waves or log" };
        Error::bad_option(option, "given", "left out in a fabric")
    } else if options.is_golden_only && cable != Default::default() {
        Error::bad_option("sim", "golden", format!("one with cables for{}", cable.arguments()))
    } else {
        return Ok(());
    })
}

#[cfg(test)]
mod two_plans {
    use flitforge_fabric::Job;
    use flitforge_testbench::run::Engine;

    use super::*;

    /// Both jobs are tenant 0 and use the same network addresses, so an old mapping would be hit.
    #[test]
    fn chips_that_were_not_reset_keep_nothing_of_the_plan_before() {
        let text = "nodes = 2\ngpus_per_node = 2\nchip.preset = 'mini'\n\
                    planes = [{ links = 1, trunks = 2 }]";
        let topology = Topology::parse("", text).unwrap();
        let schedules =
            [("first", "all", 0), ("second", "0,2", 64 << 30)].map(|(name, gpus, base)| {
                let mut job = Job::new(name, gpus);
                (job.base, job.memory) = (base, 1 << 30);
                Schedule::of(vec![job])
            });
        let stages = schedules.iter().flat_map(|schedule| plan(&topology, schedule, 1).unwrap());
        let mut options = Options::default();
        options.setup.engine = Engine::Verilator;
        let report = run_stages(&topology, &Vec::from_iter(stages), &options, &|_| {}).unwrap();
        assert!(report.passed, "{report}");
    }
}
