//! The course of a run: each change, the tests after it, and at last the counters.

use std::collections::BTreeSet;
use std::time::Instant;

use flitforge_fabric::{Change, Device, Program, RunningJob, Topology};
use flitforge_testbench::FailureKind::Register;
use flitforge_testbench::run::{Ending, Goal, Meter, Progress};
use flitforge_testbench::{Checked, Error, Failure, Place, Stop, Verdict, seeded};

use super::counters::Excess;
use super::live::Live;
use super::probes::{Losses, Probes};
use super::rack::Rack;
use super::workload::{Test, Workload};
use super::{Counters, Options, Phase};

/// A change, its program, and the jobs that run after it.
pub(super) type Stage<'a> = (&'a Change, Program, Vec<RunningJob>);

pub(super) struct Session<'a> {
    topology: &'a Topology,
    workload: Workload,
    /// `None` if only the golden fabric runs, or if time ran out in the build.
    rack: Option<Rack<'a>>,
    tests: Vec<Test>,
    options: &'a Options,
    deadline: Option<Instant>,
    progress: &'a dyn Fn(&Progress),
    replay: String,
    phases: Vec<Phase>,
    /// Whether the tests since the latest change that left a job have brought a request to a GPU.
    has_delivered: bool,
    is_locked: bool,
    probe_counts: Excess,
}

impl<'a> Session<'a> {
    pub fn new(
        topology: &'a Topology,
        rack: Option<Rack<'a>>,
        tests: Vec<Test>,
        options: &'a Options,
        deadline: Option<Instant>,
        progress: &'a dyn Fn(&Progress),
        replay: String,
    ) -> Result<Self, Error> {
        let random = seeded(options.setup.seed, "fabric traffic");
        let workload = Workload::new(topology, random)?;
        Ok(Self {
            topology,
            workload,
            rack,
            tests,
            options,
            deadline,
            progress,
            replay,
            phases: Vec::new(),
            has_delivered: false,
            is_locked: false,
            probe_counts: Excess::default(),
        })
    }

    pub fn run(mut self, stages: &[Stage]) -> Result<(Vec<Phase>, Counters), Error> {
        let (mut earlier, mut counters): (&[RunningJob], _) = (&[], Counters::default());
        for whole @ (change, _, jobs) in stages {
            let stage = change.to_string();
            self.phase(&stage, "program", |it, meter| it.carry_out(whole, earlier, meter))?;
            self.has_delivered &= jobs.is_empty();
            for test in self.tests.clone() {
                if jobs.iter().any(|job| test.is_for(job, self.workload.chip())) {
                    self.phase(&stage, test.name(), |it, meter| it.test(test, jobs, meter))?;
                }
            }
            earlier = jobs;
        }
        if self.rack.is_some() {
            self.phase(
                "at the end",
                "counters",
                |Self { topology, rack, workload, probe_counts, .. }, meter| {
                    counters =
                        Counters::read(topology, rack.as_mut().expect("there is one"), meter)?;
                    counters.check(
                        &workload.golden,
                        probe_counts,
                        rack.as_ref().map_or(0, Rack::cycle),
                    )
                },
            )?;
        }
        if !self.has_delivered {
            let reason =
                "no request reached a GPU after the last change: no test has a job to run on";
            self.phase("at the end", "deliveries", |_, _| Err(Stop::Inconclusive(reason)))?;
        }
        Ok((self.phases, counters))
    }

    /// Nothing runs after a phase that has not passed, since the fabric's state is then unknown.
    fn phase(
        &mut self,
        stage: &str,
        name: &'static str,
        work: impl FnOnce(&mut Self, &Meter) -> Checked,
    ) -> Result<(), Error> {
        if self.phases.iter().all(|phase| phase.verdict == Verdict::Passed) {
            let meter = Meter::new(name, Goal::Unknown, self.deadline, self.progress);
            let stop = match self.rack.is_some() || self.options.is_golden_only {
                true => meter.report().and_then(|()| work(self, &meter)).err(),
                false => Some(Stop::TIME_UP),
            };
            self.phases.push(Phase::new(
                stage,
                name,
                Ending::of(stop, self.replay.clone())?,
                &meter,
            ));
        }
        Ok(())
    }

