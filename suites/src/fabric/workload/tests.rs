//! The tests, and the tasks of one round of each.

use flitforge_fabric::{Device, RunningJob, Topology};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::{DESTINATION, GROUP, LENGTH, LINE};
use flitforge_spec::packet::{Header, Kind, Status};
use flitforge_spec::pages::ADDRESS_BITS;
use flitforge_testbench::{Error, Random};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::tasks::{LINE_BYTES, Task, Work};

/// What a round asks of each GPU's link, if that keeps it within [`MOST_COPIES`].
const WRITES_PER_LINK: usize = 20;
const CHUNKS_PER_LINK: usize = 4;
const MOST_COPIES: usize = 300_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::fabric) enum Test {
    AllToAll,
    AllReduce,
    ClosedGroups,
    Isolation,
}

impl Test {
    pub const ALL: [Self; 4] =
        [Self::AllToAll, Self::AllReduce, Self::ClosedGroups, Self::Isolation];

    pub fn name(self) -> &'static str {
        match self {
            Self::AllToAll => "all-to-all",
            Self::AllReduce => "all-reduce",
            Self::ClosedGroups => "closed-groups",
            Self::Isolation => "isolation",
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::AllToAll => "each GPU of a job writes to every other, and reads that back",
            Self::AllReduce => "each load-reduces chunks of u32 and bf16, and multicasts the sums",
            Self::ClosedGroups => "a job that has lost its trees gets errors, and no partial sums",
            Self::Isolation => "other GPUs, other groups and addresses beyond its own are denied",
        }
    }

    /// The tests whose names contain `filter`, if any is for one of `jobs`.
    pub fn select(filter: &str, chip: &Config, jobs: &[&RunningJob]) -> Result<Vec<Self>, Error> {
        let named =
            Vec::from_iter(Self::ALL.into_iter().filter(|test| test.name().contains(filter)));
        let Some(&first) = named.first() else {
            let names = Self::ALL.map(Self::name).join(", ");
            return Err(Error::bad_option(
                "test",
                format!("`{filter}`"),
                format!("part of one of {names}"),
            ));
        };
        if named.iter().any(|test| jobs.iter().any(|job| test.is_for(job, chip))) {
            return Ok(named);
        }
        let needs = match first {
            Self::AllToAll => "a job",
            Self::AllReduce => "switches that reduce, and a job with groups",
            Self::ClosedGroups => "a failure that leaves a job no tree",
            Self::Isolation => "a chip with tenants",
        };
        Err(Error::TestNotForChip { test: first.name(), needs })
    }

    pub fn is_for(self, job: &RunningJob, chip: &Config) -> bool {
        let has_gpus = job.cut_off().len() < job.gpus().len();
        has_gpus
            && match self {
                Self::AllToAll => true,
                Self::AllReduce => !job.groups().is_empty() && !job.has_lost_its_groups(),
                Self::ClosedGroups => job.has_lost_its_groups(),
                Self::Isolation => chip.has(Feature::Isolation),
            }
    }

    pub(super) fn tasks(
        self,
        topology: &Topology,
        job: &RunningJob,
        chip: &Config,
        random: &mut Random,
    ) -> Vec<Task> {
        let links = topology.far_ends(Device::Gpu(0)).len();
        match self {
            Self::AllToAll => all_to_all(job, links, random),
            Self::AllReduce => all_reduce(job, links, random),
            Self::ClosedGroups => {
                let request =
                    |&group: &usize| Header::new(Kind::LoadReduce).with(GROUP, group as u64);
                refused(
                    job,
                    &Vec::from_iter(job.groups().iter().map(request)),
                    Status::NoRoute,
                    random,
                )
            }
            Self::Isolation => trespasses(topology, job, chip, random),
        }
    }
}

