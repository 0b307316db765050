//! An error in each bit of each word that is stored once for a group request or a refusal. Random
//! errors would take far longer to hit them all.

use flitforge_models::{Reduction, answer_to};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, DataType, Flit, GROUP_SLOTS, Kind, Operation, Status};
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF};
use flitforge_spec::registers::{MEMBER, Memory, PORT_STATUS, ROUTE, Window};
use flitforge_testbench::FailureKind::{Register, SilentError};
use flitforge_testbench::stimulus::{
    Addressing, Membership, group_packets, open_group, packets, set_group,
};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use super::counters::{counts, require};
use super::{ANY_PART, BEYOND_EVERY_WORD, Upset, describe};
use crate::allowance;
use crate::chip::access::control;
use crate::chip::groups::replies::{Replies, answer_all, await_copies, dutiful};

const GROUP: usize = 0;
const FEWEST_BITS: usize = 6;
const MEMBERS: u32 = 2;
/// For a request whose home may halt.
const ROUND_TRIP: u64 = 250;
const BETWEEN_REQUESTS: u64 = 8;

/// The parts that a load-reduce writes and reads, each with how often it reads them.
const WORDS: [(Memory, &str, u32); 15] = [
    (Memory::Answers, "flits", 1),
    (Memory::Answers, "totals", 1),
    (Memory::Outputs, "results", 1),
    (Memory::Queues, "multicast-heads", 1),
    (Memory::Queues, "multicast-outputs", 1),
    (Memory::Queues, "multicast-stamps", 1),
    (Memory::Records, "waiting", 1),
    (Memory::Records, "addressings", 1),
    (Memory::Records, "requests", 1),
    (Memory::Records, "bookings", 1),
    (Memory::Records, "members", 1),
    (Memory::Records, "verdicts", 1),
    (Memory::Records, "expectations", MEMBERS),
    (Memory::Records, "asked", MEMBERS),
    (Memory::Records, "headers", 1),
];

pub fn every_bit(bench: &mut Bench, random: &mut Random) -> Checked {
    let (port, refusals) = (bench.focus(), Upset::single(Memory::Refusals, ANY_PART, 0));
    // An error waits for the memory that it names, whatever else is written meanwhile.
    refusals.inject(bench, Window::Port(port as u8))?;
    let home = Home::program(bench, random)?;
    home.counts(bench, [1, 0], "a refusal that came late", |bench| home.refuse(bench, random))?;
    home.wait_for_a_table(bench, random)?;

    home.sweep(bench, Memory::Refusals, ANY_PART, 1, |bench| home.refuse(bench, random))?;
    control(bench, port, CUT_OFF)?;
    bench.settle()?;
    home.sweep(bench, Memory::Refusals, ANY_PART, 1, |bench| home.send_back(bench, random))?;
    control(bench, port, CONNECT)?;
    bench.await_links()?;
    if !bench.config.has(Feature::Groups) {
        return Ok(());
    }
    for (memory, name, reads) in WORDS {
        let part = part(memory, name);
        home.sweep(bench, memory, part, reads, |bench| {
            home.reduce(bench, random, name == "totals")
        })?;
        // An error is stored only once.
        Upset::single(memory, part, 0).inject(bench, Window::Port(port as u8))?;
        home.counts(bench, [reads, 0], &describe(memory, part), |bench| {
            (0..2).try_for_each(|_| home.reduce(bench, random, false))
        })?;
        home.keep_waiting(bench, random, memory, part, reads)?;
    }
    for name in ["tallies", "oldest-tally"] {
        let memory = Memory::Records;
        home.sweep(bench, memory, part(memory, name), 1, |bench| home.overtake(bench, random))?;
    }
    two_errors(bench, random, home)
}

