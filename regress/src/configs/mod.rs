//! A regression for each of many configurations, drawn from all that are legal.

mod report;
mod space;

use flitforge_eda::Deadline;
use flitforge_spec::Config;
use flitforge_testbench::Verdict;
use flitforge_testbench::seeded;

pub use self::report::{Configuration, Report};
use self::space::Space;
use crate::error::Error;
use crate::options::Options;
use crate::shard::Shard;

const MOST: u64 = 10_000;

/// Draws `count` configurations that have the settings `fixed`, and runs those of the shard, the smallest
/// first. `progress` is given each as it ends.
pub fn run(
    count: u64,
    fixed: &[String],
    options: &Options,
    progress: impl Fn(&Configuration),
) -> Result<Report, Error> {
    let Options { setup, shard, .. } = options;
    if !(shard.count()..=MOST).contains(&count) {
        let least = shard.count();
        return Err(Error::BadInput(format!(
            "configs is {count}, and must be from {least} to {MOST}"
        )));
    }
    let (space, deadline) =
        (Space::new(fixed)?, setup.time_limit.map_or(Deadline::NEVER, Deadline::after));
    let mut drawn = Vec::new();
    for (index, point) in (0..count).zip(space.draw(&mut seeded(setup.seed, "configurations"))) {
        let settings = space.settings(&point);
        let config =
            Config::from_preset("mini", &Vec::from_iter(settings.iter().map(String::as_str)))?;
        let mut own = Options { shard: Shard::WHOLE, ..options.clone() };
        own.setup.seed = setup.seed.wrapping_add(index.wrapping_mul(options.seeds));
        own.setup.design_arguments = format!("--set {}", settings.join(" --set "));
        drawn.push((config, own, point));
    }
    drawn.sort_by_key(|(config, ..)| config.ports());

    let (mut configurations, mut open) = (Vec::new(), space.pairs());
    for (config, mut own, point) in
        drawn.into_iter().skip(shard.number() as usize - 1).step_by(shard.count() as usize)
    {
        own.setup.time_limit = setup.time_limit.map(|_| deadline.remaining());
        let run = match crate::run::run(&config, &own, |_, _| {}) {
            // A filter may leave a chip without a test.
            Err(Error::Simulation(flitforge_testbench::Error::TestNotForChip { .. })) => continue,
            Err(Error::Tool(why)) => {
                return Err(Error::Tool(format!("{}: {why}", own.setup.design_arguments)));
            }
            run => run?,
        };
        if run.verdict == Verdict::Passed {
            space.pairs_at(&point).for_each(|pair| _ = open.remove(&pair));
        }
        configurations.push(Configuration { arguments: own.setup.design_arguments, run });
        configurations.last().into_iter().for_each(&progress);
    }
    if configurations.is_empty() {
        return Err(Error::BadInput(
            "none of the configurations has a test that is selected".into(),
        ));
    }
    Ok(Report::new(configurations, space.pairs().len(), open.len(), *shard))
}
