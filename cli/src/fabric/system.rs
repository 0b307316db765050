//! The arguments that say which system is meant, and what runs on it.

use std::path::{Path, PathBuf};

use flitforge_fabric::{Change, Job, Schedule, Topology};

use crate::design::quoted;
use crate::output::Outcome;

#[derive(clap::Args)]
pub struct System {
    #[arg(help = system_help())]
    system: PathBuf,
    /// Take only this plane of switches, with all the GPUs
    #[arg(long, value_name = "P")]
    plane: Option<usize>,
    /// Change one key of the chip's configuration; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

fn system_help() -> String {
    format!("A topology's TOML file, or one of {}", Vec::from_iter(Topology::names()).join(", "))
}

impl System {
    /// The file that is read, unless the system is a built-in one.
    pub fn file(&self) -> &Path {
        &self.system
    }

    pub fn open(&self) -> Outcome<Topology> {
        let topology =
            Topology::open(&self.system, &Vec::from_iter(self.set.iter().map(|it| &**it)))?;
        Ok(self.plane.iter().try_fold(topology, |whole, &plane| whole.only_plane(plane))?)
    }

    /// The arguments again, for a shell.
    pub fn quoted(&self) -> impl Iterator<Item = String> {
        let system =
            shlex::try_quote(&self.system.to_string_lossy()).unwrap_or_default().into_owned();
        let plane = self.plane.map(|plane| format!("--plane {plane}"));
        [system].into_iter().chain(plane).chain(self.set.iter().map(|it| quoted("set", it)))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Jobs")]
pub struct Jobs {
    /// A job and its GPUs, as in train=0-7,tray3; may be repeated. By default one job has them all
    #[arg(long, value_name = "NAME=GPUS", value_parser = job)]
    job: Vec<Job>,
    /// A TOML file of jobs, and of the changes that follow
    #[arg(long, value_name = "FILE", conflicts_with = "job")]
    jobs: Option<PathBuf>,
    /// Then the switches are locked, which freezes the jobs and their partitions until a reset
    #[arg(long)]
    lock: bool,
    /// Then these parts fail, as in switch3, tray0 or the link switch3:12; may be repeated
    #[arg(long, value_name = "PARTS")]
    fail: Vec<String>,
}

fn job(text: &str) -> Result<Job, &'static str> {
    let (name, gpus) = text.rsplit_once('=').ok_or("expected NAME=GPUS, such as train=0-7")?;
    Ok(Job::new(name, gpus))
}

impl Jobs {
    /// The file that is read, if any.
    pub fn file(&self) -> Option<&Path> {
        self.jobs.as_deref()
    }

    pub fn schedule(&self) -> Outcome<Schedule> {
        let mut schedule = match &self.jobs {
            Some(file) => Schedule::read(file)?,
            None => Schedule::of(self.job.clone()),
        };
        schedule.changes.extend(self.lock.then_some(Change::Lock));
        schedule.changes.extend(self.fail.iter().cloned().map(Change::Fail));
        Ok(schedule)
    }

    /// The arguments again, for a shell.
    pub fn quoted(&self) -> impl Iterator<Item = String> {
        let jobs = self.job.iter().map(|job| quoted("job", &format!("{}={}", job.name, job.gpus)));
        let file = self.jobs.iter().map(|file| quoted("jobs", &file.to_string_lossy()));
        let lock = self.lock.then(|| "--lock".to_owned());
        jobs.chain(file).chain(lock).chain(self.fail.iter().map(|parts| quoted("fail", parts)))
    }
}
