//! What a regression consists of, and what makes two runs part of the same one.

use std::fs::File;
use std::path::PathBuf;
use std::{env, io};

use flitforge_eda::EdaError;
use flitforge_files::OutputFolder;
use flitforge_spec::{Config, REVISION};
use flitforge_suites::chip::TESTS;
use flitforge_testbench::coverage::Bins;
use flitforge_testbench::run::{Effort, Engine, Setup, SimulatorKind};
use flitforge_testbench::{Cable, Test, cosim};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::proofs::Proof;
use crate::{Error, Options, Shard};

const MOST_SEEDS: u64 = 100_000;
/// Of a campaign's hash, in the name of its folder.
const NAME_DIGITS: usize = 12;

/// A simulator that is ready.
#[derive(Serialize, Deserialize)]
pub(crate) struct Build {
    pub simulator: SimulatorKind,
    pub identity: String,
    /// Empty without coverage.
    pub bins: Bins,
}

/// One test with one seed, or one proof at one size.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Case {
    pub test: String,
    pub seed: u64,
}

/// What the user asked for, of all shards together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub config: Config,
    pub tests: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proofs: Vec<Proof>,
    pub first_seed: u64,
    pub seeds: u64,
    pub packets: Option<u64>,
    pub shards: u64,
    pub cable: Cable,
    #[serde(default, skip_serializing_if = "is_default")]
    pub added_latency: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub effort: Effort,
    pub coverage: bool,
    pub spelling: Spelling,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite: Option<Suite>,
}

/// What any program needs to know of a user's tests, to merge their shards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Suite {
    pub name: String,
    /// The tests that go by packets.
    sized: Vec<String>,
}

/// Left out, a new field keeps the names of the regressions that lack it.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn sized(tests: &[Test]) -> Vec<String> {
    tests.iter().filter(|test| test.goes_by_packets()).map(|test| test.name().into()).collect()
}

/// How the design was named. Shards may spell the same design differently.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Spelling {
    engine: Engine,
    design_arguments: String,
    /// What runs a user's tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    program: Option<String>,
}

impl Request {
    pub fn new(config: &Config, options: &Options) -> Result<Self, Error> {
        let Options { setup, seeds, packets, filter, shard, .. } = options;
        let tests = cosim::select(
            config,
            options.tests,
            filter.as_deref().unwrap_or_default(),
            setup.effort,
        )?;
        let request = Self {
            config: config.clone(),
            tests: tests.into_iter().map(|test| test.name().into()).collect(),
            proofs: Proof::select(options)?,
            first_seed: setup.seed,
            seeds: *seeds,
            packets: *packets,
            shards: shard.count(),
            cable: setup.cable,
            added_latency: setup.added_latency,
            effort: setup.effort,
            coverage: setup.coverage,
            spelling: Spelling {
                engine: setup.engine.clone(),
                design_arguments: setup.design_arguments.clone(),
                program: options.suite.map(|_| setup.program.clone()),
            },
            suite: options
                .suite
                .map(|name| Suite { name: name.into(), sized: sized(options.tests) }),
        };
        setup.cable.check(config)?;
        request.check().map_err(Error::BadInput)?;
        Ok(request)
    }

    pub fn check(&self) -> Result<(), String> {
        let Self { first_seed, seeds, shards, .. } = *self;
        let cases = seeds.saturating_mul(self.tests.len() as u64);
        if !(1..=MOST_SEEDS).contains(&seeds) {
            Err(format!("seeds is {seeds}, and must be from 1 to {MOST_SEEDS}"))
        } else if first_seed.checked_add(seeds - 1).is_none() {
            Err(format!("{seeds} seeds from {first_seed} on do not fit in 64 bits"))
        } else if !(1..=cases).contains(&shards) {
            Err(format!(
                "shards is {shards}, and must be from 1 to {cases}, the tests times the seeds"
            ))
        } else if self.packets == Some(0) {
            Err("packets is 0, and must be at least 1".into())
        } else if matches!(self.spelling.engine, Engine::Icarus(_)) {
            Err("a regression runs under Verilator or natively; for Icarus, use `cosim`".into())
        } else {
            Ok(())
        }
    }

