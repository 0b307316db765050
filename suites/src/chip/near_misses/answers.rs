//! Answers that are one bit away from the one that a home waits for.

use flitforge_models::{Neighbour, Packet, program_neighbour, program_partition};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::{RESPONSE_STAMP, TAG};
use flitforge_spec::packet::{Header, Kind, LINE_FLITS, Status};
use flitforge_spec::registers::fields::MEMBER;
use flitforge_spec::registers::{BOOT, GROUP_TIMEOUT, Window};
use flitforge_testbench::stimulus::{group_packets, link_member, packets, set_group};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

use crate::allowance;
use crate::chip::access::set;
use crate::chip::access::share_trunks;
use crate::chip::bits::{near_pairs, with_each_bit_flipped};
use crate::chip::groups::replies::await_copies;
use crate::chip::groups::suspects::{require_status, require_suspects};

const GROUP: usize = 0;

pub fn every_bit(bench: &mut Bench, random: &mut Random) -> Checked {
    let home = bench.focus();
    let (link, member) = ((home + 1) % bench.ports(), random.random_range(0..bench.ports()));
    if bench.config.has(Feature::Isolation) {
        share_trunks(bench, [0; 2])?;
    }
    link_member(bench, member, 0, &[link])?;
    set_group(bench, GROUP, 1 << member)?;
    set(bench, home, BOOT, random.random())?;
    bench.copies = Some(Default::default());

    let mut case = Case { bench, random, home, link, member };
    case.stamps()?;
    case.members()?;
    case.lengths()?;
    near_pairs(case.random, case.bench.config.tenants())
        .into_iter()
        .try_for_each(|pair| case.tenants(pair))
}

/// A group of one `member`, behind the port `link`.
struct Case<'b, 'a> {
    bench: &'b mut Bench<'a>,
    random: &'b mut Random,
    home: usize,
    link: usize,
    member: usize,
}

impl Case<'_, '_> {
    fn send(&mut self, source: usize, length: usize) {
        let request = group_packets::sized(self.random, Kind::LoadReduce, GROUP, length);
        self.bench.send(Stream::request(self.home), packets::sent_by(source, request));
    }

    fn ask(&mut self, source: usize, length: usize) -> Checked<Header> {
        self.send(source, length);
        Ok(await_copies(self.bench, 1)?[0].1)
    }

    fn give(&mut self, source: usize, answer: Packet) {
        self.bench.send(Stream::response(self.link), packets::sent_by(source, answer));
    }

    /// The right answer, which must be the one that counts.
    fn answer(&mut self, source: usize, copy: Header) -> Checked {
        let answer = group_packets::good_answer(self.random, copy);
        self.give(source, answer);
        require_status(self.bench, self.home, Status::Ok)
    }

    fn stamps(&mut self) -> Checked {
        let copy = self.ask(0, 1)?;
        let spoiler = group_packets::spoiler(self.random, copy);
        for field in [RESPONSE_STAMP, TAG] {
            with_each_bit_flipped(&spoiler, field).for_each(|answer| self.give(0, answer));
        }
        self.answer(0, copy)
    }

    fn members(&mut self) -> Checked {
        let (link, member) = (self.link, self.member);
        let copy = self.ask(0, 1)?;
        for member in (0..MEMBER.width).map(|bit| member ^ 1 << bit) {
            self.bench
                .program(|bus| program_neighbour(bus, link, Some(Neighbour::Endpoint(member))))?;
            let spoiler = group_packets::spoiler(self.random, copy);
            self.give(0, spoiler);
            self.bench.settle()?;
        }
        self.bench
            .program(|bus| program_neighbour(bus, link, Some(Neighbour::Endpoint(member))))?;
        self.answer(0, copy)
    }

    fn lengths(&mut self) -> Checked {
        for [asked, given] in near_pairs(self.random, LINE_FLITS + 1) {
            let copy = self.ask(0, asked)?;
            let answer = group_packets::answer(self.random, copy, Status::Ok.code(), given);
            self.give(0, answer);
            require_status(self.bench, self.home, Status::TargetError)?;
        }
        Ok(())
    }

    /// The endpoints 0 and 1 are of these tenants. Neither answers, pays, suffers or is pardoned for the other.
    fn tenants(&mut self, pair: [usize; 2]) -> Checked {
        let (home, suspect, ports) = (self.home, 1 << self.member, self.bench.every_port());
        self.bench.drain()?;
        share_trunks(self.bench, pair)?;
        set(self.bench, home, GROUP_TIMEOUT, 2 * allowance::EXCHANGE as u32)?;
        let copy = self.ask(0, 1)?;
        let spoiler = group_packets::spoiler(self.random, copy);
        self.give(1, spoiler.clone());
        require_status(self.bench, home, Status::Timeout)?;

        self.give(1, spoiler.clone());
        require_suspects(self.bench, home, suspect)?;
        let other = self.ask(1, 1)?;
        self.answer(1, other)?;
        for ports in [0, ports] {
            self.bench.program(|bus| program_partition(bus, Window::AllPorts, pair[1], ports))?;
        }
        self.send(0, 1);
        require_status(self.bench, home, Status::Timeout)?;
        self.give(0, spoiler);
        require_suspects(self.bench, home, 0)
    }
}
