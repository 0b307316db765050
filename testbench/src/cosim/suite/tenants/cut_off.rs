//! A neighbour that stops is cut off. The bench knows the very cycle, so these tests only steer.

use std::collections::VecDeque;

use flitforge_models::Packet;
use flitforge_spec::packet::header::{SOURCE, TAG};
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF};
use flitforge_spec::registers::{GROUP_TIMEOUT, STALL_TIMEOUT, Window};
use rand::Rng;

use super::{control, set};
use crate::bench::{Bench, Pace};
use crate::cosim::suite::blocking::check_capacity;
use crate::random::Random;
use crate::stimulus::{Addressing, Groups, Membership, group_packets, packets};
use crate::stream::Stream;
use crate::verdict::{Checked, Stop};

const DISCONNECTIONS: usize = 100;
/// More than a packet takes to cross the chip.
const CROSSING: u64 = 40;

/// Stalls each stream for a little less and a little more than its time-out.
pub fn time_outs(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    for (class, is_input) in
        Class::ALL.into_iter().flat_map(|class| [(class, true), (class, false)])
    {
        let port = random.random_range(0..bench.ports());
        let limit = random.random_range(4..30);
        set(bench, port, STALL_TIMEOUT, limit as u32)?;
        for cycles in [limit - 1, limit - 1, limit] {
            stall(bench, random, &addressing, Stream { class, port }, is_input, cycles)?;
            if bench.is_cut_off(port) != (cycles == limit) {
                return Err(Stop::Inconclusive("a stall did not last as long as it was meant to"));
            }
            bench.drain()?;
        }
        bench.check_counters()?;
        control(bench, port, CONNECT)?;
        set(bench, port, STALL_TIMEOUT, 0)?;
    }
    Class::ALL.into_iter().try_for_each(|class| never_end(bench, random, class))?;
    excuse(bench, random, &addressing)?;
    check_capacity(bench, random, &addressing)
}

/// Stalls `stream` for exactly `cycles`, at a random place in a packet to or from its own port.
fn stall(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    stream: Stream,
    is_input: bool,
    cycles: u64,
) -> Checked {
    let id = addressing.id(stream.port);
    let packet = sent_by(id, packets::sized(random, stream.class, id, MAX_PACKET_FLITS));
    bench.send(stream, packet);
    let flits = random.random_range(1..MAX_PACKET_FLITS);
    if is_input {
        let stop = bench.sources[stream].flits_taken() + flits as u64;
        bench.sources[stream].stop_after = Some(flits);
        bench.run_until(|bench| bench.sources[stream].flits_taken() == stop)?;
    } else {
        let stop = bench.sinks[stream].flits_taken() + flits as u64;
        bench.run_until(|bench| bench.sinks[stream].flits_taken() == stop)?;
        bench.sinks[stream].stalled = true;
    }
    bench.run(cycles)?;
    (bench.sources[stream].stop_after, bench.sinks[stream].stalled) = (None, false);
    Ok(())
}

/// A neighbour that freezes with `tvalid` high sends a packet without end.
fn never_end(bench: &mut Bench, random: &mut Random, class: Class) -> Checked {
    let (port, limit) = (random.random_range(0..bench.ports()), random.random_range(12..30));
    set(bench, port, STALL_TIMEOUT, limit as u32)?;
    // A small input may pause the packet, which counts as well.
    for excess in [limit / 2, limit + 1] {
        let header = packets::sized(random, class, 0, MAX_PACKET_FLITS).header();
        let packet = packets::with_body(random, header, MAX_PACKET_FLITS - 1 + excess);
        bench.send(Stream { class, port }, packet);
        bench.drain()?;
        if bench.is_cut_off(port) != (excess > limit) {
            return Err(Stop::Inconclusive("a packet was not as long as it was meant to be"));
        }
    }
    control(bench, port, CONNECT)?;
    set(bench, port, STALL_TIMEOUT, 0)
}

