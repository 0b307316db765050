//! Answers that fail, around a time-out. What an answer says has no bearing on whether it was given.

use flitforge_models::Packet;
use flitforge_spec::packet::header::STATUS;
use flitforge_spec::packet::{Header, Kind, Status};
use flitforge_spec::registers::{GROUP_TIMEOUT, GROUP_TIMEOUTS, STRAY_ANSWERS, Window};
use flitforge_testbench::stimulus::group_packets::{self, answer, asked_length, good_answer};
use flitforge_testbench::stimulus::set_group;
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;
use rand::seq::IteratorRandom;

use super::replies::await_copies;
use super::suspects::{require_status, require_suspects};
use super::{Tables, any_port, set_everywhere};
use crate::allowance;

const TIMEOUT: u64 = 4 * allowance::EXCHANGE;

#[derive(Clone, Copy)]
enum Flaw {
    Status(u64),
    Poison,
    Length,
}

impl Flaw {
    fn all() -> impl Iterator<Item = Self> {
        (1..=STATUS.max()).map(Self::Status).chain([Self::Poison, Self::Length])
    }

    fn answer(self, random: &mut Random, copy: Header) -> Packet {
        match self {
            Self::Status(code) => answer(random, copy, code, 0),
            Self::Poison => good_answer(random, copy).with_poison(true),
            Self::Length => answer(random, copy, Status::Ok.code(), asked_length(copy) + 1),
        }
    }
}

/// A group of the members at two ports. The one at `laggard` misses a time-out.
struct Case {
    home: usize,
    group: usize,
    laggard: usize,
    other: usize,
    laggard_as_member: u128,
}

pub fn around_a_time_out(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (laggard, group) = (any_port(bench, random), tables.groups.whole_chip());
    set_group(bench, group, tables.members_from(bench, laggard, 2))?;
    set_everywhere(bench, GROUP_TIMEOUT, TIMEOUT)?;
    let case = Case {
        home: bench.focus(),
        group,
        laggard,
        other: (laggard + 1) % bench.ports(),
        laggard_as_member: tables.members_from(bench, laggard, 1),
    };
    let flaws = match bench.is_first_round() {
        true => Vec::from_iter(Flaw::all()),
        false => Flaw::all().choose_multiple(random, 2),
    };
    flaws.into_iter().try_for_each(|flaw| {
        case.answer_behind(bench, random, flaw)?;
        case.answer_in_debt(bench, random, flaw)
    })
}

impl Case {
    /// Sends requests back to back, and returns the headers of their copies.
    fn ask<const N: usize>(&self, bench: &mut Bench, random: &mut Random) -> Checked<[Header; N]> {
        for _ in 0..N {
            let kind = if random.random() { Kind::LoadReduce } else { Kind::MulticastWrite };
            let request = group_packets::sized(random, kind, self.group, 1);
            bench.send(Stream::request(self.home), request);
        }
        let mut copies = await_copies(bench, 2 * N)?;
        copies.retain(|&(port, _)| port == self.laggard);
        Ok(std::array::from_fn(|index| copies[index].1))
    }

    /// The second request has all its answers, though its own time is up when its turn comes.
    fn answer_behind(&self, bench: &mut Bench, random: &mut Random, flaw: Flaw) -> Checked {
        let [missed, complete] = self.ask(bench, random)?;
        for (port, copy) in [(self.other, missed), (self.laggard, complete), (self.other, complete)]
        {
            bench.send(Stream::response(port), flaw.answer(random, copy));
        }
        self.pay(bench, flaw.answer(random, missed))
    }

    /// An answer in time for a later request pays nothing for the first.
    fn answer_in_debt(&self, bench: &mut Bench, random: &mut Random, flaw: Flaw) -> Checked {
        let [missed] = self.ask(bench, random)?;
        bench.send(Stream::response(self.other), good_answer(random, missed));
        bench.hold_up(TIMEOUT / 2)?;
        let [later] = self.ask(bench, random)?;
        require_status(bench, self.home, Status::Timeout)?;
        bench.send(Stream::response(self.laggard), flaw.answer(random, later));
        bench.hold_up(allowance::PASSAGE)?;
        bench.send(Stream::response(self.other), good_answer(random, later));
        self.pay(bench, flaw.answer(random, missed))
    }

    /// The laggard alone is suspect, until it gives its `late` answer.
    fn pay(&self, bench: &mut Bench, late: Packet) -> Checked {
        bench.drain()?;
        require_suspects(bench, self.home, self.laggard_as_member)?;
        bench.send(Stream::response(self.laggard), late);
        bench.drain()?;
        require_suspects(bench, self.home, 0)?;
        // Read now, or a later race could account for a wrong count.
        let mut counters = [GROUP_TIMEOUTS, STRAY_ANSWERS].into_iter();
        counters.try_for_each(|it| bench.read(Window::Port(self.home as u8), it).map(drop))
    }
}
