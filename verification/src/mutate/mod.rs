//! Measures the co-simulation tests by the seeded faults that they find. `docs/verification.md` is
//! the manual.

mod containment;
mod flat;
mod harmless;
mod mutants;
mod report;
mod trial;
mod vicinity;

use std::sync::Mutex;
use std::time::Duration;

use flitforge_eda::{Cache, Deadline, Toolbox};
use flitforge_hdl::Design;
use flitforge_hdl::faults::Change;
use flitforge_rtl::Block;
use flitforge_spec::Config;
use flitforge_suites::chip::TESTS;
use flitforge_testbench::run::Effort;
use flitforge_testbench::sim::{BuildOptions, SimError, VerilatorModel};
use flitforge_testbench::{Test, Verdict, cosim};
use rayon::prelude::*;

use self::harmless::Judge;
pub use self::report::{Fate, MutantReport, Report};
use self::trial::{Tally, Trial};
use crate::{Error, PREFIX};

/// A mutant's run may take this many times as long as the design's, and a second more.
const PATIENCE: f64 = 4.0;

/// What to mutate, and what to run against it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many to make, if there are that many. 600 by default.
    pub mutants: usize,
    /// Decides the mutants and the tests' stimulus. 1 by default.
    pub seed: u64,
    /// Mutates only the modules whose names contain this.
    pub module: Option<String>,
    /// Unless it is empty, tries only the mutants with these numbers.
    pub only: Vec<usize>,
    /// Runs only the tests whose names contain this.
    pub filter: Option<String>,
    /// The least [`Report::score`] that passes.
    pub least_score: f64,
    /// For the whole run. One that reaches it is inconclusive.
    pub time_limit: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        let (module, only, filter, least_score, time_limit) = Default::default();
        Self { mutants: 600, seed: 1, module, only, filter, least_score, time_limit }
    }
}

struct Campaign<'a> {
    config: &'a Config,
    design: &'a Design,
    mutants: &'a [Change],
    toolbox: Toolbox,
    seed: u64,
    deadline: Deadline,
    reports: Mutex<Vec<MutantReport>>,
    progress: &'a (dyn Fn(&str) + Sync),
}

/// Builds the chip once with all mutants, runs the tests on all cores, and tries to prove the
/// survivors harmless. `progress` gets a line for each step.
pub fn run(
    config: &Config,
    options: &Options,
    progress: impl Fn(&str) + Sync,
) -> Result<Report, Error> {
    let deadline = options.time_limit.map_or(Deadline::NEVER, Deadline::after);
    let tests =
        cosim::select(config, TESTS, options.filter.as_deref().unwrap_or_default(), Effort::Usual)?;
    if options.mutants == 0 || !(0.0..=100.0).contains(&options.least_score) {
        return Err(Error::BadInput(
            "there must be a mutant, and a least score from 0 to 100".into(),
        ));
    }
    let design = &flitforge_rtl::generate(config, Block::Switch, PREFIX)?;
    let module = options.module.as_deref().unwrap_or_default();
    let mutants = &mutants::choose(design, module, options.mutants, options.seed);
    if mutants.is_empty() {
        return Err(Error::BadInput(format!("no module with logic has `{module}` in its name")));
    }
    if let Some(number) = options.only.iter().find(|&&number| number >= mutants.len()) {
        return Err(Error::BadInput(format!(
            "there is no mutant {number}; the last is {}",
            mutants.len() - 1
        )));
    }

    let tried = (0..mutants.len())
        .filter(|number| options.only.is_empty() || options.only.contains(number));
    let reports = Mutex::new(
        tried.map(|number| MutantReport::new(number, &mutants[number], design)).collect(),
    );
    let (toolbox, seed, progress) = (Toolbox::from_env()?, options.seed, &progress);
    let campaign = Campaign { config, design, mutants, toolbox, seed, deadline, reports, progress };
    let out_of_time = Some((Verdict::Inconclusive, "the time limit was reached".to_owned()));
    let stop = match campaign.run(&tests) {
        Err(error) if !error.is_time_out() => return Err(error),
        Ok(Some(failure)) => Some((Verdict::Failed, failure)),
        _ => out_of_time.filter(|_| deadline.has_passed()),
    };
    let reports = campaign.reports.into_inner().expect("no run has panicked");
    Ok(Report::new(reports, seed, options.least_score, stop))
}