/// A port that takes no requests is spared while the chip takes none of its responses. Afterwards it
/// is cut off, and all that waited for it is returned.
fn excuse(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    let port = random.random_range(0..bench.ports());
    let other = (port + 1) % bench.ports();
    let (id, others_id) = (addressing.id(port), addressing.id(other));
    bench.sinks[Stream::response(other)].stalled = true;
    bench.fill(&[Stream::response(port)], |input| {
        packets::sized(random, input.class, others_id, MAX_PACKET_FLITS)
    })?;
    set(bench, port, STALL_TIMEOUT, CROSSING as u32)?;
    bench.sinks[Stream::request(port)].stalled = true;
    for _ in 0..8 {
        bench.send(
            Stream::request(other),
            sent_by(others_id, packets::unicast(random, Class::Request, id)),
        );
    }
    bench.run(4 * CROSSING)?;
    if bench.is_cut_off(port) {
        return Err(Stop::Inconclusive("the port's responses were not held up"));
    }
    bench.sinks[Stream::response(other)].stalled = false;
    bench.run_until(|bench| bench.is_cut_off(port))?;
    bench.drain()?;
    control(bench, port, CONNECT)?;
    set(bench, port, STALL_TIMEOUT, 0)
}

/// Software cuts ports off and connects them again, in the middle of all kinds of traffic.
pub fn disconnections(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let mut groups = None;
    if bench.config.groups() > 0 {
        let membership = Membership::program(bench, random, &addressing)?;
        groups = Some(Groups::program(bench, random, &membership)?);
        bench.write(GROUP_TIMEOUT.address(Window::AllPorts, 0), 5 * CROSSING as u32)?;
        bench.copies = Some(Default::default());
    }
    let mut tag = 0;
    for round in 0..DISCONNECTIONS {
        let port = random.random_range(0..bench.ports());
        for command in [CUT_OFF, CONNECT] {
            for _ in 0..random.random_range(0..CROSSING) {
                keep_busy(bench, random, &addressing, groups.as_ref(), &mut tag);
                bench.step()?;
            }
            control(bench, port, command)?;
        }
        if round % 25 == 24 {
            bench.drain()?;
            bench.check_counters()?;
            bench.copies.iter_mut().for_each(VecDeque::clear);
            for stream in bench.streams() {
                let pace = if random.random() { Pace::Brisk } else { Pace::Full };
                (bench.sources[stream].pace, bench.sinks[stream].pace) =
                    (Pace::random(random), pace);
            }
        }
    }
    check_capacity(bench, random, &addressing)
}

/// Answers copies, and begins a packet on an idle input now and then.
fn keep_busy(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    groups: Option<&Groups>,
    tag: &mut u64,
) {
    while let Some((port, copy)) = bench.copies.as_mut().and_then(VecDeque::pop_front) {
        if !bench.is_cut_off(port) {
            bench.send(Stream::response(port), group_packets::good_answer(random, copy.header()));
        }
    }
    for input in bench.streams() {
        if bench.sources[input].backlog() > 0 || !random.random_ratio(1, 8) {
            continue;
        }
        let is_for_group =
            input.class == Class::Request && random.random_ratio(1, 2 * bench.ports() as u32);
        let packet = match groups.filter(|_| is_for_group).map(|groups| groups.any(random)) {
            Some(group) => group_packets::any(random, group),
            None => {
                let destination = addressing.any_id(random);
                packets::unicast(random, input.class, destination)
            }
        };
        // Tags that run on keep apart the answers, which carry little else.
        *tag += 1;
        let header = packet.header().with(TAG, *tag);
        bench.send(input, sent_by(addressing.id(input.port), packet.with_header(header)));
    }
}

/// With this source, the answer to a returned request has a route.
fn sent_by(id: usize, packet: Packet) -> Packet {
    let header = packet.header().with(SOURCE, id as u64);
    packet.with_header(header)
}