    /// The jobs that ran `earlier` and go on keep the chips busy all the while.
    fn carry_out(&mut self, stage: &Stage, earlier: &[RunningJob], meter: &Meter) -> Checked {
        let (change, program, jobs) = stage;
        let is_undisturbed =
            |job: &&RunningJob| earlier.iter().any(|it| job.is_undisturbed_since(it));
        let bystanders = Vec::from_iter(jobs.iter().filter(is_undisturbed).cloned());
        let moves = |old: &&RunningJob| {
            jobs.iter().any(|job| job.name() == old.name() && !job.is_undisturbed_since(old))
        };
        let movers = Vec::from_iter(earlier.iter().filter(moves).cloned());
        let faults = self.workload.golden.faults().after(change).map_err(Error::other)?;

        let mut before = None;
        if let Some(rack) = self.rack.as_mut().filter(|_| !movers.is_empty()) {
            before =
                Some(Counters::read(self.topology, rack, meter)?.excess(&self.workload.golden));
            let losses = Losses::in_change(change, self.workload.chip(), self.is_locked);
            let random = seeded(self.options.setup.seed, &format!("probes {}", rack.cycle()));
            rack.start_probes(Probes::new(self.topology, &faults, movers, losses, random)?, meter)?;
        }
        self.workload.golden.undergo(change).map_err(Error::other)?;
        self.probe_counts.forget_failed(&faults);
        self.is_locked |= matches!(change, Change::Lock);
        if let Some(rack) = &mut self.rack {
            rack.undergo(&faults)?;
            Live::new(rack, &mut self.workload, &self.tests, &bystanders, meter).run(program)?;
            rack.end_probes(&faults, meter)?;
            rack.finish(&self.workload.golden, meter)?;
            // Nothing has been sent before the first change, so only noise can have caused a fault.
            if self.phases.is_empty() && !self.options.setup.cable.is_noisy() {
                (0..self.topology.switches()).try_for_each(|it| expect_irq(rack, it, false))?;
            }
            if let Some(before) = before {
                let after = Counters::read(self.topology, rack, meter)?;
                self.probe_counts.add_change(&before, &after.excess(&self.workload.golden));
            }
        }
        let refused = |error| Failure::new(Register, 0, Place::Apb(None), "success", error);
        Ok(program.run(&mut self.workload.golden).map_err(refused)?)
    }

    fn test(&mut self, test: Test, jobs: &[RunningJob], meter: &Meter) -> Checked {
        loop {
            let mut tasks = self.workload.round(test, jobs);
            while !tasks.is_empty() {
                let batch = self.workload.record(&mut tasks, jobs)?;
                self.has_delivered |= batch.deliveries > 0;
                let Some(rack) = &mut self.rack else {
                    meter.count_packets(batch.packets)?;
                    continue;
                };
                let leaves = batch
                    .refused_links()
                    .map(|link| self.topology.far_ends(link.device)[link.port].device);
                let leaves = BTreeSet::from_iter(leaves);
                rack.start(batch);
                rack.finish(&self.workload.golden, meter)?;
                leaves.into_iter().try_for_each(|leaf| expect_irq(rack, leaf.number(), true))?;
            }
            if meter.packets() >= self.options.packets.unwrap_or(0) {
                return Ok(());
            }
        }
    }
}

/// Nothing clears the fault logs, so the pin stays high from a switch's first refusal on.
fn expect_irq(rack: &Rack, switch: usize, has_refused: bool) -> Checked {
    let (expected, actual) = match (has_refused, rack.interrupts(switch)) {
        (true, false) => ("irq=1, since it has refused a request", "irq=0"),
        (false, true) => ("irq=0, since nothing has gone wrong", "irq=1"),
        _ => return Ok(()),
    };
    let failure = Failure::new(Register, rack.cycle(), Place::Interrupt, expected, actual);
    Err(failure.of(Device::Switch(switch)).into())
}
