//! What a manager is asked to do: jobs to start, and the changes that follow.

use std::fmt;

use serde::{Deserialize, Deserializer};

use crate::input::{Place, Size, list, size, words};
use crate::{FabricError, Result};

/// Some GPUs that may reach each other's memory, and nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "JobEntry")]
#[non_exhaustive]
pub struct Job {
    /// Unique among the jobs that run.
    pub name: String,
    /// Names of parts, such as `0-7,tray3` or `all`.
    pub gpus: String,
    /// The bytes of each GPU's memory that the others may access. 16 GiB by default.
    pub memory: u64,
    /// The physical address at which those start.
    pub base: u64,
    /// How many groups it gets, each of all its GPUs. By default, enough to use all its spines.
    pub groups: Option<usize>,
    /// A file gave its `memory`, if only as the default.
    has_stated_memory: bool,
    place: Place,
}

const DEFAULT_MEMORY: u64 = 16 << 30;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `name` and `gpus`")]
struct JobEntry {
    name: String,
    #[serde(deserialize_with = "words")]
    gpus: String,
    memory: Option<Size>,
    #[serde(default, deserialize_with = "size")]
    base: u64,
    groups: Option<usize>,
}

impl From<JobEntry> for Job {
    fn from(JobEntry { name, gpus, memory, base, groups }: JobEntry) -> Self {
        let has_stated_memory = memory.is_some();
        let memory = memory.map_or(DEFAULT_MEMORY, |size| size.0);
        Self { memory, base, groups, has_stated_memory, ..Self::new(&name, &gpus) }
    }
}

impl Job {
    /// A job on the `gpus` that these names give, with the defaults.
    pub fn new(name: &str, gpus: &str) -> Self {
        let (name, gpus) = (name.to_owned(), gpus.to_owned());
        Self {
            name,
            gpus,
            memory: DEFAULT_MEMORY,
            base: 0,
            groups: None,
            has_stated_memory: false,
            place: Place::default(),
        }
    }

    pub(super) fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    /// Whether it says which memory it is to be kept in.
    pub(super) fn names_its_memory(&self) -> bool {
        self.has_stated_memory || (self.base, self.memory) != (0, DEFAULT_MEMORY)
    }

    pub(super) fn blame(&self, error: FabricError) -> FabricError {
        self.place.blame(error.at(format!("job `{}`", self.name)))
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
    /// They work again. A switch among them may hold anything, but must not be locked.
    Repair(#[serde(deserialize_with = "words")] String),
    /// Every switch is locked until its reset, which freezes the jobs and their partitions.
    #[serde(deserialize_with = "only_true")]
    Lock,
}

fn only_true<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    let problem = "`lock` can only be true, since nothing but a reset ends a lock";
    bool::deserialize(deserializer)?.then_some(()).ok_or_else(|| serde::de::Error::custom(problem))
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_one_line = |parts: &str| Vec::from_iter(parts.split_whitespace()).join(" ");
        match self {
            Self::Add(jobs) => write!(f, "add {}", list(jobs.iter().map(|job| &job.name))),
            Self::Remove(job) => write!(f, "remove {job}"),
            Self::Fail(parts) => write!(f, "fail {}", in_one_line(parts)),
            Self::Repair(parts) => write!(f, "repair {}", in_one_line(parts)),
            Self::Lock => write!(f, "lock"),
        }
    }
}