fn two_errors(bench: &mut Bench, random: &mut Random, mut home: Home) -> Checked {
    for (memory, name, _) in WORDS {
        let (part, window) = (part(memory, name), Window::Port(home.port as u8));
        let (must_halt, before) =
            (matches!(memory, Memory::Queues | Memory::Records), counts(bench, home.port)?[1]);
        bench.stop_judging();
        Upset::double(random, memory, part, 1).inject(bench, window)?;
        home.ask(bench, random, false);
        for _ in 0..ROUND_TRIP + allowance::AFTERMATH {
            bench.step()?;
            for left in
                bench.deliveries().to_vec().iter().filter(|it| it.output.class == Class::Request)
            {
                bench.send(
                    Stream::response(left.output.port),
                    group_packets::good_answer(random, left.packet.header()),
                );
            }
        }
        let has_halted = CUT_OFF.get(bench.read(window, PORT_STATUS)?.into()) == 1;
        let has_counted = counts(bench, home.port)?[1] != before;
        if !has_counted || has_halted != must_halt {
            let expected = format!(
                "a failure and cut_off={} after two errors in {}",
                u8::from(must_halt),
                describe(memory, part)
            );
            let actual = format!(
                "{} failure and cut_off={}",
                if has_counted { "a" } else { "no" },
                u8::from(has_halted)
            );
            return Err(bench.fail(SilentError, Place::Apb(Some(home.port)), expected, actual));
        }
        if must_halt {
            bench.reset(1)?;
            bench.admit_everyone()?;
            home = Home::program(bench, random)?;
        }
    }
    Ok(())
}

fn part(memory: Memory, name: &str) -> usize {
    memory.part(name).expect("it is listed")
}

/// The port under test, and a group of the two after it.
struct Home {
    port: usize,
    addressing: Addressing,
}

impl Home {
    fn program(bench: &mut Bench, random: &mut Random) -> Checked<Self> {
        let (port, addressing) = (bench.focus(), Addressing::program(bench, random)?);
        if bench.config.has(Feature::Groups) {
            bench.copies = Some(Default::default());
            Membership::program_in_order(bench, &addressing)?;
            let members = (1..=MEMBERS as usize).map(|step| 1 << ((port + step) % bench.ports()));
            set_group(bench, GROUP, members.sum())?;
            open_group(bench, GROUP)?;
        }
        Ok(Self { port, addressing })
    }

    /// The manual leaves open how many bits a word has, so this goes on until two in a row count nothing.
    fn sweep(
        &self,
        bench: &mut Bench,
        memory: Memory,
        part: usize,
        reads: u32,
        mut write_and_read: impl FnMut(&mut Bench) -> Checked,
    ) -> Checked {
        let (mut before, mut has_ended) = (counts(bench, self.port)?, false);
        for bit in 0..BEYOND_EVERY_WORD {
            Upset::single(memory, part, bit).inject(bench, Window::Port(self.port as u8))?;
            write_and_read(bench)?;
            let after = counts(bench, self.port)?;
            if bit >= FEWEST_BITS && after == before {
                if std::mem::replace(&mut has_ended, true) {
                    break;
                }
            } else if has_ended || after != [before[0] + reads, before[1]] {
                let due = if has_ended { 0 } else { reads };
                let expected = format!(
                    "{due} more corrections for an error in bit {bit} of {}",
                    describe(memory, part)
                );
                return Err(bench.fail(
                    Register,
                    Place::Apb(Some(self.port)),
                    expected,
                    format!("{before:?} became {after:?}"),
                ));
            }
            before = after;
        }
        Ok(())
    }

    /// More requests than the home can begin, each with an error, which counts once however long it waits.
    fn keep_waiting(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        memory: Memory,
        part: usize,
        reads: u32,
    ) -> Checked {
        let (before, requests) = (counts(bench, self.port)?[0], GROUP_SLOTS as u32 + 4);
        for _ in 0..requests {
            Upset::single(memory, part, 0).inject(bench, Window::Port(self.port as u8))?;
            self.ask(bench, random, false);
            bench.run(BETWEEN_REQUESTS)?;
        }
        bench.run(ROUND_TRIP)?;
        answer_all(bench, random)?;
        let counted = counts(bench, self.port)?[0] - before;
        if (1..=reads * requests).contains(&counted) {
            return Ok(());
        }
        let expected =
            format!("1 to {} corrections in {}", reads * requests, describe(memory, part));
        Err(bench.fail(Register, Place::Apb(Some(self.port)), expected, counted))
    }

