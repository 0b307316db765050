//! The chips as the manager sees them: every access takes cycles, in which traffic goes on.

use std::collections::BTreeMap;
use std::ops::Range;
use std::{io, mem};

use flitforge_fabric::{Device, Hardware, Program, RunningJob};
use flitforge_spec::registers::{BusError, RegisterBus};
use flitforge_testbench::FailureKind::{Hang, Register};
use flitforge_testbench::drivers::Access;
use flitforge_testbench::run::Meter;
use flitforge_testbench::{Checked, Failure, Place, Stop};

use super::rack::Rack;
use super::workload::{Test, Workload};

/// Longer than a link takes to come up, even if its FEC decoder has to search for a lock.
const LONGEST_WAIT: u64 = 40_000;

pub(super) struct Live<'s, 'a> {
    rack: &'s mut Rack<'a>,
    workload: &'s mut Workload,
    tests: &'s [Test],
    /// The jobs that must notice nothing.
    bystanders: &'s [RunningJob],
    meter: &'s Meter<'s>,
    turn: usize,
    /// By switch. While no job runs, writes wait for the next read, and then go side by side.
    posted: BTreeMap<usize, Vec<(u32, Access)>>,
    /// The latest access, and the cycle since which there has been no other.
    polled: Option<((usize, u32), u64)>,
    /// A [`RegisterBus`] has no room for a failed check.
    stop: Option<Stop>,
}

impl<'s, 'a> Live<'s, 'a> {
    pub fn new(
        rack: &'s mut Rack<'a>,
        workload: &'s mut Workload,
        tests: &'s [Test],
        bystanders: &'s [RunningJob],
        meter: &'s Meter<'s>,
    ) -> Self {
        let (turn, posted, polled, stop) = Default::default();
        Self { rack, workload, tests, bystanders, meter, turn, posted, polled, stop }
    }

    pub fn run(mut self, program: &Program) -> Checked {
        let result = program.run(&mut self);
        self.stop.take().map_or(Ok(()), Err)?;
        result.map_err(|error| self.refusal(error))?;
        self.make_posted_writes()
    }

    fn access(&mut self, switch: usize, address: u32, access: Access) -> Checked<Option<u32>> {
        if access != Access::Read && self.bystanders.is_empty() && !self.rack.is_probed() {
            self.posted.entry(switch).or_default().push((address, access));
            self.polled = None;
            return Ok(Some(0));
        }
        self.make_posted_writes()?;
        if self.rack.is_idle() && !self.bystanders.is_empty() {
            self.rack.finish(&self.workload.golden, self.meter)?;
            self.turn = (self.turn + 1) % self.tests.len();
            let mut tasks = self.workload.round(self.tests[self.turn], self.bystanders);
            self.rack.start(self.workload.record(&mut tasks, self.bystanders)?);
        }
        let (now, target) = (self.rack.cycle(), (switch, address));
        let since = self.polled.filter(|(last, _)| *last == target).map_or(now, |(_, since)| since);
        self.polled = Some((target, since));
        let longest = LONGEST_WAIT + self.rack.grace;
        if now - since > longest {
            let expected = format!("register {address:#09x} to become what the plan waits for");
            let actual = format!("it has not in {longest} cycles");
            let failure = Failure::new(Hang, now, Place::Apb(None), expected, actual);
            return Err(self.rack.blame(failure.of(Device::Switch(switch))));
        }
        Ok(self.rack.access(vec![(switch, vec![(address, access)])], self.meter)?[0][0])
    }

    fn make_posted_writes(&mut self) -> Checked {
        let posted = Vec::from_iter(mem::take(&mut self.posted));
        let replies = self.rack.access(posted.clone(), self.meter)?;
        for ((switch, writes), replies) in posted.into_iter().zip(replies) {
            if let Some(index) = replies.iter().position(Option::is_none) {
                let error = BusError::Refused(writes[index].0);
                return Err(self.refusal(format!("{}: {error}", Device::Switch(switch))).into());
            }
        }
        Ok(())
    }

    fn refusal(&self, error: impl ToString) -> Failure {
        Failure::new(Register, self.rack.cycle(), Place::Apb(None), "success", error)
    }
}

impl Hardware for Live<'_, '_> {
    fn bus(&mut self, switch: usize) -> impl RegisterBus {
        Bus(move |address, access| match self.access(switch, address, access) {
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

    /// The golden fabric keeps in step, since the memories are compared while the program runs.
    fn clear(&mut self, gpu: usize, memory: Range<u64>) -> io::Result<()> {
        self.rack.clear(gpu, memory.clone());
        self.workload.golden.clear(gpu, memory)
    }
}

/// A function that makes an access to an address.
struct Bus<F>(F);

impl<F: FnMut(u32, Access) -> Result<u32, BusError>> RegisterBus for Bus<F> {
    fn read(&mut self, address: u32) -> Result<u32, BusError> {
        self.0(address, Access::Read)
    }

    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError> {
        self.0(address, Access::write(value)).map(drop)
    }
}
