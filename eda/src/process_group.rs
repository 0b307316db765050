//! Makes sure that no process of a tool outlives its run.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// A process group that is killed when this value is dropped, or when our own process dies.
///
/// The group's leader is a shell that waits for its input to close and then kills the group. The
/// kernel closes that pipe however we end, so Ctrl-C and SIGKILL need no signal handler.
#[derive(Debug)]
pub(crate) struct ProcessGroup {
    leader: Child,
}

impl ProcessGroup {
    pub fn new() -> io::Result<Self> {
        let leader = Command::new("/bin/sh")
            // The kernel sends HUP to the group if we die while one of its members is stopped.
            .args(["-c", "trap '' HUP; read -r line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { leader })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.leader.id().cast_signed()).spawn()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Closes the pipe first. It can fail only if the leader is gone already.
        let _ = self.leader.wait();
    }
}
