//! `cosim` and `regress` for the tests in a user's crate.

use std::env;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use flitforge_spec::Config;
use flitforge_spec::config::preset_names;
use flitforge_testbench::Test;

use crate::design::shell_word;
use crate::output::{self, Output};
use crate::simulation::explain_fallback;
use crate::suite::Suite;
use crate::{cosim, regress, start};

/// Makes a binary of a list of [`Test`]s. It belongs in `src/main.rs`, and `docs/testbench.md` is its manual.
///
/// The binary has the subcommands `cosim` and `regress` of `flitforge`, with all their options, and
/// `cosim` is the default. Under `cargo test`, one Rust test runs the whole list as `cosim` does.
///
/// ```text
/// const TESTS: &[Test] = &[Test::new("my-test", "what it shows", my_test)];
/// flitforge::main!(TESTS);
/// ```
#[macro_export]
macro_rules! main {
    ($tests:expr) => {
        const FLITFORGE_TESTS: $crate::OwnTests = $crate::OwnTests {
            tests: $tests,
            binary: env!(
                "CARGO_BIN_NAME",
                "`flitforge::main!` belongs in a binary, such as src/main.rs"
            ),
            folder: env!("CARGO_MANIFEST_DIR"),
            is_release: !cfg!(debug_assertions),
        };

        fn main() -> ::std::process::ExitCode {
            FLITFORGE_TESTS.main()
        }

        #[test]
        fn every_test_passes() {
            FLITFORGE_TESTS.assert_passing();
        }
    };
}

/// What [`main!`] knows where it is used.
#[allow(missing_docs, reason = "only the macro names the fields")]
pub struct OwnTests {
    pub tests: &'static [Test],
    pub binary: &'static str,
    pub folder: &'static str,
    pub is_release: bool,
}

/// Tests of the flitforge switch.
#[derive(Parser)]
#[command(
    after_help = "Exit status: 0 passed; 1 a check failed; 2 bad input or a missing tool; 3 inconclusive."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON value on stdout, and nothing else there
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run each test once. This is the default
    Cosim(cosim::Arguments),
    /// Run them over many seeds, in shards that resume and merge
    Regress(regress::Arguments),
}

impl OwnTests {
    /// Runs the command that the arguments of this process name.
    pub fn main(&self) -> ExitCode {
        let suite = self.suite();
        let command = (Arguments::command().name(self.binary))
            .mut_subcommand("cosim", |cosim| cosim.after_help(cosim::test_list(self.tests)))
            .mut_subcommand("regress", |regress| regress.after_help(regress::RESUMING));
        let Arguments { command, json } = match start::parse(command, &suite, Some("cosim")) {
            Ok(arguments) => arguments,
            Err(status) => return status.into(),
        };
        let output = Output { json };
        let reserved = if json { output::reserve_stdout().map(drop) } else { Ok(()) };
        let outcome = reserved.and_then(|()| match command {
            Command::Cosim(arguments) => cosim::run(&arguments, &suite, output),
            Command::Regress(arguments) => regress::run(&arguments, &suite, output),
        });
        outcome.unwrap_or_else(|error| output.fail(error)).into()
    }

    /// Panics with the report, unless `cosim` would pass without any option.
    pub fn assert_passing(&self) {
        let preset = preset_names().next().expect("there are presets");
        let config = Config::from_preset(preset, &[]).expect("a preset is valid");
        let mut options = flitforge_testbench::cosim::Options::default();
        options.setup.program = self.suite().program;
        let report = flitforge_testbench::cosim::run(&config, self.tests, &options, &|_| {});
        let report = report.unwrap_or_else(|error| panic!("{error}"));
        explain_fallback(report.simulator, Output { json: false });
        assert!(report.passed, "\n{report}");
        println!("{report}");
    }

    fn suite(&self) -> Suite {
        Suite { name: Some(self.binary), tests: self.tests, program: self.program() }
    }

    /// Through Cargo if that started this process, so that a replay sees the test as it has been edited.
    fn program(&self) -> String {
        let running = env::current_exe().unwrap_or_else(|_| self.binary.into());
        if env::var_os("CARGO_MANIFEST_DIR").is_none_or(|folder| folder != self.folder) {
            return shell_word(&running.to_string_lossy());
        }
        let is_example = running.parent().is_some_and(|folder| folder.ends_with("examples"));
        format!(
            "cargo run{} --manifest-path {} --{} {} --",
            if self.is_release { " --release" } else { "" },
            shell_word(&Path::new(self.folder).join("Cargo.toml").to_string_lossy()),
            if is_example { "example" } else { "bin" },
            self.binary,
        )
    }
}
