//! What one task sends, and what the job has been promised of it whatever the tables are.

use flitforge_fabric::{Arrival, Device, End, GoldenFabric, RunningJob, Trace};
use flitforge_models::{Packet, body_flits};
use flitforge_spec::packet::header::{DESTINATION, LENGTH, LINE, SOURCE, STATUS, TAG, TYPE};
use flitforge_spec::packet::{DataType, FLIT_BYTES, Flit, Header, Kind, LINE_FLITS, Status};
use flitforge_testbench::FailureKind::{self, Lost, Misrouted, Mistranslated, WrongResponse};
use flitforge_testbench::{Checked, Random, Stop};
use rand::Rng;

use super::batch::{Chain, Exchange};
use crate::fabric::failure::failure;

pub(in crate::fabric) const LINE_BYTES: u64 = (LINE_FLITS * FLIT_BYTES) as u64;

pub(in crate::fabric) struct Task {
    pub(super) from: End,
    pub(super) work: Work,
}

/// An address is a line's, in the network.
pub(super) enum Work {
    WriteAndRead { to: usize, address: u64 },
    AllReduce { address: u64 },
    Refused { request: Header, status: Status },
}

struct Sender<'a> {
    golden: &'a mut GoldenFabric,
    random: &'a mut Random,
    tag: u64,
    job: &'a RunningJob,
    from: End,
    chain: Chain,
}

impl Task {
    /// Adds to `stores` what it has put into the GPUs' memories beforehand.
    pub(super) fn run(
        self,
        golden: &mut GoldenFabric,
        random: &mut Random,
        job: &RunningJob,
        tag: u64,
        stores: &mut Vec<(usize, Packet)>,
    ) -> Checked<Chain> {
        let mut sender = Sender { golden, random, tag, job, from: self.from, chain: Chain::new() };
        match self.work {
            Work::WriteAndRead { to, address } => sender.write_and_read(to, address)?,
            Work::AllReduce { address } => sender.all_reduce(address, stores)?,
            Work::Refused { request, status } => {
                let data = sender.random_flits(body_flits(request));
                sender.send(request, data, status, &[])?;
            }
        }
        Ok(sender.chain)
    }
}

pub(in crate::fabric) fn header(kind: Kind, address: u64, flits: usize) -> Header {
    Header::new(kind).with(LINE, address / LINE_BYTES).with(LENGTH, flits as u64)
}

impl Sender<'_> {
    fn write_and_read(&mut self, to: usize, address: u64) -> Checked {
        let flits = self.random.random_range(1..=2 * LINE_FLITS).min(LINE_FLITS);
        let request = |kind| header(kind, address, flits).with(DESTINATION, to as u64);
        let data = self.random_flits(flits);
        self.send(request(Kind::Write), data.clone(), Status::Ok, &[to])?;
        let read = self.send(request(Kind::Read), Vec::new(), Status::Ok, &[to])?;
        self.expect_data("what was written", &data, &read)
    }

    /// Integers show that each member counts once. Floats have the chips round as the model does.
    fn all_reduce(&mut self, address: u64, stores: &mut Vec<(usize, Packet)>) -> Checked {
        const BF16_LANES: Flit = Flit::MAX / 0xffff;
        let (members, is_integer) = (self.job.gpus(), self.random.random_ratio(3, 4));
        let mut plain_sum = vec![0; LINE_FLITS];
        for &member in members {
            let mut input = self.random_flits(LINE_FLITS);
            for (flit, sum) in input.iter_mut().zip(&mut plain_sum) {
                if !is_integer {
                    // From 0.5 to 2, of either sign.
                    *flit = *flit & (0x80ff * BF16_LANES) | (0x3f00 * BF16_LANES);
                }
                let lane =
                    |at| Flit::from(((*sum >> at) as u32).wrapping_add((*flit >> at) as u32)) << at;
                *sum = [0, 32, 64, 96].map(lane).iter().sum();
            }
            let store =
                Packet::new(header(Kind::Write, self.job.physical(address), LINE_FLITS), input);
            self.golden.memories[member].serve(&store);
            stores.push((member, store));
        }
        let data_type = if is_integer { DataType::U32 } else { DataType::Bf16 };
        let request = header(Kind::LoadReduce, address, LINE_FLITS).with(TYPE, data_type.code());
        let sum = self.send(request, Vec::new(), Status::Ok, members)?;
        if is_integer {
            self.expect_data("the sum over the job", &plain_sum, &sum)?;
        }
        self.send(
            header(Kind::MulticastWrite, address, LINE_FLITS),
            sum.clone(),
            Status::Ok,
            members,
        )?;
        let read =
            Packet::new(header(Kind::Read, self.job.physical(address), LINE_FLITS), Vec::new());
        members.iter().try_for_each(|&member| {
            let held = self.golden.memories[member].serve(&read);
            self.expect_data(&format!("the sum in gpu{member}'s memory"), &sum, held.body())
        })
    }

    /// The request must reach just `targets`, each once and at the job's own memory, and be answered
    /// with `status`. Returns the response's data.
    fn send(
        &mut self,
        header: Header,
        body: Vec<Flit>,
        status: Status,
        targets: &[usize],
    ) -> Checked<Vec<Flit>> {
        let (from, gpu) = (self.from, self.from.device.number());
        let header = header.with(SOURCE, gpu as u64).with(TAG, self.tag);
        let request = Packet::new(header, body);
        let Trace { requests: arrivals, mut responses } = self.golden.send(from, request.clone());

        let response = match responses.pop() {
            Some(only) if responses.is_empty() && only.at.device == from.device => only,
            other => {
                return Err(self.broken(
                    Lost,
                    format!("a response to {request}"),
                    format!("{other:?}"),
                ));
            }
        };
        if response.packet.header().get(STATUS) != status.code() {
            return Err(self.broken(
                WrongResponse,
                format!("{status} for {request}"),
                response.packet,
            ));
        }
        let mut reached = Vec::from_iter(arrivals.iter().map(|arrival| arrival.at.device));
        reached.sort_unstable();
        if !reached.iter().copied().eq(targets.iter().map(|&gpu| Device::Gpu(gpu))) {
            let expected = format!("{request} to reach the GPUs {targets:?}");
            return Err(self.broken(Misrouted, expected, format!("{reached:?}")));
        }
        let line = self.job.physical(header.get(LINE) * LINE_BYTES) / LINE_BYTES;
        if let Some(Arrival { packet, .. }) =
            arrivals.iter().find(|it| it.packet.header().get(LINE) != line)
        {
            return Err(self.broken(
                Mistranslated,
                format!("address {:#x}", line * LINE_BYTES),
                packet,
            ));
        }
        let data = response.packet.body().to_vec();
        self.chain.push_back(Exchange { from, request, arrivals, response });
        Ok(data)
    }

    fn expect_data(&self, what: &str, expected: &[Flit], actual: &[Flit]) -> Checked {
        match expected == actual {
            true => Ok(()),
            false => Err(self.broken(
                WrongResponse,
                format!("{what}: {expected:x?}"),
                format!("{actual:x?}"),
            )),
        }
    }

    fn broken(&self, kind: FailureKind, expected: String, actual: impl std::fmt::Display) -> Stop {
        failure(kind, 0, self.from, expected, format!("in the golden fabric, {actual}")).into()
    }

    fn random_flits(&mut self, flits: usize) -> Vec<Flit> {
        (0..flits).map(|_| self.random.random()).collect()
    }
}
