//! The settings of a regression.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use flitforge_eda::Deadline;
use flitforge_files::Writer;
use flitforge_suites::chip::TESTS;
use flitforge_testbench::Test;
use flitforge_testbench::run::Setup;

use crate::shard::Shard;

/// What to run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How to simulate. Its seed is the first, and its time limit is for the whole run.
    pub setup: Setup,
    /// The tests to choose from. By default the chip's own.
    pub tests: &'static [Test],
    /// Their name, unless they are those. Results of another suite never stand in for the chip's own.
    pub suite: Option<&'static str>,
    /// How many seeds each test gets.
    pub seeds: u64,
    /// Runs only the tests whose names contain this.
    pub filter: Option<String>,
    /// For each seed of the tests that go by packets. By default as in `cosim`.
    pub packets: Option<u64>,
    /// Also runs the built-in proofs for which `NAME SIZE` contains this.
    pub proofs: Option<String>,
    /// The part of all that to run here.
    pub shard: Shard,
    /// Where results are kept, in a folder for each campaign.
    pub out: PathBuf,
    /// Knows the files that the results must spare.
    pub writer: Writer,
    /// For one test with one seed.
    pub case_time_limit: Option<Duration>,
    /// How many run at once. By default one on each core.
    pub jobs: Option<NonZero<usize>>,
    /// The arguments with which the running program calls [`serve`](crate::serve).
    pub worker_arguments: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            setup: Setup::default(),
            tests: TESTS,
            suite: None,
            seeds: 10,
            filter: None,
            packets: None,
            proofs: None,
            shard: Shard::WHOLE,
            out: "results".into(),
            writer: Writer::default(),
            case_time_limit: None,
            jobs: None,
            worker_arguments: Vec::new(),
        }
    }
}

impl Options {
    pub(crate) fn case_deadline(&self, of_run: Deadline) -> Deadline {
        self.case_time_limit.map_or(of_run, |limit| of_run.within(limit))
    }
}
