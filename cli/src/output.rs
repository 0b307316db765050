//! What a command prints, and how it ends.

use std::env;
use std::error::Error;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::process::ExitCode;
use std::sync::OnceLock;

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
        let text = format!("{}\n", text.trim_end());
        let written = match RESERVED.get() {
            Some(mut file) => file.write_all(text.as_bytes()),
            None => io::stdout().write_all(text.as_bytes()),
        };
        match written {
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
        self.print(&Record::new(kind, &command_line("flitforge"), config, report))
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

/// Standard output as it was, once it is reserved.
static RESERVED: OnceLock<File> = OnceLock::new();

/// Keeps standard output for [`Output`] and the caller. What a user's test prints then goes to stderr.
pub fn reserve_stdout() -> Outcome<&'static File> {
    let original = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    // SAFETY: the descriptor is open, and is replaced in one step and never closed.
    let mut stdout = ManuallyDrop::new(unsafe { OwnedFd::from_raw_fd(io::stdout().as_raw_fd()) });
    rustix::io::dup2(io::stderr(), &mut stdout)?;
    Ok(RESERVED.get_or_init(|| original))
}

/// What the user typed, for a record.
pub fn command_line(program: &str) -> String {
    let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words = words.filter(|word| word != "--json").map(|word| shell_word(&word));
    format!("{program} {}", Vec::from_iter(words).join(" "))
}
