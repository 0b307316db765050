//! Topologies, the fabric manager and the all-reduce model, on the golden fabric.

mod all_reduce;
mod confinement;
mod describe;
mod failures;
mod input;
mod jobs;
mod locks;
mod set_up;
mod watched;

use std::fmt::Debug;

use flitforge_fabric::{
    Change, Device, FabricError, GoldenFabric, Job, Manager, Plan, RunningJob, Schedule, Topology,
};
use flitforge_models::Packet;
use flitforge_spec::packet::header::{DESTINATION, LENGTH, LINE, SOURCE, STATUS, TYPE};
use flitforge_spec::packet::{DataType, Flit, Header, Kind, Status};
use flitforge_spec::registers::{Register, Window};
use serde_json::Value;

/// Three nodes of four GPUs, each leaf with one uplink to each of two spines.
const TWO_LEVEL: &str = include_str!("../../../examples/fabric/two-level.toml");

fn named(name: &str) -> Topology {
    Topology::named(name).unwrap()
}

fn two_level() -> Topology {
    Topology::parse("two-level", TWO_LEVEL).unwrap()
}

/// The same with short tables, for tests that look at every write.
fn short_two_level() -> Topology {
    let chip = "ports = 6\nendpoints = 12\nport_list_entries = 24\ngroups = 4\ntenants = 2";
    Topology::parse("short", &TWO_LEVEL.replace("ports = 6", chip)).unwrap()
}

fn peek(fabric: &GoldenFabric, switch: usize, register: Register, port: u8, index: usize) -> u32 {
    fabric.switch(switch).peek(register.address(Window::Port(port), index)).unwrap()
}

fn add(jobs: &[(&str, &str)]) -> Change {
    Change::Add(jobs.iter().map(|(name, gpus)| Job::new(name, gpus)).collect())
}

fn fail(parts: &str) -> Change {
    Change::Fail(parts.into())
}

fn repair(parts: &str) -> Change {
    Change::Repair(parts.into())
}

/// The JSON of the last stage of a plan.
fn last_stage(topology: &Topology, changes: &[Change]) -> Value {
    let mut schedule = Schedule::of(Vec::new());
    schedule.changes = changes.to_vec();
    let mut plan = serde_json::to_value(Plan::new(topology, &schedule, 1).unwrap()).unwrap();
    plan["stages"].as_array_mut().unwrap().pop().unwrap()
}

#[track_caller]
fn assert_refused(result: Result<impl Debug, FabricError>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    parts.iter().for_each(|part| assert!(message.contains(part), "no `{part}` in: {message}"));
}

/// A manager and the golden fabric that it programs.
struct System {
    manager: Manager,
    fabric: GoldenFabric,
}

impl System {
    fn new(topology: &Topology) -> Self {
        let manager = Manager::new(topology, 1).unwrap();
        Self { manager, fabric: GoldenFabric::new(topology).unwrap() }
    }

    fn running(topology: &Topology, jobs: &[(&str, &str)]) -> Self {
        let mut system = Self::new(topology);
        system.apply(&add(jobs));
        system
    }

    fn apply(&mut self, change: &Change) {
        self.fabric.undergo(change).unwrap();
        self.manager.apply(change).unwrap().run(&mut self.fabric).unwrap();
    }

    fn job(&self, index: usize) -> RunningJob {
        self.manager.jobs()[index].clone()
    }
}

fn request(kind: Kind, from: usize, address: u64) -> Header {
    Header::new(kind).with(SOURCE, from as u64).with(LINE, address / 256).with(LENGTH, 1)
}

/// The data of the good response to `request`, or else its status, if there is a response.
fn ask(
    fabric: &mut GoldenFabric,
    from: usize,
    link: usize,
    request: Header,
) -> Result<Flit, Option<Status>> {
    let trace = fabric.send(Device::Gpu(from).port(link), Packet::new(request, Vec::new()));
    let response = &trace.responses.first().ok_or(None)?.packet;
    response.body().first().copied().ok_or(Status::from_code(response.header().get(STATUS)))
}

/// Has each of the job's GPUs hold its own number, plus 1, at the start of its memory.
fn sign(fabric: &mut GoldenFabric, job: &RunningJob) {
    for &gpu in job.gpus() {
        let write = request(Kind::Write, gpu, job.physical(job.window().start));
        fabric.memories[gpu].serve(&Packet::new(write, vec![gpu as Flit + 1]));
    }
}

fn read(
    fabric: &mut GoldenFabric,
    job: &RunningJob,
    [from, to]: [usize; 2],
    link: usize,
) -> Result<Flit, Option<Status>> {
    let read = request(Kind::Read, from, job.window().start).with(DESTINATION, to as u64);
    ask(fabric, from, link, read)
}

fn sum(
    fabric: &mut GoldenFabric,
    job: &RunningJob,
    from: usize,
    link: usize,
    group: usize,
) -> Result<Flit, Option<Status>> {
    let reduce = request(Kind::LoadReduce, from, job.group_window(group).start);
    ask(fabric, from, link, reduce.with(TYPE, DataType::U32.code()))
}

/// The [`sum`] of what [`sign`] stores.
fn signatures(job: &RunningJob) -> Flit {
    job.gpus().iter().map(|&gpu| gpu as Flit + 1).sum()
}
