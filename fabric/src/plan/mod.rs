//! A schedule, worked out in full for firmware: the steps of each change, and what each GPU must know.

mod c;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::{fmt, fs};

use flitforge_files::{OutputFolder, WriteError, write_together};
use flitforge_models::bits::bits;
use flitforge_spec::Config;
use serde::Serialize;

use super::input::{format_devices, format_runs, format_size, list, runs};
use super::{FabricError, Manager, Program, Result, RunningJob, Schedule, Topology, refuse};

/// Every file of a plan has this near its start, which tells it from a user's own.
const GENERATOR: &str = "flitforge fabric plan";

/// It steps with each new kind of step, which a runner must not pass over.
const FORMAT: u32 = 2;

/// It serialises to `plan.json`, and its `Display` is a summary for people.
#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    format: u32,
    generator: &'static str,
    system: String,
    gpus: usize,
    switches: usize,
    seed: u64,
    boot: u64,
    next_boot: u64,
    chip: Config,
    page_tables: u64,
    stages: Vec<Stage>,
}

#[derive(Clone, Debug, Serialize)]
struct Stage {
    change: String,
    jobs: Vec<PlannedJob>,
    shared_trunks: Vec<SharedTrunks>,
    page_table_bytes: u64,
    writes: usize,
    steps: Program,
}

#[derive(Clone, Debug, Serialize)]
struct PlannedJob {
    name: String,
    tenant: usize,
    gpus: Vec<usize>,
    cut_off: Vec<usize>,
    window: Window,
    groups: Vec<Group>,
    has_lost_its_groups: bool,
    endpoints: Vec<Endpoint>,
}

#[derive(Clone, Debug, Serialize)]
struct Window {
    address: u64,
    bytes: u64,
    physical: u64,
}

#[derive(Clone, Debug, Serialize)]
struct Group {
    group: usize,
    #[serde(flatten)]
    window: Window,
}

#[derive(Clone, Debug, Serialize)]
struct Endpoint {
    id: usize,
    unicast: Vec<Advice<[usize; 2]>>,
    multicast: Vec<Advice<usize>>,
}

/// The links that a GPU should use for some runs of GPUs, or for some groups.
#[derive(Clone, Debug, Serialize)]
struct Advice<T> {
    to: Vec<T>,
    links: Vec<usize>,
}

#[derive(Clone, Debug, Serialize)]
struct SharedTrunks {
    jobs: Vec<String>,
    links: Vec<String>,
}

impl Plan {
    /// Works through `schedule`. `seed` decides the switches' hash seeds.
    pub fn new(topology: &Topology, schedule: &Schedule, seed: u64) -> Result<Self> {
        Self::for_boot(topology, schedule, seed, 0)
    }

    /// The same with a boot number, as in [`Manager::with_boot`].
    pub fn for_boot(
        topology: &Topology,
        schedule: &Schedule,
        seed: u64,
        boot: u64,
    ) -> Result<Self> {
        let (mut manager, mut stages) = (Manager::new(topology, seed)?.with_boot(boot), Vec::new());
        for (stage, change) in schedule.changes.iter().enumerate() {
            let steps = schedule.apply(stage, &mut manager)?;
            let shared = manager.shared_trunks().into_iter().map(|(jobs, links)| SharedTrunks {
                jobs: jobs.into_iter().map(str::to_owned).collect(),
                links: links.iter().map(ToString::to_string).collect(),
            });
            stages.push(Stage {
                change: change.to_string(),
                jobs: manager.jobs().iter().map(PlannedJob::of).collect(),
                shared_trunks: shared.collect(),
                page_table_bytes: manager.page_table_bytes(),
                writes: steps.writes(),
                steps,
            });
        }
        Ok(Self {
            format: FORMAT,
            generator: GENERATOR,
            system: topology.name().to_owned(),
            gpus: topology.gpus(),
            switches: topology.switches(),
            seed,
            boot,
            next_boot: manager.next_boot(),
            chip: topology.chip()?.clone(),
            page_tables: topology.page_tables(),
            stages,
        })
    }

