//! A process that runs cases. The simulated Verilog runs inside it, and may crash it or never return.
//!
//! Each message is a line of JSON. A [`Request`] is answered with a [`Build`], and [`Question`]s follow.

use std::collections::HashSet;
use std::io::{self, BufRead, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use flitforge_eda::{Deadline, Dialogue, Silence};
use flitforge_testbench::cosim::Runner;
use flitforge_testbench::{Test, Verdict};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::campaign::{Build, Case, Request, program};
use crate::journal::Entry;
use crate::{Error, Options};

/// HUP, INT, KILL and TERM.
const KILLING_SIGNALS: [i32; 4] = [1, 2, 9, 15];

#[derive(Serialize, Deserialize)]
enum Question {
    /// Answered with nothing, or an error.
    Revision,
    /// Answered with an [`Entry`].
    Run(Case),
}

/// An error is bad input or a missing tool, and ends the run.
type Reply<T> = Result<T, String>;

pub(crate) struct Worker {
    dialogue: Dialogue,
    build: Build,
}

impl Worker {
    /// `None` if the deadline passed before the simulator was built.
    pub fn start(
        request: &Request,
        options: &Options,
        deadline: Deadline,
    ) -> Result<Option<Self>, Error> {
        let mut dialogue =
            Dialogue::start(Command::new(program()?).args(&options.worker_arguments))?;
        let how = match ask(&mut dialogue, request, deadline)? {
            Ok(build) => return Ok(Some(Self { dialogue, build })),
            Err(Lapse::TimedOut) => return Ok(None),
            Err(Lapse::Killed(status)) => status.to_string(),
            Err(Lapse::Crashed(how)) => how,
        };
        Err(Error::Tool(format!("the simulator ended before it was ready ({how})")))
    }

    pub fn build(&self) -> &Build {
        &self.build
    }

    /// Refuses a user's Verilog of another revision. If that crashes or hangs, the worker is lost,
    /// and the cases will tell.
    pub fn check_revision(
        mut self,
        options: &Options,
        deadline: Deadline,
    ) -> Result<Option<Self>, Error> {
        let deadline = options.case_deadline(deadline);
        let is_alive = options.setup.engine.folder().is_none()
            || ask::<()>(&mut self.dialogue, &Question::Revision, deadline)?.is_ok();
        Ok(is_alive.then_some(self))
    }

    /// The case's result, and the worker if it is still of use.
    pub fn run(mut self, case: Case, deadline: Deadline) -> Result<(Entry, Option<Self>), Error> {
        let started = Instant::now();
        let question = Question::Run(case.clone());
        let (verdict, message) = match ask(&mut self.dialogue, &question, deadline)? {
            Ok(entry) => return Ok((entry, Some(self))),
            Err(Lapse::Killed(status)) => {
                (Verdict::Inconclusive, format!("it was killed ({status})"))
            }
            Err(Lapse::TimedOut) => (Verdict::Inconclusive, "it reached its time limit".into()),
            Err(Lapse::Crashed(how)) => (Verdict::Failed, format!("the simulator crashed ({how})")),
        };
        Ok((Entry::without_work(case, verdict, message, started.elapsed()), None))
    }
}

/// Why there is no reply.
enum Lapse {
    TimedOut,
    /// By a user, a batch system or want of memory, which says nothing of the design.
    Killed(ExitStatus),
    Crashed(String),
}

fn ask<T: DeserializeOwned>(
    dialogue: &mut Dialogue,
    question: &impl Serialize,
    deadline: Deadline,
) -> Result<Result<T, Lapse>, Error> {
    let question = serde_json::to_string(question)
        .map_err(|error| Error::BadInput(format!("a regression cannot record this: {error}")))?;
    let is_kill =
        |status: ExitStatus| status.signal().is_some_and(|it| KILLING_SIGNALS.contains(&it));
    Ok(Err(match dialogue.ask(&question, deadline) {
        Ok(line) => match serde_json::from_slice::<Reply<T>>(&line) {
            Ok(reply) => return reply.map(Ok).map_err(Error::BadInput),
            Err(_) => {
                Lapse::Crashed(format!("it wrote `{:.200}`", String::from_utf8_lossy(&line).trim()))
            }
        },
        Err(Silence::TimedOut) => Lapse::TimedOut,
        Err(Silence::Ended(status)) if is_kill(status) => Lapse::Killed(status),
        Err(Silence::Ended(status)) => Lapse::Crashed(status.to_string()),
    }))
}

/// Runs cases for [`run`](super::run), until standard input ends. `replies` is where standard
/// output went when the process began, which nothing else may write to.
pub fn serve(tests: &[Test], replies: &mut dyn Write) -> io::Result<()> {
    let mut lines = io::stdin().lock().lines();
    let Some(line) = lines.next() else { return Ok(()) };
    let request: Request = serde_json::from_str(&line?)?;
    let runner = match Runner::new(&request.config, &request.setup()) {
        Ok(runner) => runner,
        Err(error) => return reply::<Build>(replies, Err(error.to_string())),
    };
    let (simulator, identity) = (runner.simulator(), runner.identity());
    reply(replies, Ok(Build { simulator, identity, bins: runner.bins() }))?;

    let mut reported = HashSet::new();
    for line in lines {
        match serde_json::from_str(&line?)? {
            Question::Revision => {
                reply(replies, runner.check_revision().map_err(|it| it.to_string()))?
            }
            Question::Run(case) => {
                let mut entry = run_case(&runner, tests, &request, case);
                entry.iter_mut().for_each(|entry| entry.hits.retain(|&bin| reported.insert(bin)));
                reply(replies, entry)?;
            }
        }
    }
    Ok(())
}

fn run_case(runner: &Runner, tests: &[Test], request: &Request, case: Case) -> Reply<Entry> {
    let test = tests.iter().find(|test| test.name() == case.test);
    let test = test.ok_or("the program was replaced during the run")?;
    let (report, hits) =
        runner.run(test, case.seed, request.packets).map_err(|error| error.to_string())?;
    let failure = report.failure.map(|failure| failure.findings());
    let message = failure.or(report.reason.map(String::from)).unwrap_or_default();
    let took = Duration::from_secs_f64(report.seconds);
    let (packets, cycles) = (report.packets, report.cycles);
    Ok(Entry { packets, cycles, hits, ..Entry::without_work(case, report.verdict, message, took) })
}

fn reply<T: Serialize>(replies: &mut dyn Write, reply: Reply<T>) -> io::Result<()> {
    replies.write_all((serde_json::to_string(&reply)? + "\n").as_bytes())
}
