//! The traffic of the jobs that a change moves. Any request may be refused, but none may overtake an
//! earlier one for its line, and no good sum may be wrong.
//!
//! Writes carry their serial numbers, and a member's operand follows from its line, so no memory is
//! touched. The GPUs keep to the links that they had before the change, as a driver does until it ends.

use std::collections::BTreeMap;

use flitforge_fabric::{Change, Device, End, Faults, RunningJob, Topology};
use flitforge_models::{Packet, answer_to, response_to};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::{DESTINATION, LINE, SOURCE, STATUS, TAG, TYPE};
use flitforge_spec::packet::{DataType, Flit, Kind, LINE_FLITS, Status};
use flitforge_spec::registers::LINK_TIMEOUT;
use flitforge_testbench::FailureKind::{
    Duplicated, Lost, Reordered, Unexpected, WrongResponse, WrongTimeout,
};
use flitforge_testbench::drivers::Endpoint;
use flitforge_testbench::{Checked, Error, Failure, Random};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::failure::failure;
use super::workload::{LINE_BYTES, header};

/// What a link keeps under way. It is several times a round trip, so that queues form.
const WRITES: usize = 24;
const LOAD_REDUCES: usize = 2;
/// A link writes to a few lines of one GPU at a time, so that each has several writes in those queues.
const LINES: u64 = 6;
const BURST: u32 = 48;
/// After so many cycles a write makes room for the next, since it may have been lost.
const WRITTEN_OFF: u64 = 2_000;
/// After so many of a link's time-outs without a packet, nothing more is on its way.
const QUIET_TRIES: u64 = 8;
/// A program waits for each copy that was lost to time out. No longer wait is simulated.
const LONGEST_TIMEOUT: u32 = 1 << 16;

/// What a change may lose.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Losses {
    Nothing,
    /// Where no range can stop a job's requests, its routes do, and those stop responses too.
    Responses,
    Anything,
}

impl Losses {
    pub fn in_change(change: &Change, chip: &Config, is_locked: bool) -> Self {
        match change {
            Change::Fail(_) => Self::Anything,
            _ if is_locked || !chip.has(Feature::Isolation) => Self::Responses,
            _ => Self::Nothing,
        }
    }
}

pub(super) struct Probes {
    jobs: Vec<RunningJob>,
    gpus: BTreeMap<usize, Gpu>,
    losses: Losses,
    random: Random,
    longest_wait: u64,
    quiet_time: u64,
    is_sending: bool,
    last_event: u64,
    serial: u64,
    /// The writes that have arrived, less those that were answered `ok`.
    unacknowledged: i64,
}

#[derive(Default)]
struct Gpu {
    job: usize,
    /// By number.
    links: BTreeMap<usize, Link>,
    last_tag: u64,
    endpoint: Endpoint<Sent>,
    /// By the sender, its link and the line: the serial number of the latest write to arrive.
    written: BTreeMap<[u64; 3], Flit>,
}

struct Link {
    targets: Vec<usize>,
    groups: Vec<usize>,
    target: usize,
    left_in_burst: u32,
}

struct Sent {
    from: End,
    cycle: u64,
    request: Packet,
    /// `None` for a write.
    sum: Option<Flit>,
}