/// Each pair of GPUs takes its links in turn, and the lines lie all over the job's memory.
fn all_to_all(job: &RunningJob, links: usize, random: &mut Random) -> Vec<Task> {
    let (gpus, window, mut tasks) = (job.gpus(), job.window(), Vec::new());
    let passes = (WRITES_PER_LINK * links).div_ceil(gpus.len());
    let stride = (window.end - window.start) / LINE_BYTES / (passes * gpus.len()) as u64;
    for (pass, shift) in (0..passes).flat_map(|pass| (0..gpus.len()).map(move |it| (pass, it))) {
        for (rank, &from) in gpus.iter().enumerate() {
            let to = gpus[(rank + shift) % gpus.len()];
            let links = job.links(from, to);
            if let Some(&link) = links.get((pass + shift) % links.len().max(1)) {
                let line =
                    (pass * gpus.len() + rank) as u64 * stride + random.random_range(0..stride);
                let work = Work::WriteAndRead { to, address: window.start + line * LINE_BYTES };
                tasks.push(Task { from: Device::Gpu(from).port(link), work });
            }
        }
    }
    tasks
}

/// One buffer, anywhere in the groups' windows, whose chunks the GPUs own in turn.
fn all_reduce(job: &RunningJob, links: usize, random: &mut Random) -> Vec<Task> {
    let (gpus, windows) = (job.gpus(), job.groups().iter().map(|&group| job.group_window(group)));
    let lines = windows.map(|it| ((it.end - it.start) / LINE_BYTES) as usize).min().unwrap_or(0);
    let each =
        (CHUNKS_PER_LINK * links).min(MOST_COPIES / gpus.len().pow(2)).min(lines / gpus.len());
    let chunks = each.max(1) * gpus.len();
    let first = random.random_range(0..=lines - chunks);
    let task = |chunk: usize| {
        let (rank, turn) = (chunk % gpus.len(), chunk / gpus.len());
        let links = job.group_links(gpus[rank]);
        let (link, groups) = links[(rank + turn) % links.len()];
        let group =
            groups[(rank / links.len() + turn / links.len() + rank % links.len()) % groups.len()];
        let address = job.group_window(group).start + (first + chunk) as u64 * LINE_BYTES;
        Task { from: Device::Gpu(gpus[rank]).port(link), work: Work::AllReduce { address } }
    };
    (0..chunks).map(task).collect()
}

/// Requests for each GPU and each group that is not the job's, and for the lines next to its memory.
fn trespasses(
    topology: &Topology,
    job: &RunningJob,
    chip: &Config,
    random: &mut Random,
) -> Vec<Task> {
    let (window, own) = (job.window(), job.gpus()[0]);
    let unicast = |kind, to: usize, address: u64| {
        Header::new(kind).with(DESTINATION, to as u64).with(LINE, address / LINE_BYTES)
    };
    let strangers = (0..topology.gpus()).filter(|gpu| job.gpus().binary_search(gpu).is_err());
    let strangers = strangers.map(|to| unicast(Kind::Write, to, window.start));
    let beyond = [window.start.wrapping_sub(LINE_BYTES), window.end].into_iter();
    let beyond = beyond.filter(|it| it >> ADDRESS_BITS == 0).map(|it| unicast(Kind::Read, own, it));
    let groups = (0..chip.groups()).filter(|group| !job.groups().contains(group));
    let groups = groups.map(|group| Header::new(Kind::LoadReduce).with(GROUP, group as u64));
    refused(job, &Vec::from_iter(strangers.chain(beyond).chain(groups)), Status::Denied, random)
}

/// Each of `requests` goes out at least once, and each GPU sends at least one. The job's first and last
/// line are written too, since a fabric that refuses everything must not pass.
fn refused(
    job: &RunningJob,
    requests: &[Header],
    status: Status,
    random: &mut Random,
) -> Vec<Task> {
    let senders = Vec::from_iter(job.gpus().iter().filter(|gpu| !job.cut_off().contains(gpu)));
    let (from, to) = (*senders[0], *senders[senders.len() - 1]);
    let allowed = [job.window().start, job.window().end - LINE_BYTES].map(|address| Task {
        from: Device::Gpu(from).port(job.links(from, to)[0]),
        work: Work::WriteAndRead { to, address },
    });
    let count = requests.len().max(job.gpus().len());
    let task = |(&gpu, request): (&usize, &Header)| {
        let link =
            *job.links(gpu, gpu).choose(random).expect("a GPU that is not cut off has a link");
        let work = Work::Refused { request: request.with(LENGTH, 1), status };
        Task { from: Device::Gpu(gpu).port(link), work }
    };
    let refused = senders.into_iter().cycle().zip(requests.iter().cycle()).take(count).map(task);
    refused.chain(allowed).collect()
}