    /// Each test's seeds are dealt to the shards in turn, so that all get a like load. They run
    /// seed by seed, so that a run that is cut short has tried the most tests. The proofs come last.
    pub fn cases(&self, shard: Shard) -> Vec<Case> {
        let all = self.seeds * self.tests.len() as u64;
        let own = (shard.number() - 1..all).step_by(shard.count() as usize);
        let mut own = Vec::from_iter(own.map(|case| (case % self.seeds, case / self.seeds)));
        own.sort_unstable();
        let case = |(seed, test): (u64, u64)| Case {
            test: self.tests[test as usize].clone(),
            seed: self.first_seed + seed,
        };
        let proofs =
            self.proofs.iter().skip(shard.number() as usize - 1).step_by(shard.count() as usize);
        let proofs = proofs.map(|proof| Case { test: proof.title(), seed: self.first_seed });
        own.into_iter().map(case).chain(proofs).collect()
    }

    pub fn proof(&self, case: &Case) -> Option<&Proof> {
        self.proofs.iter().find(|proof| proof.title() == case.test)
    }

    pub fn setup(&self) -> Setup {
        let mut setup = Setup::default();
        (setup.cable, setup.coverage) = (self.cable, self.coverage);
        (setup.added_latency, setup.effort) = (self.added_latency, self.effort);
        let Spelling { engine, design_arguments, program } = self.spelling.clone();
        (setup.engine, setup.design_arguments) = (engine, design_arguments);
        setup.program = program.unwrap_or(setup.program);
        setup
    }

    /// This request, with commands that start with `flitforge` whatever runs its tests.
    pub fn without_program(&self) -> Self {
        let spelling = Spelling { program: None, ..self.spelling.clone() };
        Self { spelling, ..self.clone() }
    }

    /// The command with this design, cable and simulator.
    pub fn command(&self, command: &str, selection: &str, simulator: SimulatorKind) -> String {
        let coverage = if self.coverage { " --coverage" } else { "" };
        self.setup().replay(command, &format!("{selection}{coverage}"), simulator)
    }
}

/// A request, and all else that decides its results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Campaign {
    pub request: Request,
    /// The chip's.
    #[serde(default = "crate::revision::first")]
    pub revision: u32,
    pub simulator: SimulatorKind,
    /// The simulator's version, and a hash of the Verilog.
    pub build: String,
    /// A hash of the running program, which holds the tests and the golden model.
    program: String,
}

impl Campaign {
    pub fn new(request: Request, build: &Build) -> Result<Self, Error> {
        let (path, mut hash) = (program()?, Sha256::new());
        let read = File::open(&path).and_then(|mut file| io::copy(&mut file, &mut hash));
        read.map_err(EdaError::at(&path))?;
        let program = format!("{:x}", hash.finalize());
        let (simulator, build) = (build.simulator, build.identity.clone());
        Ok(Self { request, revision: REVISION, simulator, build, program })
    }

    /// Equal for runs whose results may stand in for each other.
    pub fn name(&self) -> String {
        let mut essence = self.clone();
        essence.request.spelling = Spelling::default();
        let json = serde_json::to_vec(&essence).expect("a campaign is plain data");
        format!("regress-{}", &format!("{:x}", Sha256::digest(json))[..NAME_DIGITS])
    }

    /// Its own folder, which is made if need be.
    pub fn folder(&self, options: &Options) -> Result<OutputFolder, Error> {
        let folder = options.writer.clone().into_folder(&options.out.join(self.name()))?;
        folder.create()?;
        Ok(folder)
    }

    pub fn replay(&self, case @ Case { test, seed }: &Case) -> String {
        if let Some(proof) = self.request.proof(case) {
            return proof.replay();
        }
        // On any other test, `cosim --packets` would run it again and again.
        let is_sized = match &self.request.suite {
            Some(suite) => suite.sized.contains(test),
            None => sized(TESTS).contains(test),
        };
        let packets = self.request.packets.filter(|_| is_sized);
        let packets = packets.map(|packets| format!(" --packets {packets}")).unwrap_or_default();
        let selection = format!("--test {test} --seed {seed}{packets}");
        self.request.command("cosim", &selection, self.simulator)
    }
}

pub(crate) fn program() -> Result<PathBuf, EdaError> {
    env::current_exe().map_err(EdaError::at("the running program"))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn shards_are_disjoint_whole_and_even() {
        let config = Config::from_preset("mini", &[]).unwrap();
        for (seeds, count) in [(1, 1), (1, 7), (3, 2), (4, 4), (2, 100)] {
            let options = Options { seeds, ..Options::default() };
            let request = Request::new(&config, &options).unwrap();
            let shards = Vec::from_iter(Shard::all(count).map(|shard| request.cases(shard)));
            let all = request.tests.len() * seeds as usize;
            assert_eq!(shards.concat().len(), all);
            assert_eq!(HashSet::<Case>::from_iter(shards.concat()).len(), all);
            assert!(shards.iter().all(|cases| cases.len() >= (all / count as usize).max(1)));
        }
    }
}
