//! The `flitforge` command, as its users run it.

mod arguments;
mod edited_verilog;
mod equiv;
mod fabric;
mod faults;
mod generate;
mod layering;
mod mutate;
mod prove;
mod reduce;
mod register_maps;
mod simulate;
mod synth;
mod upsets;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// All of stdout, which must be one value.
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn expect_error(self, parts: &[&str]) {
        let stderr = self.expect(2).stderr;
        parts.iter().for_each(|part| assert!(stderr.contains(part), "no `{part}` in: {stderr}"));
    }
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flitforge"));
    command.current_dir(folder).args(shlex::split(arguments).unwrap());
    command
}

/// Runs `flitforge ARGUMENTS` in `folder`.
fn flitforge(folder: impl AsRef<Path>, arguments: &str) -> Run {
    Run::of(&mut command(folder.as_ref(), arguments))
}
