//! A fabric's changes in order, and the file that gives them.

use std::path::Path;

use flitforge_spec::text::Source;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::{Spanned, Table};

use super::input::{Place, parse};
use super::{FabricError, Manager, Program, Result, refuse};
use crate::change::{Change, Job};

/// The changes to a fabric, in order.
#[derive(Clone, Debug, Eq)]
#[non_exhaustive]
pub struct Schedule {
    /// Each is a stage of a plan.
    pub changes: Vec<Change>,
    /// As they were read, since a caller may edit `changes`.
    in_file: Vec<(Change, Place)>,
}

impl PartialEq for Schedule {
    fn eq(&self, other: &Self) -> bool {
        self.changes == other.changes
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "C: Deserialize<'de>")]
struct File<C> {
    #[serde(rename = "format")]
    _format: Option<IgnoredAny>,
    #[serde(default)]
    jobs: Vec<Spanned<Job>>,
    #[serde(default)]
    changes: Vec<Spanned<C>>,
}

impl Schedule {
    /// Starts `jobs`, or if there are none, one called `all` on every GPU.
    pub fn of(jobs: Vec<Job>) -> Self {
        let jobs = if jobs.is_empty() { vec![Job::new("all", "all")] } else { jobs };
        Self { changes: vec![Change::Add(jobs)], in_file: Vec::new() }
    }

    /// The jobs and changes in a TOML file.
    pub fn read(path: &Path) -> Result<Self> {
        let source = &Source::read(path).map_err(FabricError::new)?;
        let tables = parse::<File<Table>>(source)?.changes;
        if let Some(change) = tables.iter().find(|change| change.get_ref().len() != 1) {
            let place = source.place(change);
            refuse!(
                "{place}: a change needs just one of `add`, `remove`, `fail`, `repair` and `lock`"
            );
        }
        let File { jobs, changes, .. } = parse(source)?;
        let placed = |job: Spanned<Job>| job.get_ref().clone().at(Place::of(source, &job));
        let jobs = Vec::from_iter(jobs.into_iter().map(placed));
        let start = (!jobs.is_empty()).then_some((Change::Add(jobs), Place::default()));
        let placed =
            |change: Spanned<Change>| (change.get_ref().clone(), Place::of(source, &change));
        let in_file = Vec::from_iter(start.into_iter().chain(changes.into_iter().map(placed)));
        let changes = Vec::from_iter(in_file.iter().map(|(change, _)| change.clone()));
        if !changes.iter().any(|change| matches!(change, Change::Add(_))) {
            refuse!("{} starts no job; write [[jobs]] with a `name` and `gpus`", path.display());
        }
        Ok(Self { changes, in_file })
    }

    /// Has `manager` apply the change of this `stage`. An error names its line, if it is from a file.
    #[doc(hidden)]
    pub fn apply(&self, stage: usize, manager: &mut Manager) -> Result<Program> {
        let change = &self.changes[stage];
        manager.apply(change).map_err(|error| match self.in_file.get(stage) {
            Some((as_read, place)) if as_read == change => place.blame(error),
            _ => error,
        })
    }
}