    fn counts(
        &self,
        bench: &mut Bench,
        due: [u32; 2],
        what: &str,
        action: impl FnOnce(&mut Bench) -> Checked,
    ) -> Checked {
        let before = counts(bench, self.port)?;
        action(bench)?;
        require(bench, self.port, before, due, what)
    }

    fn wait_for_a_table(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        let (window, own) = (Window::Port(self.port as u8), self.addressing.id(self.port));
        let has_groups = bench.config.has(Feature::Groups);
        Upset::single(Memory::Tables, ANY_PART, 0).inject(bench, window)?;
        for class in Class::ALL.into_iter().cycle().take(8) {
            bench.send(
                Stream { class, port: self.port },
                packets::sent_by(own, packets::sized(random, class, own, 3)),
            );
        }
        self.refuse(bench, random)?;
        let (table, index) =
            if has_groups { (MEMBER, (self.port + 1) % bench.ports()) } else { (ROUTE, own) };
        if has_groups {
            self.reduce(bench, random, false)?;
        }
        let address = table.address(window, index);
        bench.write_at(address, bench.model().peek(address).expect("the chip has it"))?;
        self.counts(bench, [1, 0], &format!("a {} that was written late", table.name), |bench| {
            match has_groups {
                true => self.reduce(bench, random, false),
                false => bench.read_at(address).map(drop),
            }
        })?;
        bench.write_at(address, bench.model().peek(address).expect("the chip has it"))
    }

    fn refuse(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        let nowhere = self.addressing.unrouted_id(random);
        let request = packets::sized(random, Class::Request, nowhere, 1);
        bench.send(
            Stream::request(self.port),
            packets::sent_by(self.addressing.id(self.port), request),
        );
        bench.drain()
    }

    /// While it is cut off.
    fn send_back(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        let other = (self.port + 1) % bench.ports();
        let request = packets::sized(random, Class::Request, self.addressing.id(self.port), 1);
        bench.send(Stream::request(other), packets::sent_by(self.addressing.id(other), request));
        bench.drain()
    }

    fn ask(&self, bench: &mut Bench, random: &mut Random, is_narrow: bool) {
        let narrowest = if bench.config.fp8() { DataType::E5m2 } else { DataType::F16 };
        let sum = Reduction::new(Operation::Add, if is_narrow { narrowest } else { DataType::U32 });
        let request = group_packets::load_reduce(random, sum.expect("every type has it"), GROUP, 1);
        bench.send(Stream::request(self.port), request);
    }

    /// The first answer is for the second of two requests, so its tally is read back from both RAMs.
    fn overtake(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        let mut copies = Vec::new();
        for _ in 0..2 {
            let request = group_packets::sized(random, Kind::MulticastWrite, GROUP, 0);
            bench.send(Stream::request(self.port), request);
            copies.extend(await_copies(bench, MEMBERS as usize)?);
        }
        for (port, copy) in [2, 0, 1, 3].map(|at| copies[at]) {
            bench.send(Stream::response(port), group_packets::good_answer(random, copy));
            bench.run(allowance::PASSAGE)?;
        }
        bench.drain()
    }

    /// Narrow floats have the widest totals. Their low bits show only if the largest numbers `cancel`.
    fn reduce(&self, bench: &mut Bench, random: &mut Random, cancel: bool) -> Checked {
        self.ask(bench, random, cancel);
        if !cancel {
            return Replies::default().finish(bench, dutiful(random, 4));
        }
        let signs =
            if bench.config.fp8() { Flit::MAX / 0xff * 0x80 } else { Flit::MAX / 0xffff * 0x8000 };
        let mut operand = Flit::MAX / 0xff * 0x7b;
        Replies::default().finish(bench, |replies, port, copy| {
            operand ^= signs;
            replies.send(port, 0, answer_to(copy.header(), Status::Ok, vec![operand]));
        })
    }
}
