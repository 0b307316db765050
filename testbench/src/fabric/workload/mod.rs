//! The tests' requests. Each runs on the golden fabric, and is recorded with all that came of it.
//!
//! No two tasks of a round touch the same line, so the chips may run them in any order.

mod tasks;
mod tests;

use std::collections::VecDeque;

use flitforge_models::Packet;
use flitforge_models::fabric::{Arrival, End, GoldenFabric, RunningJob, Topology};
use flitforge_spec::Config;

use self::tasks::Task;
pub(super) use self::tests::Test;
use crate::Error;
use crate::random::Random;
use crate::verdict::Checked;

/// Bounds the memory that a recording takes.
const BATCH_PACKETS: u64 = 50_000;

/// A request, and what it must bring about.
pub(super) struct Exchange {
    pub from: End,
    pub request: Packet,
    pub arrivals: Vec<Arrival>,
    pub response: Arrival,
}

/// Requests with one tag on one link, of which each waits for the response to the one before.
pub(super) type Chain = VecDeque<Exchange>;

#[derive(Default)]
pub(super) struct Batch {
    /// By GPU: writes to its own memory, which come before any request.
    pub stores: Vec<(usize, Packet)>,
    pub chains: Vec<Chain>,
    /// Those that reach a GPU.
    pub packets: u64,
}

pub(super) struct Workload {
    pub golden: GoldenFabric,
    topology: Topology,
    chip: Config,
    random: Random,
    /// By GPU: the chains that it has begun, which gives their tags.
    chains: Vec<u64>,
}

impl Workload {
    pub fn new(topology: &Topology, random: Random) -> Result<Self, Error> {
        let (golden, chip) = (GoldenFabric::new(topology)?, topology.chip()?.clone());
        Ok(Self {
            golden,
            topology: topology.clone(),
            chip,
            random,
            chains: vec![0; topology.gpus()],
        })
    }

    pub fn chip(&self) -> &Config {
        &self.chip
    }

    /// The tasks of one round, each with its job's index. The jobs take turns, so all run at once.
    pub fn round(&mut self, test: Test, jobs: &[RunningJob]) -> VecDeque<(usize, Task)> {
        let mut all = Vec::new();
        for (index, job) in jobs.iter().enumerate().filter(|(_, job)| test.is_for(job, &self.chip))
        {
            let tasks = test.tasks(&self.topology, job, &self.chip, &mut self.random);
            all.extend(tasks.into_iter().enumerate().map(|(turn, task)| (turn, index, task)));
        }
        all.sort_by_key(|&(turn, ..)| turn);
        all.into_iter().map(|(_, job, task)| (job, task)).collect()
    }

    /// Runs the next of `tasks` on the golden fabric.
    pub fn record(
        &mut self,
        tasks: &mut VecDeque<(usize, Task)>,
        jobs: &[RunningJob],
    ) -> Checked<Batch> {
        let mut batch = Batch::default();
        while batch.packets < BATCH_PACKETS
            && let Some((job, task)) = tasks.pop_front()
        {
            let chain = task.run(self, &jobs[job], &mut batch.stores)?;
            batch.packets += chain.iter().map(|each| 1 + each.arrivals.len() as u64).sum::<u64>();
            batch.chains.push(chain);
        }
        Ok(batch)
    }
}