impl Campaign<'_> {
    /// Says so if a test fails on the design itself.
    fn run(&self, tests: &[&'static Test]) -> Result<Option<String>, Error> {
        (self.progress)("building");
        let judge = Judge::new(self.design, &self.toolbox, self.deadline)?;
        let model = &self.build()?;
        (self.progress)("running the tests without a mutant");
        let (config, seed, deadline) = (self.config, self.seed, self.deadline);
        // The shorter a run, the sooner a group is halved.
        let rounds =
            tests.iter().flat_map(|test| test.rounds(Effort::Usual.ports(config.ports(), seed)));
        let plain = Vec::from_iter(rounds).into_par_iter().with_max_len(1).map(|test| {
            let trial = Trial { config, model, test, seed, patience: Duration::MAX, deadline };
            let report = trial.run(&[])?;
            Ok((
                Trial {
                    patience: Duration::from_secs_f64(1.0 + PATIENCE * report.seconds),
                    ..trial
                },
                report,
            ))
        });
        let mut trials = plain.collect::<Result<Vec<_>, Error>>()?;
        if let Some((_, report)) =
            trials.iter().find(|(_, report)| report.verdict == Verdict::Failed)
        {
            return Ok(Some(format!("the test `{}` fails without any mutant", report.name)));
        }

        trials.sort_by_key(|(_, report)| report.cycles);
        trials.iter().par_bridge().try_for_each(|(trial, _)| {
            // Each core starts elsewhere, or all would hunt the same mutant.
            let mut left = self.survivors();
            let start = left.len() * rayon::current_thread_index().unwrap_or(0);
            left.rotate_left(start / rayon::current_num_threads());
            if trial.try_all(&left, self)? {
                let (name, left) = (trial.test.name(), self.survivors().len());
                (self.progress)(&format!("{left} are left after {name}"));
            }
            Ok::<_, Error>(())
        })?;
        (self.progress)("proving the survivors harmless");
        self.survivors().par_iter().with_max_len(1).try_for_each(|&number| {
            if judge.is_harmless(&self.mutants[number])? {
                self.settle(number, Fate::Harmless, None);
            }
            Ok::<_, Error>(())
        })?;
        Ok(None)
    }

    fn build(&self) -> Result<VerilatorModel, Error> {
        let options =
            BuildOptions::new(self.toolbox.clone(), Cache::from_env()?).deadline(self.deadline);
        let model =
            VerilatorModel::of_design(&mutants::instrumented(self.design, self.mutants), &options);
        model.map_err(|error| match error {
            SimError::Tool(error) => error.into(),
            error => Error::Simulation(error.into()),
        })
    }

    fn survivors(&self) -> Vec<usize> {
        let reports = self.reports.lock().expect("no run has panicked");
        reports.iter().filter(|each| each.fate == Fate::Survived).map(|each| each.number).collect()
    }

    fn settle(&self, number: usize, fate: Fate, test: Option<&'static str>) {
        let mut reports = self.reports.lock().expect("no run has panicked");
        let open = reports.iter_mut().find(|it| it.number == number && it.fate == Fate::Survived);
        open.into_iter().for_each(|each| (each.fate, each.test) = (fate, test));
    }
}

impl Tally for Campaign<'_> {
    fn is_alive(&self, mutant: usize) -> bool {
        self.survivors().contains(&mutant)
    }

    fn kill(&self, mutant: usize, test: &'static str) {
        self.settle(mutant, Fate::Killed, Some(test));
    }
}
