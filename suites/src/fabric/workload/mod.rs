//! The tests' requests. Each runs on the golden fabric, and is recorded with all that came of it.
//!
//! No two tasks of a round touch the same line, so the chips may run them in any order.

mod batch;
mod tasks;
mod tests;

use std::collections::VecDeque;

use flitforge_fabric::{GoldenFabric, RunningJob, Topology};
use flitforge_spec::Config;
use flitforge_testbench::{Checked, Error, Random};

pub(super) use self::batch::{Batch, Chain};
use self::tasks::Task;
pub(super) use self::tasks::{LINE_BYTES, header};
pub(super) use self::tests::Test;

/// Bounds the memory that a recording takes.
const BATCH_PACKETS: u64 = 50_000;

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
        let (golden, chip) = (
            GoldenFabric::new(topology).map_err(Error::other)?,
            topology.chip().map_err(Error::other)?.clone(),
        );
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
            let tag = &mut self.chains[task.from.device.number()];
            *tag += 1;
            let chain =
                task.run(&mut self.golden, &mut self.random, &jobs[job], *tag, &mut batch.stores)?;
            let deliveries: u64 = chain.iter().map(|each| each.arrivals.len() as u64).sum();
            batch.deliveries += deliveries;
            batch.packets += deliveries + chain.len() as u64;
            batch.chains.push(chain);
        }
        Ok(batch)
    }
}

#[cfg(test)]
mod wrong_tables {
    use flitforge_fabric::{Change, Hardware, Job, Manager};
    use flitforge_models::{Rights, program_group, program_range, program_route};
    use flitforge_spec::registers::{RegisterBus, TRANSLATION, Window};
    use flitforge_testbench::FailureKind::{self, Lost, Misrouted, Mistranslated, WrongResponse};
    use flitforge_testbench::{Stop, seeded};

    use super::*;

    /// What `test` finds once `edit` has been at the first leaf. Its ports 4 and 5 are trunks.
    fn found(test: Test, edit: impl Fn(&mut dyn RegisterBus)) -> Option<FailureKind> {
        let text = include_str!("../../../../examples/fabric/two-level.toml");
        let topology = Topology::parse("", text).unwrap();
        let mut workload = Workload::new(&topology, seeded(1, "")).unwrap();
        let mut manager = Manager::new(&topology, 1).unwrap();
        let program = manager.apply(&Change::Add(vec![Job::new("job", "0-1,4-5")])).unwrap();
        program.run(&mut workload.golden).unwrap();
        edit(&mut workload.golden.bus(0));
        let mut tasks = workload.round(test, manager.jobs());
        match workload.record(&mut tasks, manager.jobs()).err()? {
            Stop::Failed(failure) => Some(failure.kind),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn each_test_fails_on_tables_that_break_its_promise() {
        let all = Window::AllPorts;
        assert_eq!(Test::ALL.map(|test| found(test, |_| {})), [None; 4]);
        let route = |to, port| {
            move |bus: &mut dyn RegisterBus| program_route(bus, all, to, 200, &[port]).unwrap()
        };
        assert_eq!(found(Test::AllToAll, route(1, 0)), Some(Lost));
        assert_eq!(found(Test::AllToAll, route(4, 1)), Some(Misrouted));
        let untranslated =
            |bus: &mut dyn RegisterBus| bus.write(TRANSLATION.address(all, 0), 0).unwrap();
        assert_eq!(found(Test::AllToAll, untranslated), Some(Mistranslated));
        assert_eq!(
            found(Test::AllReduce, |bus| program_group(bus, all, 0, 0b11).unwrap()),
            Some(Misrouted)
        );
        let everything = |bus: &mut dyn RegisterBus| {
            program_range(bus, all, 0, 0..=(1 << 39) - 1, Rights::ALL).unwrap()
        };
        assert_eq!(found(Test::Isolation, everything), Some(WrongResponse));
    }
}
