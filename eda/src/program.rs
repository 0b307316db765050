//! A tool that was found and is new enough.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::{Deadline, EdaError, Job, Tool};

const VERSION_TIME_LIMIT: Duration = Duration::from_secs(60);

/// Variables that would make a tool run another program, or with other flags, than we name.
const OVERRIDING_VARIABLES: [&str; 5] =
    ["VERILATOR_BIN", "VERILATOR_TEST_FLAGS", "MAKEFLAGS", "GNUMAKEFLAGS", "MAKEFILES"];

/// An installed copy of a [`Tool`], of a supported version.
#[derive(Clone, Debug)]
pub struct Program {
    tool: Tool,
    path: PathBuf,
    version: String,
    banner: String,
}

impl Program {
    pub(crate) fn identify(tool: Tool, path: PathBuf) -> Result<Self, EdaError> {
        let facts = tool.facts();
        let unusable = |problem| EdaError::Unusable { tool, path: path.clone(), problem };
        let job = Job::new(tool, command(&path)).arg(facts.version_flag);
        let output = job.run(Deadline::after(VERSION_TIME_LIMIT));
        let output = output.map_err(|error| unusable(format!("does not run ({error})")))?;

        // Not always the first line: Perl may complain of the locale before Verilator starts.
        let (banner, version) =
            (output.lines())
                .find_map(|line| Some((line, version_in(line)?)))
                .ok_or_else(|| unusable(format!("gives no version, but `{}`", output.trim())))?;
        if numbers(version) < numbers(facts.least_version) {
            return Err(unusable(format!("is version {version}, which is too old")));
        }
        Ok(Self { tool, path, version: version.to_owned(), banner: banner.to_owned() })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its version, such as `5.052`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Whether it is `version` or later.
    pub fn is_at_least(&self, version: &str) -> bool {
        numbers(&self.version) >= numbers(version)
    }

    /// Text that tells this build of the tool from any other, for a [`CacheKey`](crate::CacheKey).
    pub fn identity(&self) -> String {
        format!("{} at {}", self.banner, self.path.display())
    }

    /// Prepares a run of the program `name` that is installed beside it, as `vvp` is with Icarus.
    pub fn companion(&self, name: &str) -> Job {
        Job::new(self.tool, command(&self.path.with_file_name(name)))
    }

    /// Prepares a run.
    pub fn job(&self) -> Job {
        Job::new(self.tool, command(&self.path))
    }
}

fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    for variable in OVERRIDING_VARIABLES {
        command.env_remove(variable);
    }
    // A Verilator that runs from its source tree needs this variable; any other is misled by it.
    if env::var_os("VERILATOR_ROOT").is_some_and(|root| !program.starts_with(root)) {
        command.env_remove("VERILATOR_ROOT");
    }
    // A tool's helpers, such as the Perl of a conda environment, lie beside it.
    let inherited = env::var_os("PATH").unwrap_or_default();
    let beside = program.parent().map(Path::to_owned);
    if let Ok(path) = env::join_paths(beside.into_iter().chain(env::split_paths(&inherited))) {
        command.env("PATH", path);
    }
    command
}

/// The first word that starts with numbers joined by dots, without what follows them.
fn version_in(line: &str) -> Option<&str> {
    let words = line.split_whitespace();
    let mut starts = words.filter_map(|word| word.split(|c| !matches!(c, '0'..='9' | '.')).next());
    starts.find(|start| numbers(start).is_some_and(|numbers| numbers.len() > 1))
}

fn numbers(version: &str) -> Option<Vec<u32>> {
    version.split('.').map(|number| number.parse().ok()).collect()
}