/// Below 2²², so that the sum over 1,024 GPUs stays in its lane.
fn operand(gpu: usize, line: u64) -> Flit {
    ((line << 10 | gpu as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 42).into()
}

impl Probes {
    /// For `jobs` as they are before the change, and `faults` as they are after it.
    pub fn new(
        topology: &Topology,
        faults: &Faults,
        jobs: Vec<RunningJob>,
        losses: Losses,
        random: Random,
    ) -> Result<Self, Error> {
        let timeout = topology.timeout();
        let has_sums = losses != Losses::Anything || timeout <= LONGEST_TIMEOUT;
        let link = |job: &RunningJob, from: End| {
            let gpu = from.device.number();
            let is_reached = |&to: &usize| job.links(gpu, to).contains(&from.port);
            let targets = Vec::from_iter(job.gpus().iter().copied().filter(is_reached));
            let has_tree = job.group_links(gpu).iter().any(|&(link, _)| link == from.port);
            let groups = if has_sums && has_tree { job.groups().to_vec() } else { Vec::new() };
            (faults.link_works(from) && !targets.is_empty())
                .then_some((from.port, Link { targets, groups, target: gpu, left_in_burst: 0 }))
        };
        let mut gpus = BTreeMap::new();
        for (index, job) in jobs.iter().enumerate() {
            for device in job.gpus().iter().copied().map(Device::Gpu) {
                let ports = 0..topology.far_ends(device).len();
                let links = ports.filter_map(|port| link(job, device.port(port))).collect();
                gpus.insert(device.number(), Gpu { job: index, links, ..Gpu::default() });
            }
        }
        Ok(Self {
            jobs,
            gpus,
            losses,
            random,
            longest_wait: if has_sums && losses == Losses::Anything { timeout.into() } else { 0 },
            quiet_time: QUIET_TRIES
                * u64::from(LINK_TIMEOUT.reset.of(topology.chip().map_err(Error::other)?)),
            is_sending: true,
            last_event: 0,
            serial: 0,
            unacknowledged: 0,
        })
    }

    pub fn has(&self, gpu: usize) -> bool {
        self.gpus.contains_key(&gpu)
    }

    /// The cycles for which a lost copy can hold things up.
    pub fn longest_wait(&self) -> u64 {
        self.longest_wait
    }

    /// The request that the link at `from` sends next, if it has room for one.
    pub fn next(&mut self, from: End, cycle: u64) -> Option<Packet> {
        let source = from.device.number();
        let gpu = self.gpus.get_mut(&source).filter(|_| self.is_sending)?;
        let (job, link) = (&self.jobs[gpu.job], gpu.links.get_mut(&from.port)?);
        let its_own = || gpu.endpoint.unanswered().filter(|sent| sent.from == from);
        let load_reduces = its_own().filter(|sent| sent.sum.is_some()).count();
        let writes =
            its_own().filter(|it| it.sum.is_none() && cycle - it.cycle < WRITTEN_OFF).count();
        let mut tags = (1..=TAG.max() + 1).map(|step| (gpu.last_tag + step) & TAG.max());
        let tag = tags.find(|&tag| gpu.endpoint.is_free(tag))?;

        self.serial += 1;
        // Refused load-reduces come back at once, and would leave the writes no turn.
        let is_due = load_reduces < LOAD_REDUCES && self.random.random_ratio(1, 4);
        let (header, body, sum) =
            if is_due && let Some(&group) = link.groups.choose(&mut self.random) {
                let window = job.group_window(group);
                let address = window.start + self.serial * LINE_BYTES % (window.end - window.start);
                let line = job.physical(address) / LINE_BYTES;
                let sum = job.gpus().iter().map(|&member| operand(member, line)).sum();
                let header = header(Kind::LoadReduce, address, 1).with(TYPE, DataType::U32.code());
                (header, Vec::new(), Some(sum))
            } else if writes < WRITES {
                if link.left_in_burst == 0 {
                    (link.target, link.left_in_burst) =
                        (*link.targets.choose(&mut self.random)?, BURST);
                }
                link.left_in_burst -= 1;
                let address = job.window().start + self.random.random_range(0..LINES) * LINE_BYTES;
                let mut body = vec![self.serial.into(); LINE_FLITS];
                body[1] = from.port as Flit;
                (
                    header(Kind::Write, address, LINE_FLITS).with(DESTINATION, link.target as u64),
                    body,
                    None,
                )
            } else {
                return None;
            };
        let request = Packet::new(header.with(SOURCE, source as u64).with(TAG, tag), body);
        gpu.last_tag = tag;
        gpu.endpoint
            .await_response(request.header(), Sent { from, cycle, request: request.clone(), sum });
        Some(request)
    }

    /// Returns the response.
    pub fn serve(&mut self, at: End, request: &Packet, cycle: u64) -> Checked<Packet> {
        let (header, gpu) = (request.header(), at.device.number());
        self.last_event = cycle;
        let &[serial, link, ..] = request.body() else {
            if header.kind() != Some(Kind::LoadReduce) {
                return Err(
                    failure(Unexpected, cycle, at, "one of its job's probes", request).into()
                );
            }
            return Ok(answer_to(header, Status::Ok, vec![operand(gpu, header.get(LINE))]));
        };
        let flow = [header.get(SOURCE), link as u64, header.get(LINE)];
        let latest = self.gpu(at).written.insert(flow, serial);
        if let Some(latest) = latest.filter(|&latest| latest >= serial) {
            let kind = if latest == serial { Duplicated } else { Reordered };
            let expected = format!("a write to this line that was sent after number {latest}");
            return Err(
                failure(kind, cycle, at, expected, format!("number {serial}, {request}")).into()
            );
        }
        self.unacknowledged += 1;
        Ok(Packet::new(response_to(header, Status::Ok), Vec::new()))
    }

    pub fn take_response(&mut self, at: End, response: &Packet, cycle: u64) -> Checked {
        let broken = |kind, expected: String| {
            Err(failure(kind, cycle, at, expected, format!("{response:x?}")).into())
        };
        self.last_event = cycle;
        let sent = match self.gpu(at).endpoint.take_response(response) {
            Ok(sent) => sent,
            Err(expected) => return broken(Unexpected, expected.into()),
        };
        match (Status::from_code(response.header().get(STATUS)), sent.sum) {
            (Some(Status::Ok), Some(sum)) if response.body() != [sum] => {
                return broken(WrongResponse, format!("the sum {sum:x} for {}", sent.request));
            }
            (Some(Status::Ok), None) => self.unacknowledged -= 1,
            (Some(Status::Timeout), _) if self.losses != Losses::Anything => {
                return broken(WrongTimeout, format!("no time-out for {}", sent.request));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn stop(&mut self, cycle: u64) {
        (self.is_sending, self.last_event) = (false, cycle);
    }

    pub fn quiet_cycles(&self, cycle: u64) -> u64 {
        cycle - self.last_event
    }

    pub fn have_ended(&self, cycle: u64) -> bool {
        self.under_way().next().is_none()
            || self.awaited().is_none() && self.quiet_cycles(cycle) > self.quiet_time
    }

    /// What has been waited for in vain.
    pub fn overdue(&self, cycle: u64) -> Failure {
        let Sent { from, request, .. } = self.awaited().expect("they have not ended");
        let expected = format!("a response to {request}");
        failure(Lost, cycle, *from, expected, "nothing has come for a long time")
    }

    /// A write that is refused must have had no effect, so that its GPU can send it again.
    pub fn check_totals(&self, cycle: u64) -> Checked {
        let unanswered = self.under_way().count() as i64;
        if self.losses == Losses::Anything || (0..=unanswered).contains(&self.unacknowledged) {
            return Ok(());
        }
        let at = Device::Gpu(self.jobs[0].gpus()[0]).port(0);
        let actual = format!("{} more arrived than were", self.unacknowledged);
        Err(failure(WrongResponse, cycle, at, "each write that arrives to be `ok`", actual).into())
    }

    fn under_way(&self) -> impl Iterator<Item = &Sent> {
        self.gpus.values().flat_map(|gpu| gpu.endpoint.unanswered())
    }

    /// A request that must be answered. A load-reduce always is, by the switch next to its GPU.
    fn awaited(&self) -> Option<&Sent> {
        self.under_way().find(|sent| sent.sum.is_some() || self.losses == Losses::Nothing)
    }

    fn gpu(&mut self, at: End) -> &mut Gpu {
        self.gpus.get_mut(&at.device.number()).expect("it is one of theirs")
    }
}
