//! A home's settings change under its group requests, while other responses flow through it without pause.

use std::collections::VecDeque;

use flitforge_models::{
    Neighbour, Packet, Reduction, answer_to, is_group_request, program_neighbour,
};
use flitforge_spec::packet::header::{LINE, SOURCE, STATUS, TAG};
use flitforge_spec::packet::{Class, DataType, Flit, Header, MAX_PACKET_FLITS, Operation, Status};
use flitforge_spec::registers::fields::{COUNT, VALID};
use flitforge_spec::registers::{BOOT, GROUP_TIMEOUT, MEMBER, PORT_LIST, REDUCTION_LIMIT, Window};
use flitforge_testbench::FailureKind::{WrongResponse, WrongTimeout};
use flitforge_testbench::stimulus::{Addressing, Membership, group_packets, packets, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use crate::allowance;
use crate::chip::access::set;

const REQUESTS: u64 = 120;
const UNDER_WAY: usize = 6;
/// Several times what a request takes, in the slowest chip.
const SHORTEST_TIMEOUT: u32 = 2000;

pub fn under_requests(bench: &mut Bench, random: &mut Random) -> Checked {
    let (home, addressing) = (bench.focus(), Addressing::program_in_order(bench)?);
    let other = (home + 1) % bench.ports();
    Membership::program_in_order(bench, &addressing)?;
    set_group(bench, 0, 1 << home | 1 << other)?;
    let has_spare_entry = bench.config.port_list_entries() > bench.ports();
    if has_spare_entry {
        bench.write_entry(
            Window::AllPorts,
            PORT_LIST,
            bench.ports(),
            VALID.set(other as u128, 1) as u32,
        )?;
    }
    bench.drain()?;
    bench.stop_judging();

    let mut job = Job { home, other, waiting: VecDeque::new(), sent: 0, flooded: 0 };
    while job.sent < REQUESTS || !job.waiting.is_empty() {
        if job.sent < REQUESTS && job.waiting.len() < UNDER_WAY {
            job.ask(bench, random);
        }
        job.flood(bench, random);
        match random.random_range(0..24) {
            0 => set(bench, home, GROUP_TIMEOUT, SHORTEST_TIMEOUT * random.random_range(0..3))?,
            1 => set(bench, home, REDUCTION_LIMIT, random.random_range(0..4))?,
            2 => set(bench, home, BOOT, random.random())?,
            3 => bench
                .program(|bus| program_neighbour(bus, other, Some(Neighbour::Endpoint(other))))?,
            4 if has_spare_entry => job.relink(bench, random)?,
            _ => bench.step()?,
        }
        job.take(bench)?;
        if job.waiting.front().is_some_and(|it| bench.cycle() > it.1 + u64::from(SHORTEST_TIMEOUT))
        {
            return Err(bench.fail_for(
                job.waiting[0].0,
                WrongResponse,
                job.place(),
                "a response",
                "none",
            ));
        }
    }
    bench.drain()?;
    job.lower_the_limit(bench, random)
}

struct Job {
    home: usize,
    other: usize,
    /// Each with the cycle in which it was sent.
    waiting: VecDeque<(Header, u64)>,
    sent: u64,
    /// The plain responses that are on their way.
    flooded: usize,
}

impl Job {
    fn place(&self) -> Place {
        Place::Output(Stream::response(self.home))
    }

    fn ask(&mut self, bench: &mut Bench, random: &mut Random) {
        let sum = Reduction::new(Operation::Add, DataType::U64).expect("it exists");
        let header = group_packets::load_reduce(random, sum, 0, 1)
            .header()
            .with(TAG, self.sent)
            .with(SOURCE, self.home as u64);
        self.waiting.push_back((header, bench.cycle()));
        self.sent += 1;
        bench.send(Stream::request(self.home), Packet::new(header, Vec::new()));
    }

    fn flood(&mut self, bench: &mut Bench, random: &mut Random) {
        while self.flooded < 4 {
            let response = packets::sized(random, Class::Response, self.home, MAX_PACKET_FLITS);
            bench.send(Stream::response(self.other), packets::sent_by(self.other, response));
            self.flooded += 1;
        }
    }

    /// The same link, by either of two entries of the list.
    fn relink(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        let (window, other) = (Window::Port(self.home as u8), self.other);
        let entry = if random.random() { other } else { bench.ports() };
        bench.write_entry(window, MEMBER, other, COUNT.set(entry as u128, 1) as u32)
    }

    /// Answers the copies that have just left, and checks the responses.
    fn take(&mut self, bench: &mut Bench) -> Checked {
        let data = |header: Header| Flit::from(header.get(LINE));
        for left in bench.deliveries().to_vec() {
            let header = left.packet.header();
            if is_group_request(header) {
                bench.send(
                    Stream::response(left.output.port),
                    answer_to(header, Status::Ok, vec![data(header)]),
                );
            } else if left.packet.flits() == MAX_PACKET_FLITS {
                self.flooded -= 1;
            } else {
                let request = self.waiting.pop_front().map_or(Header(0), |it| it.0);
                if header.get(TAG) != request.get(TAG) || left.packet.body() != [2 * data(request)]
                {
                    let expected = format!("the sum {:#x} for {request}", 2 * data(request));
                    return Err(bench.fail_for(
                        request,
                        WrongResponse,
                        self.place(),
                        expected,
                        &left.packet,
                    ));
                }
            }
        }
        Ok(())
    }

    /// As a drain needs: a request that had no limit times out once it gets one.
    fn lower_the_limit(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        set(bench, self.home, GROUP_TIMEOUT, 0)?;
        self.ask(bench, random);
        bench.run(allowance::CLEARANCE)?;
        set(bench, self.home, GROUP_TIMEOUT, allowance::PASSAGE as u32)?;
        for _ in 0..allowance::TIME_OUT {
            bench.step()?;
            if bench
                .deliveries()
                .iter()
                .any(|it| it.packet.header().get(STATUS) == Status::Timeout.code())
            {
                return Ok(());
            }
        }
        Err(bench.fail(
            WrongTimeout,
            self.place(),
            "a time-out, as GROUP_TIMEOUT is now past",
            "none",
        ))
    }
}
