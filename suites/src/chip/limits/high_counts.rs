//! Every counter that can counts past 2¹⁶, and software reads it meanwhile.

use flitforge_models::{Packet, Stamp};
use flitforge_spec::config::Feature;
use flitforge_spec::link::BLOCK_WORDS;
use flitforge_spec::packet::header::{LENGTH, LINE, LINE_OFFSET, MASKED};
use flitforge_spec::packet::{Class, FLIT_BYTES, Header, Kind, LINE_FLITS};
use flitforge_spec::pages::PageSize;
use flitforge_spec::rate::Rates;
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF, VALID};
use flitforge_spec::registers::*;
use flitforge_testbench::stimulus::{
    AddressSpaces, Addressing, Membership, group_packets, packets, set_group,
};
use flitforge_testbench::{Bench, Cable, Checked, FailureKind, Place, Random, Rig, Stream};
use rand::Rng;
use rand::seq::IteratorRandom;

use crate::chip::access::control;
use crate::chip::ecc::lasting;

const EVENTS: u32 = (1 << 16) + 8;
/// The rounds under the scoreboard's eye. It cannot tell a suspect's requests from returned ones.
const JUDGED_ROUNDS: u32 = 300;
/// In each round, a port has one event for each of these.
const COUNTED: [Register; 9] = [
    MALFORMED_REQUESTS,
    MALFORMED_RESPONSES,
    REFUSED_REQUESTS,
    REFUSED_RESPONSES,
    GROUP_TIMEOUTS,
    STRAY_ANSWERS,
    UNDELIVERED_REQUESTS,
    TLB_MISSES,
    REDUCTIONS,
];

pub fn pass_16_bits(rig: &Rig, random: &mut Random, _packets: u64) -> Checked {
    rig.check(random.random(), |bench| faults_of_every_kind(bench, random))?;
    if !rig.config.has(Feature::Supervision) {
        return Ok(());
    }
    let cable = Cable { fec: rig.config.has(Feature::Fec), ..Cable::default() };
    Rig { cable, ..*rig }.check(random.random(), |bench| {
        let addressing = Addressing::program(bench, random)?;
        let end = bench.cycle() + u64::from(EVENTS) * 5 / 2 * u64::from(cable.fec);
        bench
            .tried_ports()
            .filter(|_| cable.fec)
            .for_each(|port| spoil_half_of_each_block(bench, port));
        dropped_responses(bench, random, &addressing)?;
        bench.run(end.saturating_sub(bench.cycle()))?;
        bench.lines.iter_mut().for_each(|line| line.tamper_to_chip = None);
        bench.run(3 * BLOCK_WORDS as u64)
    })
}

fn faults_of_every_kind(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let has = |feature| bench.config.has(feature);
    let (translates, has_ecc) = (has(Feature::Translation), has(Feature::Ecc));
    if has(Feature::Groups) {
        make_a_suspect(bench, random, &addressing)?;
    }
    let mut flood = Flood { nowhere: addressing.unrouted_id(random), addressing, page: 0 };
    for _ in 0..JUDGED_ROUNDS {
        flood.round(bench, random)?;
        read_any_count(bench, random)?;
    }
    bench.drain()?;
    bench.check_counters()?;

    bench.stop_judging();
    let spare = flood.addressing.spare_id(bench, random).filter(|_| has_ecc);
    spare.into_iter().try_for_each(|id| lasting::in_route(bench, id))?;
    flood.nowhere = spare.unwrap_or(flood.nowhere);
    if translates {
        flood.miss_beside_a_damaged_entry(bench, random)?;
    }
    let before = read_all(bench)?;
    for round in 0..EVENTS {
        flood.round(bench, random)?;
        if round % 64 == 0 {
            read_any_count(bench, random)?;
        }
    }
    bench.drain()?;
    // No pin shows the strays that an input still holds, and a small output takes them slowly.
    let each = Rates::new(bench.config, bench.added_latency()).unicast(Class::Response, 1);
    bench.run(each * bench.config.input_buffer_flits(Class::Response) as u64)?;
    for ((register, window, before), (.., after)) in before.into_iter().zip(read_all(bench)?) {
        let due = match register {
            UNDELIVERED_REQUESTS if !translates => 0..=0,
            // Both classes read the route, and so may any other header by chance. A lookup may read its set twice.
            ECC_FAILURES if spare.is_some_and(|id| id > 0) => EVENTS..=3 * EVENTS,
            // Each of the two malformed packets, and of the two about a group, names destination 0 too.
            ECC_FAILURES if spare.is_some() => EVENTS..=6 * EVENTS,
            ECC_CORRECTIONS if translates => EVENTS..=2 * EVENTS,
            ECC_FAILURES | ECC_CORRECTIONS => 0..=0,
            _ => EVENTS..=EVENTS,
        };
        if !due.contains(&after.wrapping_sub(before)) {
            let port = if let Window::Port(port) = window { Some(port.into()) } else { None };
            let expected = format!("{} more in {}, which was {before}", due.start(), register.name);
            return Err(bench.fail(FailureKind::Register, Place::Apb(port), expected, after));
        }
    }
    Ok(())
}

/// Group 0 has one member, which is suspect at every home from then on. All answers are another's.
fn make_a_suspect(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    Membership::program_in_order(bench, addressing)?;
    bench.write(Window::AllPorts, NEIGHBOUR, VALID.set(1, 1) as u32)?;
    set_group(bench, 0, 1)?;
    bench.write(Window::AllPorts, GROUP_TIMEOUT, 1)?;
    for port in bench.tried_ports() {
        bench.send(Stream::request(port), group_packets::sized(random, Kind::LoadReduce, 0, 1));
    }
    bench.drain()
}

