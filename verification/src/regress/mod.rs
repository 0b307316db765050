//! The co-simulation tests over many seeds, in shards that resume and merge.
//!
//! `docs/regression.md` is the manual.

mod campaign;
mod journal;
mod junit;
mod merge;
mod report;
mod slurm;
mod worker;

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use flitforge_eda::Deadline;
use flitforge_files::Writer;
use flitforge_spec::Config;
use flitforge_testbench::{Setup, Verdict};

pub use self::campaign::Shard;
use self::campaign::{Campaign, Case, Request};
use self::journal::{Entry, Journal};
pub use self::merge::{merge, stored_files};
pub use self::report::{Counts, Problem, Report, TestReport};
pub use self::slurm::slurm_script;
use self::worker::Worker;
pub use self::worker::serve;
use crate::Error;

/// What to run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How to simulate. Its seed is the first, and its time limit is for the whole run.
    pub setup: Setup,
    /// How many seeds each test gets.
    pub seeds: u64,
    /// Runs only the tests whose names contain this.
    pub filter: Option<String>,
    /// For each seed of the tests that go by packets. By default as in `cosim`.
    pub packets: Option<u64>,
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
    /// The arguments with which the running program calls [`serve`].
    pub worker_arguments: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            setup: Setup::default(),
            seeds: 10,
            filter: None,
            packets: None,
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
    fn case_deadline(&self, of_run: Deadline) -> Deadline {
        self.case_time_limit.map_or(of_run, |limit| of_run.within(limit))
    }
}

/// Runs what the shard has not yet passed or failed. `progress` is told how many of its cases are
/// done, and how many it has.
pub fn run(
    config: &Config,
    options: &Options,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Report, Error> {
    let deadline = options.setup.time_limit.map_or(Deadline::NEVER, Deadline::after);
    let request = Request::new(config, options)?;
    let Some(first) = Worker::start(&request, options, deadline)? else {
        return Ok(Report::unstarted(&request, options.shard));
    };
    let campaign = Campaign::new(request, first.build())?;
    let bins = first.build().bins.clone();
    let first = first.check_revision(options, deadline)?;
    let folder = campaign.folder(options)?;
    let mut journal = Journal::resume(&folder, &campaign, options.shard, &bins)?;

    let mut cases = campaign.request.cases(options.shard);
    let total = cases.len();
    cases.retain(|case| !journal.contents().is_settled(case));
    let (resumed, jobs) = (total - cases.len(), jobs(options).min(cases.len()));
    progress(resumed, total);

    let shared = Mutex::new((cases.into_iter(), &mut journal, resumed));
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let next_case = || lock().0.next().filter(|_| !deadline.has_passed());
    let record = |entry| {
        let (_, journal, done) = &mut *lock();
        *done += 1;
        progress(*done, total);
        journal.record(entry)
    };
    let work = |worker| {
        let result = run_cases(worker, &campaign, options, deadline, next_case, record);
        // After an error, no other case starts.
        lock().0 = Vec::new().into_iter();
        result
    };
    thread::scope(|scope| {
        let others = Vec::from_iter((1..jobs).map(|_| scope.spawn(|| work(None))));
        let first = work(first);
        let others = others.into_iter().map(|other| other.join().expect("a job does not panic"));
        others.fold(first, Result::and)
    })?;

    journal.end()?;
    Ok(Report {
        resumed,
        ..Report::new(&[journal.into_contents()], &[options.shard], folder.path())
    })
}

fn jobs(options: &Options) -> usize {
    options.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get)
}

/// One job. A worker that crashes or hangs costs one case, and is replaced.
fn run_cases(
    mut idle: Option<Worker>,
    campaign: &Campaign,
    options: &Options,
    deadline: Deadline,
    next_case: impl Fn() -> Option<Case>,
    record: impl Fn(Entry) -> Result<(), Error>,
) -> Result<(), Error> {
    while let Some(case) = next_case() {
        if idle.is_none() {
            idle = Worker::start(&campaign.request, options, deadline)?;
        }
        let Some(worker) = idle.take() else { break };
        if worker.build().identity != campaign.build {
            let problem = "the Verilog or the simulator changed during the run";
            return Err(Error::BadInput(problem.into()));
        }
        let entry;
        (entry, idle) = worker.run(case, options.case_deadline(deadline))?;
        // A case that the run's own limit cut short has not had its time.
        if !(entry.verdict == Verdict::Inconclusive && deadline.has_passed()) {
            record(entry)?;
        }
    }
    Ok(())
}
