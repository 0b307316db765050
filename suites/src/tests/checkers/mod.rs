//! Shows each check failing, on the real chip with a saboteur at its pins.

mod groups;
mod packets;
mod pins;
mod relay;
mod runner;
mod saboteur;
mod translation;

use flitforge_spec::Config;
use flitforge_testbench::cosim::{self, Options, Report};
use flitforge_testbench::run::{Engine, Interposer};
use flitforge_testbench::{Failure, Verdict};

use self::saboteur::{Sabotage, Saboteur};
use super::rig::small_chip;
use crate::chip::TESTS;
use crate::perf;

fn options(filter: &str) -> Options {
    let mut options = Options::default();
    (options.setup.engine, options.filter) = (Engine::Verilator, Some(filter.to_owned()));
    options
}

/// Gives every chip a fresh copy of `sabotage`.
fn interposer(config: &Config, sabotage: impl Sabotage + Clone + 'static) -> Option<Interposer> {
    let config = config.clone();
    Some(Interposer::new(move |chip| {
        Box::new(Saboteur::new(&config, chip, Box::new(sabotage.clone())))
    }))
}

fn run(options: &Options, sabotage: impl Sabotage + Clone + 'static) -> Report {
    run_on(&small_chip(), options, sabotage)
}

fn run_on(config: &Config, options: &Options, sabotage: impl Sabotage + Clone + 'static) -> Report {
    let mut options = options.clone();
    options.setup.interposer = interposer(config, sabotage);
    cosim::run(config, TESTS, &options, &|_| {}).unwrap()
}

fn measure(config: &Config, sabotage: impl Sabotage + Clone + 'static) -> perf::Report {
    let mut options = perf::Options { setup: options("").setup, ..Default::default() };
    options.setup.interposer = interposer(config, sabotage);
    perf::run(config, &options, &|_| {}).unwrap()
}

#[track_caller]
fn failure(test: &str, sabotage: impl Sabotage + Clone + 'static) -> Failure {
    failure_in(run(&options(test), sabotage))
}

#[track_caller]
fn failure_in(mut report: Report) -> Failure {
    assert_eq!((report.passed, report.verdict), (false, Verdict::Failed), "{report}");
    report.tests.remove(0).failure.unwrap()
}
