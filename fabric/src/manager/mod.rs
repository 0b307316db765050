//! The fabric manager: from jobs and faults to every switch's tables, and the steps that get there.
//!
//! A change is worked out on a copy. The jobs get their resources, all tables are computed afresh and
//! checked, and only then does the difference from the old ones become a [`Program`].

mod check;
mod job;
mod lock;
mod memory;
mod port_lists;
mod reach;
mod routing;
mod state;
mod tables;
mod transition;
mod trunks;

use std::cmp::Reverse;

use flitforge_spec::config::Feature;

pub use self::job::RunningJob;
use self::lock::Lock;
use self::memory::{Layout, Pages};
use self::reach::Reach;
pub use self::state::Manager;
pub(super) use self::tables::Tables;
use super::input::{folded, format_runs, look_up};
use super::{Change, Device, Faults, Job, Program, Result, Topology, refuse};

impl Manager {
    /// For a fabric in any state but locked. `seed` decides the switches' hash seeds.
    pub fn new(topology: &Topology, seed: u64) -> Result<Self> {
        let chip = topology.chip()?.clone();
        Ok(Self {
            faults: Faults::none(topology),
            seed,
            boot: 0,
            jobs: Vec::new(),
            pages: Pages::new(&chip, topology.page_tables())?,
            tables: vec![Tables::after_reset(topology, &chip); topology.switches()],
            returns: vec![0; topology.switches()],
            lock: None,
            chip,
        })
    }

    /// The same for a fabric that has been reset `boot` times, so that its stamps differ from those
    /// before. It counts for each switch that has yet to be set up.
    pub fn with_boot(self, boot: u64) -> Self {
        Self { boot, ..self }
    }

    /// Takes note of `change`, and returns what the switches must be told. After an error, nothing
    /// has changed.
    pub fn apply(&mut self, change: &Change) -> Result<Program> {
        let mut next = Self { faults: self.faults.after(change)?, ..self.clone() };
        match change {
            Change::Add(_) | Change::Remove(_) if self.lock.is_some() => {
                refuse!("the fabric is locked, which forbids `{change}` until it is reset")
            }
            Change::Add(jobs) => next.add(jobs)?,
            Change::Remove(name) => next.remove(name)?,
            Change::Fail(_) => next.route_around_failures(),
            Change::Repair(_) => next.take_back(&self.faults),
            Change::Lock if !self.chip.has(Feature::Isolation) => {
                refuse!("a chip without `tenants` has no lock")
            }
            Change::Lock => {
                next.lock = next
                    .lock
                    .or_else(|| Some(Lock::of(self.topology(), &self.jobs, self.tables.clone())))
            }
        }
        next.tables = routing::compute(&next, &self.tables)?;
        check::tables(&next).map_err(|error| error.at("the planned tables are wrong"))?;
        let program = transition::between(self, &next);
        *self = next;
        Ok(program)
    }

    fn add(&mut self, jobs: &[Job]) -> Result<()> {
        if jobs.is_empty() {
            refuse!("`add` names no job");
        }
        let (first, whole) = (self.jobs.len(), Reach::whole(&self.faults));
        for job in jobs {
            let admitted = self.admit(job, &whole).map_err(|error| job.blame(error))?;
            self.jobs.push(admitted);
        }
        self.lay_trunks(&Vec::from_iter(first..self.jobs.len()), false);
        // Those that ask for a number of groups come first, so that a default never takes their place.
        let mut order = Vec::from_iter((first..).zip(jobs));
        order.sort_by_key(|(_, job)| job.groups.is_none());
        for (index, job) in order {
            self.give_memory(index, job).map_err(|error| job.blame(error))?;
        }
        Ok(())
    }

