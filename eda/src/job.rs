//! One run of a tool.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::{env, thread};

use crate::process_group::ProcessGroup;
use crate::{Deadline, Dialogue, EdaError, Tool, temporary_folder};

const QUOTED_LINES: usize = 30;
const QUOTED_COLUMNS: usize = 400;
const LITTLE_ROOM_KIB: u64 = 64 << 10;

/// A command line being put together; see [`Program::job`](crate::Program::job).
#[derive(Debug)]
#[must_use]
pub struct Job {
    tool: Tool,
    command: Command,
    log: Option<PathBuf>,
    stdout: Option<PathBuf>,
}

impl Job {
    pub(crate) fn new(tool: Tool, command: Command) -> Self {
        Self { tool, command, log: None, stdout: None }
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Sets the working folder.
    pub fn in_folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Writes the log to `file` as the tool runs, and keeps it there however the run ends.
    pub fn log_to(self, file: impl Into<PathBuf>) -> Self {
        Self { log: Some(file.into()), ..self }
    }

    /// Sends standard output to `file` instead of the log.
    pub fn stdout_to(self, file: impl Into<PathBuf>) -> Self {
        Self { stdout: Some(file.into()), ..self }
    }

    /// Runs the tool and returns its log: standard output and standard error, as they came.
    ///
    /// Any exit status but 0 is an error. When the tool ends, the deadline passes or our own
    /// process dies, every process that the tool started is killed.
    pub fn run(mut self, deadline: Deadline) -> Result<String, EdaError> {
        let log_path = self.log.clone().unwrap_or_else(env::temp_dir);
        let log = self.log.as_deref().map_or_else(tempfile::tempfile, create_readable);
        let mut log = log.map_err(EdaError::at(&log_path))?;
        let stderr = log.try_clone().map_err(EdaError::at(&log_path))?;
        let stdout = match &self.stdout {
            Some(path) => File::create(path).map_err(EdaError::at(path))?,
            None => log.try_clone().map_err(EdaError::at(&log_path))?,
        };
        self.command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        // A tool that is killed cannot remove its own temporary files.
        let scratch = temporary_folder()?;
        if self.command.get_envs().all(|(name, _)| name != "TMPDIR") {
            self.command.env("TMPDIR", scratch.path());
        }

        let status = run_until(&mut self.command, deadline)
            .map_err(EdaError::at(self.command.get_program()))?
            .ok_or_else(|| deadline.missed_by(self.tool))?;
        let text = read_text(&mut log).map_err(EdaError::at(&log_path))?;
        if !status.success() {
            let message = format!("{}({status}){}", excerpt(&text), want_of_room(&log, &log_path));
            return Err(EdaError::Failed { tool: self.tool, message });
        }
        Ok(text)
    }

    /// Starts the tool, to talk to it. Its standard error is ours.
    pub fn start(mut self) -> Result<Dialogue, EdaError> {
        Dialogue::start(&mut self.command)
    }
}

/// `None` if the deadline came first.
fn run_until(command: &mut Command, deadline: Deadline) -> io::Result<Option<ExitStatus>> {
    let group = ProcessGroup::new()?;
    let mut child = group.spawn(command)?;
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || sender.send(child.wait()));
        let status = receiver.recv_timeout(deadline.remaining());
        drop(group);
        status.ok().transpose()
    })
}

/// A tool that fails on a full disk cannot even log why, and frees some room as it leaves.
fn want_of_room(log: &File, place: &Path) -> String {
    let free =
        rustix::fs::fstatvfs(log).map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) >> 10);
    match free {
        Ok(free @ ..LITTLE_ROOM_KIB) => {
            format!("\nThe disk may be full: {free} KiB are free at {}", place.display())
        }
        _ => String::new(),
    }
}

fn create_readable(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(true).open(path)
}

fn read_text(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The end of a log, or if its first error comes earlier, the lines from there.
fn excerpt(log: &str) -> String {
    let lines: Vec<_> = log.lines().collect();
    let is_error = |line: &&str| {
        let line = line.to_lowercase();
        ["%error", "error:", "syntax error"].iter().any(|mark| line.contains(mark))
    };
    let end = lines.len().saturating_sub(QUOTED_LINES);
    let start = lines.iter().position(is_error).map_or(end, |error| error.min(end));
    let quoted = lines[start..].iter().take(QUOTED_LINES);
    quoted.flat_map(|line| line.chars().take(QUOTED_COLUMNS).chain(['\n'])).collect()
}
