//! The `flitforge` command, as its users run it.

mod arguments;
mod circles;
mod debugging;
mod edited_verilog;
mod encodings;
mod environment;
mod equiv;
mod examples;
mod fabric;
mod faults;
mod generate;
mod help;
mod install;
mod kit;
mod layering;
mod links;
mod mutate;
mod outputs;
mod partitions;
mod prove;
mod reduce;
mod register_maps;
mod regress;
mod report;
mod revisions;
mod simulate;
mod sweep;
mod synth;
mod tutorial;
mod upsets;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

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

/// A chip that builds in seconds.
const SMALL: &str = "--ports 3 --set groups=0 --set tenants=0 --set ecc=false --set telemetry=false \
                     --set port_interface=stream";

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Another program, with flitforge and the tools of `scripts/setup` on its `PATH`.
fn program(name: impl AsRef<Path>, folder: impl AsRef<Path>) -> Command {
    let own = Path::new(env!("CARGO_BIN_EXE_flitforge")).parent().unwrap().to_owned();
    let tools = [".tools/python/bin", ".tools/bin"].map(|folder| checkout().join(folder));
    let inherited: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    let path = env::join_paths([own].into_iter().chain(tools).chain(inherited)).unwrap();
    let mut command = Command::new(name.as_ref());
    command.current_dir(folder).env("PATH", path);
    command
}

#[track_caller]
fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(600), "it never came that {what}");
        thread::sleep(Duration::from_millis(20));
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
