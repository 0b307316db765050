//! Shows each check failing, on the real chip with a saboteur at its pins. Also wires chips into a
//! tree, which needs the crate's private parts too.

mod groups;
mod packets;
mod pins;
mod relay;
mod runner;
mod saboteur;
mod translation;
mod tree;

use std::path::Path;

use flitforge_spec::Config;

use self::saboteur::{Sabotage, Saboteur};
use crate::bench::Rig;
use crate::cosim::{self, Options, Report};
use crate::engine::{Build, Launch};
use crate::progress::{Goal, Meter};
use crate::random::{Random, seeded};
use crate::sim::Simulator;
use crate::verdict::Checked;
use crate::{Engine, Error, Failure, Verdict};

/// Small, so that reset and filling take few cycles. With streams alone, its idle outputs may show anything.
fn small_chip() -> Config {
    small_chip_with(["groups=0", "tenants=0"])
}

fn small_chip_with_groups() -> Config {
    small_chip_with(["groups=4", "tenants=0"])
}

fn small_chip_with_tenants() -> Config {
    small_chip_with(["groups=4", "tenants=8"])
}

fn small_chip_with(features: [&str; 2]) -> Config {
    let buffers = ["request_buffer_flits=64", "response_buffer_flits=64"];
    let plain = ["port_interface=stream", "ecc=false", "telemetry=false"];
    let sizes = ["ports=3", "endpoints=64", "port_list_entries=8"];
    Config::from_preset("mini", &[&sizes[..], &buffers, &plain, &features].concat()).unwrap()
}

fn options(filter: &str) -> Options {
    let mut options = Options { filter: Some(filter.to_owned()), ..Options::default() };
    options.setup.engine = Engine::Verilator;
    options
}

/// Runs `script`, which powers up its own chips.
pub fn on_rig(config: &Config, script: impl FnOnce(&Rig, &mut Random) -> Checked) {
    let setup = options("").setup;
    let launcher = Build::new(config, &setup).unwrap().launcher.unwrap();
    let meter = Meter::new("script", Goal::Unknown, setup.begin().unwrap(), &|_| {});
    let rig = Rig { config, launcher: &*launcher, cable: setup.cable, waves: None, meter: &meter };
    script(&rig, &mut seeded(1, "script")).unwrap();
}

/// Gives every chip that it powers up a fresh copy of one sabotage.
struct Sabotaged<S> {
    config: Config,
    chip: Box<dyn Launch>,
    sabotage: S,
}

impl<S: Sabotage + Clone + 'static> Launch for Sabotaged<S> {
    fn launch(&self, seed: u64, waves: Option<&Path>) -> Result<Box<dyn Simulator>, Error> {
        Ok(Box::new(Saboteur::new(
            &self.config,
            self.chip.launch(seed, waves)?,
            self.sabotage.clone(),
        )))
    }
}

fn build(options: &Options, sabotage: impl Sabotage + Clone + 'static) -> Result<Build, Error> {
    build_of(&small_chip(), options, sabotage)
}

fn build_of(
    config: &Config,
    options: &Options,
    sabotage: impl Sabotage + Clone + 'static,
) -> Result<Build, Error> {
    let build = Build::new(config, &options.setup)?;
    let launcher =
        Box::new(Sabotaged { config: config.clone(), chip: build.launcher.unwrap(), sabotage });
    Ok(Build { launcher: Some(launcher), ..build })
}

fn run(options: &Options, sabotage: impl Sabotage + Clone + 'static) -> Report {
    run_on(&small_chip(), options, sabotage)
}

fn run_on(config: &Config, options: &Options, sabotage: impl Sabotage + Clone + 'static) -> Report {
    cosim::run_on(config, options, &|_| {}, || build_of(config, options, sabotage)).unwrap()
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
