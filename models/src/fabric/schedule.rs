//! What a manager is asked to do: jobs to start, and the changes that follow.

use std::fmt;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::input::{Source, list, size, words};
use super::{Result, refuse};

/// Some GPUs that may reach each other's memory, and nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Job {
    /// Unique among the jobs that run.
    pub name: String,
    /// Names of parts, such as `0-7,tray3` or `all`.
    #[serde(deserialize_with = "words")]
    pub gpus: String,
    /// The bytes of each GPU's memory that the others may access. 16 GiB by default.
    #[serde(default = "default_memory", deserialize_with = "size")]
    pub memory: u64,
    /// The physical address at which those start.
    #[serde(default, deserialize_with = "size")]
    pub base: u64,
    /// How many groups it gets, each of all its GPUs. By default, enough to use all its spines.
    pub groups: Option<usize>,
}

fn default_memory() -> u64 {
    16 << 30
}

impl Job {
    /// A job on the `gpus` that these names give, with the defaults.
    pub fn new(name: &str, gpus: &str) -> Self {
        let (name, gpus) = (name.to_owned(), gpus.to_owned());
        Self { name, gpus, memory: default_memory(), base: 0, groups: None }
    }
}

/// One thing that happens to a fabric.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Change {
    /// These jobs start, all or none.
    Add(Vec<Job>),
    /// The job of this name ends.
    Remove(String),
    /// The parts of these names stop working.
    Fail(#[serde(deserialize_with = "words")] String),
    /// They work again. A switch among them has been reset.
    Repair(#[serde(deserialize_with = "words")] String),
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Add(jobs) => write!(f, "add {}", list(jobs.iter().map(|job| &job.name))),
            Self::Remove(job) => write!(f, "remove {job}"),
            Self::Fail(parts) => write!(f, "fail {parts}"),
            Self::Repair(parts) => write!(f, "repair {parts}"),
        }
    }
}

/// The changes to a fabric, in order, from its reset on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schedule {
    /// Each is a stage of a plan.
    pub changes: Vec<Change>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Option<IgnoredAny>,
    #[serde(default)]
    jobs: Vec<Job>,
    #[serde(default)]
    changes: Vec<Change>,
}

impl Schedule {
    /// Starts `jobs`, or if there are none, one called `all` on every GPU.
    pub fn of(jobs: Vec<Job>) -> Self {
        let jobs = if jobs.is_empty() { vec![Job::new("all", "all")] } else { jobs };
        Self { changes: vec![Change::Add(jobs)] }
    }

    /// The jobs and changes in a TOML file.
    pub fn read(path: &Path) -> Result<Self> {
        let File { jobs, changes, .. } = Source::read(path)?.parse()?;
        let start = (!jobs.is_empty()).then_some(Change::Add(jobs));
        let changes = Vec::from_iter(start.into_iter().chain(changes));
        if !changes.iter().any(|change| matches!(change, Change::Add(_))) {
            refuse!("{} starts no job; write [[jobs]] with a `name` and `gpus`", path.display());
        }
        Ok(Self { changes })
    }
}
