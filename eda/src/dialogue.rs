//! A running program, to talk to.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;

use crate::process_group::ProcessGroup;
use crate::{Deadline, EdaError};

/// A running program, which is killed when this value is dropped or our own process dies.
#[derive(Debug)]
pub struct Dialogue {
    /// Its standard input.
    pub input: ChildStdin,
    /// Its standard output.
    pub output: BufReader<ChildStdout>,
    group: Option<ProcessGroup>,
    child: Child,
}

/// Why a program gave no answer. It is gone in either case.
#[derive(Clone, Copy, Debug)]
pub enum Silence {
    /// The deadline passed.
    TimedOut,
    /// It ended first.
    Ended(ExitStatus),
}

impl Dialogue {
    /// Starts `command`. Its standard error is ours.
    pub fn start(command: &mut Command) -> Result<Self, EdaError> {
        let program = command.get_program().to_owned();
        let group = ProcessGroup::new().map_err(EdaError::at(&program))?;
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = group.spawn(command).map_err(EdaError::at(&program))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Self { input, output: BufReader::new(output), group: Some(group), child })
    }

    /// Sends a line, and waits for one.
    pub fn ask(&mut self, question: &str, deadline: Deadline) -> Result<Vec<u8>, Silence> {
        let (Self { input, output, group, child }, (sender, receiver)) = (self, mpsc::channel());
        thread::scope(|scope| {
            scope.spawn(move || {
                let mut line = Vec::new();
                let _ = writeln!(input, "{question}")
                    .and_then(|()| output.read_until(b'\n', &mut line));
                sender.send(line)
            });
            match receiver.recv_timeout(deadline.remaining()) {
                Ok(line) if line.ends_with(b"\n") => Ok(line),
                other => {
                    drop(group.take());
                    let status = child.wait().unwrap_or_default();
                    Err(other.map_or(Silence::TimedOut, |_| Silence::Ended(status)))
                }
            }
        })
    }
}

impl Drop for Dialogue {
    fn drop(&mut self) {
        drop(self.group.take());
        let _ = self.child.wait();
    }
}
