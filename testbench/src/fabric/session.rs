//! The course of a run: each change, the tests after it, and at last the counters.

use std::time::Instant;

use flitforge_models::fabric::{Change, Hardware, Program, RunningJob, Topology};
use flitforge_spec::registers::{BusError, RegisterBus};

use super::rack::Rack;
use super::workload::{Test, Workload};
use super::{Counters, Options, Phase};
use crate::FailureKind::{Hang, Register};
use crate::failure::Place;
use crate::progress::{Goal, Meter};
use crate::random::seeded;
use crate::verdict::{Checked, Ending, Stop};
use crate::{Error, Failure, Progress, Verdict};

/// Longer than a link takes to come up, even if its FEC decoder has to search for a lock.
const LONGEST_WAIT: u64 = 40_000;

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
        let phases = Vec::new();
        Ok(Self { topology, workload, rack, tests, options, deadline, progress, replay, phases })
    }

    pub fn run(mut self, stages: &[Stage]) -> Result<(Vec<Phase>, Counters), Error> {
        let (mut earlier, mut counters): (&[RunningJob], _) = (&[], Counters::default());
        for (change, program, jobs) in stages {
            let stage = change.to_string();
            let is_bystander =
                |job: &&RunningJob| earlier.iter().any(|it| job.is_undisturbed_since(it));
            let bystanders = Vec::from_iter(jobs.iter().filter(is_bystander).cloned());
            self.phase(&stage, "program", |it, meter| {
                it.carry_out(change, program, &bystanders, meter)
            })?;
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
                |Self { topology, rack, workload, .. }, meter| {
                    counters =
                        Counters::read(topology, rack.as_mut().expect("there is one"), meter)?;
                    counters.check(&workload.golden, rack.as_ref().map_or(0, Rack::cycle))
                },
            )?;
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

    /// The `bystanders` keep the chips busy all the while.
    fn carry_out(
        &mut self,
        change: &Change,
        program: &Program,
        bystanders: &[RunningJob],
        meter: &Meter,
    ) -> Checked {
        let refused =
            |cycle, error| Failure::new(Register, cycle, Place::Apb(None), "success", error);
        self.workload.golden.undergo(change).map_err(Error::from)?;
        if let Some(rack) = &mut self.rack {
            rack.undergo(self.workload.golden.faults())?;
            let (workload, tests) = (&mut self.workload, &self.tests[..]);
            let mut live = Live {
                rack,
                workload,
                tests,
                bystanders,
                meter,
                turn: 0,
                polled: None,
                stop: None,
            };
            let result = program.run(&mut live);
            live.stop.map_or(Ok(()), Err)?;
            result.map_err(|error| refused(rack.cycle(), error))?;
            rack.finish(&self.workload.golden, meter)?;
        }
        Ok(program.run(&mut self.workload.golden).map_err(|error| refused(0, error))?)
    }

    fn test(&mut self, test: Test, jobs: &[RunningJob], meter: &Meter) -> Checked {
        loop {
            let mut tasks = self.workload.round(test, jobs);
            while !tasks.is_empty() {
                let batch = self.workload.record(&mut tasks, jobs)?;
                match &mut self.rack {
                    Some(rack) => {
                        rack.start(batch);
                        rack.finish(&self.workload.golden, meter)?;
                    }
                    None => meter.count_packets(batch.packets)?,
                }
            }
            if meter.packets() >= self.options.packets.unwrap_or(0) {
                return Ok(());
            }
        }
    }
}

/// The chips as the manager sees them: every access takes cycles, in which traffic goes on.
struct Live<'s, 'a> {
    rack: &'s mut Rack<'a>,
    workload: &'s mut Workload,
    tests: &'s [Test],
    bystanders: &'s [RunningJob],
    meter: &'s Meter<'s>,
    turn: usize,
    /// The latest access, and the cycle since which there has been no other.
    polled: Option<((usize, u32), u64)>,
    /// A [`RegisterBus`] has no room for a failed check.
    stop: Option<Stop>,
}

impl Live<'_, '_> {
    fn access(&mut self, switch: usize, address: u32, value: Option<u32>) -> Checked<Option<u32>> {
        if self.rack.is_idle() && !self.bystanders.is_empty() {
            self.rack.finish(&self.workload.golden, self.meter)?;
            self.turn = (self.turn + 1) % self.tests.len();
            let mut tasks = self.workload.round(self.tests[self.turn], self.bystanders);
            self.rack.start(self.workload.record(&mut tasks, self.bystanders)?);
        }
        let (now, access) = (self.rack.cycle(), (switch, address));
        let since = self.polled.filter(|(last, _)| *last == access).map_or(now, |(_, since)| since);
        self.polled = Some((access, since));
        if now - since > LONGEST_WAIT {
            let expected = format!("register {address:#09x} to become what the plan waits for");
            let actual = format!("it has not in {LONGEST_WAIT} cycles");
            let failure = Failure::new(Hang, now, Place::Apb(None), expected, actual);
            return Err(self.rack.blame(failure.of(format!("switch{switch}"))));
        }
        Ok(self.rack.access(vec![(switch, vec![(address, value)])], self.meter)?[0][0])
    }
}

impl Hardware for Live<'_, '_> {
    fn bus(&mut self, switch: usize) -> impl RegisterBus {
        Bus(move |address, value| match self.access(switch, address, value) {
            Ok(data) => data.ok_or(BusError::Refused(address)),
            Err(stop) => {
                self.stop = Some(stop);
                Err(BusError::NoAnswer(address))
            }
        })
    }

    fn store(&mut self, address: u64, entry: u64) {
        self.rack.store(address, entry);
    }
}

/// A function that writes the value that it is given, or else reads.
struct Bus<F>(F);

impl<F: FnMut(u32, Option<u32>) -> Result<u32, BusError>> RegisterBus for Bus<F> {
    fn read(&mut self, address: u32) -> Result<u32, BusError> {
        self.0(address, None)
    }

    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError> {
        self.0(address, Some(value)).map(drop)
    }
}