    /// Writes `plan.json`, `plan.h` and `plan.c`. It replaces an earlier plan's files and no others,
    /// and none before all three are complete.
    pub fn write(&self, folder: &OutputFolder) -> Result<()> {
        let json = serde_json::to_string(self).expect("a plan is plain data") + "\n";
        let stages = Vec::from_iter(self.stages.iter().map(|it| (it.change.as_str(), &it.steps)));
        let (names, texts) = (
            ["plan.json", "plan.h", "plan.c"],
            [json, c::HEADER.into(), c::source(GENERATOR, &stages)],
        );
        folder.create()?;
        let _turn = folder.take_turn();
        folder.check(names)?;
        let mut files = Vec::new();
        for name in names {
            let file = folder.file(name)?;
            let path = file.path().display();
            match fs::read(file.path()) {
                Ok(old)
                    if String::from_utf8_lossy(&old[..old.len().min(128)]).contains(GENERATOR) => {}
                Ok(_) => refuse!("{path} is not from an earlier plan; move it first"),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => refuse!("cannot write {path}: {error}"),
            }
            files.push(file);
        }
        Ok(write_together(files.iter().zip(texts))?)
    }
}

impl From<WriteError> for FabricError {
    fn from(error: WriteError) -> Self {
        Self(error.to_string())
    }
}

impl PlannedJob {
    fn of(job: &RunningJob) -> Self {
        let window = |range: std::ops::Range<u64>| Window {
            address: range.start,
            bytes: range.end - range.start,
            physical: job.physical(range.start),
        };
        let group = |&group: &usize| Group { group, window: window(job.group_window(group)) };
        Self {
            name: job.name().to_owned(),
            tenant: job.tenant(),
            gpus: job.gpus().to_vec(),
            cut_off: job.cut_off().to_vec(),
            window: window(job.window()),
            groups: job.groups().iter().map(group).collect(),
            has_lost_its_groups: job.has_lost_its_groups(),
            endpoints: job.gpus().iter().map(|&gpu| Endpoint::of(job, gpu)).collect(),
        }
    }
}

impl Endpoint {
    fn of(job: &RunningJob, id: usize) -> Self {
        let mut by_links = BTreeMap::<_, Vec<_>>::new();
        job.gpus()
            .iter()
            .for_each(|&to| by_links.entry(job.link_set(id, to)).or_default().push(to));
        let mut by_groups = BTreeMap::<_, Vec<_>>::new();
        for (link, groups) in job.group_links(id) {
            by_groups.entry(groups).or_default().push(link);
        }
        let unicast = |(links, to)| Advice { to: runs(to), links: bits(links).collect() };
        let multicast = |(to, links): (&[usize], _)| Advice { to: to.to_vec(), links };
        Self {
            id,
            unicast: by_links.into_iter().map(unicast).collect(),
            multicast: by_groups.into_iter().map(multicast).collect(),
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.system, format_devices(self.gpus, self.switches))?;
        for (number, stage) in self.stages.iter().enumerate() {
            writeln!(f, "\nstage {number}, {}: {} register writes", stage.change, stage.writes)?;
            stage.jobs.iter().try_for_each(|job| write!(f, "{job}"))?;
            for SharedTrunks { jobs, links } in &stage.shared_trunks {
                writeln!(f, "  too few trunks: {} share {}", list(jobs), list(links))?;
            }
        }
        write!(f, "\nThe routes of every stage are complete and free of deadlock.")
    }
}

impl fmt::Display for PlannedJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, tenant, window: Window { address, bytes, .. }, .. } = self;
        let (gpus, size) = (format_runs("gpu", self.gpus.iter().copied()), format_size(*bytes));
        write!(f, "  {name}: {gpus}; tenant {tenant}; {size} at {address:#x}")?;
        match format_runs("", self.groups.iter().map(|each| each.group)) {
            groups if groups.is_empty() => writeln!(f)?,
            groups => writeln!(f, "; groups {groups}")?,
        }
        if !self.cut_off.is_empty() {
            writeln!(f, "    cut off: {}", format_runs("gpu", self.cut_off.iter().copied()))?;
        }
        if self.has_lost_its_groups {
            writeln!(f, "    its groups are closed: no tree reaches all its GPUs")?;
        }
        Ok(())
    }
}