fn read_all(bench: &mut Bench) -> Checked<Vec<(Register, Window, u32)>> {
    if bench.config.has(Feature::Telemetry) {
        bench.write(Window::AllPorts, SNAPSHOT, 1)?;
    }
    let of_port = |port| {
        COUNTED
            .into_iter()
            .chain([ECC_CORRECTIONS, ECC_FAILURES])
            .map(move |it| (it, Window::Port(port as u8)))
    };
    let all = bench.tried_ports().flat_map(of_port).chain([(REFUSED_ACCESSES, Window::Chip)]);
    let config = bench.config;
    let present = all.filter(|(register, _)| register.entries(config) > 0);
    present
        .map(|(register, window)| Ok((register, window, bench.read(window, register)?)))
        .collect()
}

struct Flood {
    addressing: Addressing,
    /// A destination without a route.
    nowhere: usize,
    /// The line of each port's requests to itself.
    page: u64,
}

impl Flood {
    fn round(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        for port in bench.tried_ports() {
            for class in Class::ALL {
                bench.send(Stream { class, port }, malformed(random, class));
                bench.send(Stream { class, port }, packets::sized(random, class, self.nowhere, 1));
            }
            if bench.config.has(Feature::Groups) {
                bench.send(
                    Stream::request(port),
                    group_packets::sized(random, Kind::LoadReduce, 0, 1),
                );
                let copy = Stamp::first(port, 0).on(Header::new(Kind::MulticastWrite));
                bench.send(Stream::response(port), group_packets::good_answer(random, copy));
            }
            bench.send(Stream::request(port), self.to_itself(random, port));
        }
        bench.write_at(ID.address(Window::Chip, 0), 0)?;
        bench.run_until(|bench| bench.sources.iter().all(|(_, source)| source.backlog() <= 1))
    }

    fn to_itself(&self, random: &mut Random, port: usize) -> Packet {
        let id = self.addressing.id(port);
        let request = packets::sent_by(id, packets::sized(random, Class::Request, id, 1));
        let header = request.header().with(LINE, self.page);
        request.with_header(header)
    }

    /// From now on the requests are for a page that is not mapped, in the set of one that the TLB has.
    fn miss_beside_a_damaged_entry(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        let spaces = AddressSpaces::program(bench, bench.every_port())?;
        lasting::in_next_mapping(bench)?;
        for port in bench.tried_ports() {
            bench.memory().replies[port].latency = 1..=1;
            let request = self.to_itself(random, port);
            spaces.cover(bench, random, 0, 1 << port, request.header());
            bench.send(Stream::request(port), request);
        }
        self.page = (4 << PageSize::Large.offset_bits()) / (LINE_FLITS * FLIT_BYTES) as u64;
        bench.drain()
    }
}

/// The shortest that a link can carry.
fn malformed(random: &mut Random, class: Class) -> Packet {
    let header = match class {
        Class::Request => {
            packets::header(random, Kind::Read, 0, 0).with(LENGTH, 2).with(LINE_OFFSET, 15)
        }
        Class::Response => packets::header(random, Kind::Response, 0, 0).with(MASKED, 1),
    };
    packets::announced_by(random, header)
}

fn read_any_count(bench: &mut Bench, random: &mut Random) -> Checked {
    let count = COUNTED
        .into_iter()
        .filter(|it| it.is_running_count() && it.entries(bench.config) > 0)
        .choose(random);
    let port = bench.tried_ports().choose(random).expect("there is one");
    bench.read(Window::Port(port as u8), count.expect("every chip has some")).map(drop)
}

/// Half of the ports are cut off, and get the responses of the others. Then they change places.
fn dropped_responses(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    // The scoreboard would give each of them several cycles to show.
    bench.stop_judging();
    let tried = Vec::from_iter(bench.tried_ports());
    for victims in tried.chunks(tried.len().div_ceil(2).min(bench.ports() / 2)) {
        let senders = (0..bench.ports()).filter(|port| !victims.contains(port));
        let pairs = Vec::from_iter(senders.map(Stream::response).zip(victims));
        victims.iter().try_for_each(|&port| control(bench, port, CUT_OFF))?;
        bench.settle()?;
        for _ in 0..EVENTS {
            for &(input, &victim) in &pairs {
                bench
                    .send(input, packets::sized(random, Class::Response, addressing.id(victim), 1));
            }
            bench.run_until(|bench| {
                pairs.iter().all(|(input, _)| bench.sources[*input].backlog() == 0)
            })?;
        }
        bench.drain()?;
        for &port in victims {
            await_drops(bench, Window::Port(port as u8))?;
            control(bench, port, CONNECT)?;
        }
        bench.await_links()?;
    }
    Ok(())
}

/// Only the count shows that an input still holds responses.
fn await_drops(bench: &mut Bench, window: Window) -> Checked {
    let mut dropped = 0;
    while let more @ ..EVENTS = bench.read(window, UNDELIVERED_RESPONSES)?
        && more > dropped
    {
        dropped = more;
        bench.settle()?;
    }
    bench.expect_register(window, UNDELIVERED_RESPONSES, EVENTS)
}

/// Each codeword has one error, and each in another word.
fn spoil_half_of_each_block(bench: &mut Bench, port: usize) {
    let mut places =
        (0..).map(|word: usize| (word / BLOCK_WORDS % 32 < 30).then_some(word % BLOCK_WORDS));
    bench.lines[port].tamper_to_chip = Some(Box::new(move |word| {
        // Now and then a block is clean, or the decoder would lose its lock.
        let byte = places.next().flatten().filter(|&place| place < FLIT_BYTES);
        Some(word ^ byte.map_or(0, |byte| 1 << (8 * byte)))
    }));
}