    /// The job with its GPUs and a tenant, and nothing else yet.
    fn admit(&self, job: &Job, whole: &Reach) -> Result<RunningJob> {
        if job.name.trim().is_empty() || job.name.contains(char::is_control) {
            refuse!("a job needs a name, without control characters");
        }
        let gpus = self.topology().gpus_named(&job.gpus)?;
        for other in &self.jobs {
            if folded(&other.name) == folded(&job.name) {
                refuse!("there is a job of this name already");
            }
            let in_both = gpus.iter().copied().filter(|gpu| other.gpus.binary_search(gpu).is_ok());
            let in_both = format_runs("gpu", in_both);
            if !in_both.is_empty() {
                refuse!("{in_both} would be in two jobs, this one and `{}`", other.name);
            }
        }
        let cut_off = format_runs("gpu", whole.cut_off(&gpus));
        if !cut_off.is_empty() {
            refuse!("failed parts have cut off {cut_off}");
        }
        let is_free = |&tenant: &usize| self.jobs.iter().all(|other| other.tenant != tenant);
        let Some(tenant) = (0..self.chip.tenants().max(1)).find(is_free) else {
            let (jobs, tenants) = (self.jobs.len() + 1, self.chip.tenants());
            refuse!("that makes {jobs} jobs, and the chip keeps only {tenants} `tenants` apart")
        };
        Ok(RunningJob::new(&self.faults, &job.name, gpus, tenant))
    }

    /// A job that has lost nothing is left alone, since a move would have its requests refused.
    fn route_around_failures(&mut self) {
        let has_lost = |&index: &usize| self.jobs[index].uses_failed_parts(&self.faults);
        self.lay_trunks(&Vec::from_iter((0..self.jobs.len()).filter(has_lost)), false);
    }

    /// Puts the parts to use that have been repaired since `before`.
    fn take_back(&mut self, before: &Faults) {
        for (switch, returns) in self.returns.iter_mut().enumerate() {
            let switch = Device::Switch(switch);
            *returns += u32::from(self.faults.works(switch) && !before.works(switch));
        }
        // Of the jobs on a shared trunk, the one that came last leaves, and the others run on.
        let mut order = Vec::from_iter(0..self.jobs.len());
        order.sort_by_key(|&index| Reverse((self.jobs[index].latest_gain, index)));
        self.lay_trunks(&order, true);
    }

    /// Brings the trunks of these jobs in line with the faults.
    fn lay_trunks(&mut self, indices: &[usize], may_move: bool) {
        if let Some(lock) = &self.lock {
            return lock.lay_trunks(&self.faults, &mut self.jobs);
        }
        let whole = Reach::whole(&self.faults);
        let before = Vec::from_iter(self.jobs.iter().map(|job| job.trunks.clone()));
        let now = self.jobs.iter().map(|job| job.latest_gain + 1).max().unwrap_or(0);
        trunks::assign(&self.faults, &whole, &mut self.jobs, indices, may_move);
        for (job, before) in self.jobs.iter_mut().zip(before) {
            if job.trunks.iter().zip(before).any(|(after, before)| after & !before != 0) {
                job.latest_gain = now;
            }
            job.follow_trunks(&self.faults, &whole);
        }
    }

    fn give_memory(&mut self, index: usize, wish: &Job) -> Result<()> {
        let layout = Layout::new(&self.chip, wish)?;
        let is_taken = |group: &usize| self.jobs.iter().any(|job| job.groups().contains(group));
        let free = Vec::from_iter((0..self.chip.groups()).filter(|group| !is_taken(group)));
        let (job, in_chip) = (&self.jobs[index], self.chip.groups());
        let usable = layout.usable(&free);
        let wanted = wish.groups.unwrap_or_else(|| {
            let its_share = (in_chip * job.gpus.len() / self.topology().gpus()).min(usable.len());
            let spines = job.roots.iter().map(Vec::len).max().unwrap_or(0);
            if in_chip == 0 || job.gpus.len() == 1 { 0 } else { spines.min(its_share).max(1) }
        });
        if wanted > free.len() {
            refuse!(
                "it needs {wanted} groups, and the chip has {in_chip}, of which {} are free",
                free.len()
            );
        }
        if wanted > usable.len() {
            refuse!(
                "it needs {wanted} of the {in_chip} groups, and {} free ones lie in its memory: without a \
                 TLB, group g is the 512 MiB from g × 512 MiB on. Change `base`, `memory` or `groups`",
                usable.len()
            );
        }
        let layout = layout.with_groups(&usable[..wanted])?;
        self.pages.map(job.tenant, &layout)?;
        self.jobs[index].layout = layout;
        Ok(())
    }

    fn remove(&mut self, name: &str) -> Result<()> {
        if self.jobs.is_empty() {
            refuse!("there is no job `{name}` to remove, nor any other");
        }
        let running = Vec::from_iter(self.jobs.iter().map(RunningJob::name).zip(0..));
        let &index = look_up("job", name, &running)?.1;
        let job = self.jobs.remove(index);
        self.pages.unmap(job.tenant, &job.layout)
    }
}
