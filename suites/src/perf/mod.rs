//! Measures throughput and latency, with every check of co-simulation on.

mod collective;
mod measure;
mod plan;
mod report;
mod traffic;
mod workload;
mod writes;

use flitforge_spec::Config;
use flitforge_testbench::run::{Build, Ending, Goal, Meter, Progress};
use flitforge_testbench::{Error, Rig, Stop, seeded};
use rand::Rng;

pub use self::plan::Options;
use self::plan::Plan;
pub use self::report::{Figures, Latency, Report};
pub use self::traffic::Traffic;

/// Refuses the options that [`run`] would, without building anything.
pub fn check(config: &Config, options: &Options) -> Result<(), Error> {
    Plan::new(config, options).and(options.setup.cable.check(config))
}

/// Builds the chip, and measures it under the traffic of `options`.
pub fn run(
    config: &Config,
    options: &Options,
    progress: &dyn Fn(&Progress),
) -> Result<Report, Error> {
    let (setup, plan) = (&options.setup, Plan::new(config, options)?);
    let build = Build::new(config, setup, progress)?;
    let simulator = build.simulator();

    let goal = Goal::Cycles(plan.warmup.saturating_add(plan.cycles));
    let meter = Meter::new("measuring", goal, build.deadline(), progress);
    let random = &mut seeded(setup.seed, "perf");
    let measured = Rig::new(&build, &meter).and_then(|rig| {
        rig.check(random.random(), |bench| measure::run(bench, random, &plan))?
            .ok_or(Stop::Inconclusive("no packet left in the measured cycles"))
    });
    let (figures, stop) = match measured {
        Ok(figures) => (Some(figures), None),
        Err(stop) => (None, Some(stop)),
    };

    let (Plan { traffic, load, warmup, cycles, .. }, bytes) = (&plan, options.bytes);
    let selection = format!(
        "--traffic {traffic} --bytes {bytes} --load {load} --warmup {warmup} --cycles {cycles} \
         --seed {}",
        setup.seed
    );
    let ending = Ending::of(stop, setup.replay("perf", &selection, simulator))?;
    let notes =
        build.keep_records("perf", meter.take_exhibit(), ending.failure.as_ref(), progress)?;
    Ok(Report { notes, ..Report::new(options, simulator, &meter, ending, figures) })
}
