//! Runs one shard of a campaign.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::thread;

use flitforge_eda::Deadline;
use flitforge_spec::Config;
use flitforge_testbench::Verdict;

use crate::campaign::{Campaign, Case, Request};
use crate::journal::{Entry, Journal};
use crate::worker::Worker;
use crate::{Error, Options, Report};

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
    // A case that the run's own limit cut short has not had its time.
    let record =
        |entry: Entry| match entry.verdict == Verdict::Inconclusive && deadline.has_passed() {
            true => Ok(()),
            false => record(entry),
        };
    while let Some(case) = next_case() {
        if let Some(proof) = campaign.request.proof(&case) {
            let (result, reason, took) = proof.run(options.case_deadline(deadline))?;
            record(Entry {
                result: Some(result),
                ..Entry::without_work(case, result.into(), reason, took)
            })?;
            continue;
        }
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
        record(entry)?;
    }
    Ok(())
}
