//! What a command prints, and how it ends.

use std::env;
use std::error::Error;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use flitforge_regress::report::Record;
use flitforge_spec::Config;
use flitforge_testbench::Verdict;
use serde::Serialize;
use serde_json::json;

use crate::design::shell_word;

/// An error is bad input or a missing tool.
pub type Outcome<T = Status> = Result<T, Box<dyn Error>>;

/// The exit status.
#[derive(Clone, Copy)]
pub enum Status {
    Passed = 0,
    Failed = 1,
    CannotRun = 2,
    Inconclusive = 3,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Passed => Self::Passed,
            Verdict::Failed => Self::Failed,
            Verdict::Inconclusive => Self::Inconclusive,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn print(self, report: &(impl Serialize + Display)) -> Outcome<()> {
        let text =
            if self.json { serde_json::to_string_pretty(report)? } else { report.to_string() };
        match writeln!(io::stdout(), "{}", text.trim_end()) {
            // A reader such as `head` may leave early; the exit status still tells the result.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(format!("cannot write the report: {error}").into())
            }
            _ => Ok(()),
        }
    }

    /// Prints a result that `report` can read again.
    pub fn record(
        self,
        kind: &str,
        config: Option<&Config>,
        report: &(impl Serialize + Display),
    ) -> Outcome<()> {
        self.print(&Record::new(kind, &command_line(), config, report))
    }

    /// A remark for people, on stderr.
    pub fn note(self, text: impl Display) {
        let _ = writeln!(io::stderr(), "{text}");
    }

    pub fn fail(self, error: impl Display) -> Status {
        self.note(format_args!("error: {error}"));
        if self.json {
            let _ = self.print(&json!({ "passed": false, "error": error.to_string() }));
        }
        Status::CannotRun
    }
}

/// What the user typed, for a record.
pub fn command_line() -> String {
    let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words = words.filter(|word| word != "--json").map(|word| shell_word(&word));
    format!("flitforge {}", Vec::from_iter(words).join(" "))
}
