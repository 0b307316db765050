//! A neighbour that stops is cut off. The bench knows the very cycle, so these tests only steer.

use flitforge_models::{Identity, program_identity};
use flitforge_spec::latency;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF};
use flitforge_spec::registers::{STALL_TIMEOUT, Window};
use flitforge_testbench::drivers::Pace;
use flitforge_testbench::stimulus::{Addressing, adopt_endpoint, packets};
use flitforge_testbench::{Bench, Checked, Random, Stop, Stream};
use rand::Rng;

use crate::allowance;
use crate::chip::access::{control, set};
use crate::chip::blocking::check_capacity;
use crate::chip::traffic::Chatter;

const CRAWLS: usize = 24;
const LONGEST_CRAWL: usize = 600;
const DISCONNECTIONS: usize = 100;

/// Stalls each stream for a little less and a little more than its time-out.
pub fn time_outs(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    for (class, is_input) in
        Class::ALL.into_iter().flat_map(|class| [(class, true), (class, false)])
    {
        let port = bench.focus();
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
    let packet = packets::sent_by(id, packets::sized(random, stream.class, id, MAX_PACKET_FLITS));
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
    // A small input may pause the packet, which counts as well.
    let pause = latency::ADMISSION + latency::wires(bench.config);
    let (port, limit) = (bench.focus(), 2 * pause as usize + random.random_range(0..18));
    set(bench, port, STALL_TIMEOUT, limit as u32)?;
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
    let port = bench.focus();
    let other = (port + 1) % bench.ports();
    let (id, others_id) = (addressing.id(port), addressing.id(other));
    bench.sinks[Stream::response(other)].stalled = true;
    bench.fill(&[Stream::response(port)], |input| {
        packets::sized(random, input.class, others_id, MAX_PACKET_FLITS)
    })?;
    set(bench, port, STALL_TIMEOUT, allowance::PASSAGE as u32)?;
    bench.sinks[Stream::request(port)].stalled = true;
    for _ in 0..8 {
        bench.send(
            Stream::request(other),
            packets::sent_by(others_id, packets::unicast(random, Class::Request, id)),
        );
    }
    bench.run(4 * allowance::PASSAGE)?;
    if bench.is_cut_off(port) {
        return Err(Stop::Inconclusive("the port's responses were not held up"));
    }
    bench.sinks[Stream::response(other)].stalled = false;
    bench.run_until(|bench| bench.is_cut_off(port))?;
    bench.drain()?;
    control(bench, port, CONNECT)?;
    set(bench, port, STALL_TIMEOUT, 0)
}

/// An endpoint is slow on all its streams at once, and its stalls add up until it is cut off.
pub fn crawling(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let port = bench.focus();
    let (id, window) = (addressing.id(port), Window::Port(port as u8));
    adopt_endpoint(bench, 0, id)?;
    // Until it is written, the time-out follows what the port faces.
    for identity in [Identity::Access(id), Identity::Trunk, Identity::Access(id)] {
        bench.program(|bus| program_identity(bus, window, identity))?;
        bench.read_at(STALL_TIMEOUT.address(window, 0))?;
    }
    let streams = Class::ALL.map(|class| Stream { class, port });
    for _ in 0..CRAWLS {
        // It starts within the time-out, and gets slower.
        set(bench, port, STALL_TIMEOUT, random.random_range(20..80))?;
        let slow: [bool; 4] = std::array::from_fn(|_| random.random());
        for period in (2..).flat_map(|period| [period; 16]).take(LONGEST_CRAWL) {
            for (stream, slow) in streams.into_iter().zip(slow.chunks(2)) {
                let flits = random.random_range(1..=MAX_PACKET_FLITS);
                bench.top_up(stream, || packets::sized(random, stream.class, id, flits));
                bench.sinks[stream].stalled = slow[0] && !random.random_ratio(1, period);
                bench.sources[stream].is_held = slow[1] && !random.random_ratio(1, period);
            }
            bench.step()?;
            if bench.is_cut_off(port) {
                break;
            }
        }
        control(bench, port, CUT_OFF)?;
        bench.drain()?;
        control(bench, port, CONNECT)?;
    }
    bench.sources.values_mut().for_each(|source| source.is_held = false);
    hide(bench, random, port, id)
}

/// An endpoint takes no request, and makes its own excuse: it sends itself responses, and is slow to
/// take them.
fn hide(bench: &mut Bench, random: &mut Random, port: usize, id: usize) -> Checked {
    const LIMIT: u64 = 200;
    let [requests, responses] = Class::ALL.map(|class| Stream { class, port });
    set(bench, port, STALL_TIMEOUT, 0)?;
    bench.sinks[responses].stalled = true;
    bench.fill(&[responses], |_| packets::sized(random, Class::Response, id, MAX_PACKET_FLITS))?;
    bench.sinks[responses].stalled = false;
    bench.sinks[requests].stalled = true;
    bench.send(requests, packets::sized(random, Class::Request, id, 2));
    // Its count for responses starts again meanwhile.
    bench.run(2 * MAX_PACKET_FLITS as u64)?;
    set(bench, port, STALL_TIMEOUT, LIMIT as u32)?;
    for cycle in 0..6 * LIMIT {
        bench.top_up(responses, || packets::sized(random, Class::Response, id, MAX_PACKET_FLITS));
        bench.sinks[responses].stalled = cycle % 10 != 0;
        bench.step()?;
    }
    if !bench.is_cut_off(port) {
        return Err(Stop::Inconclusive("an endpoint's excuse did not run out"));
    }
    Ok(())
}

/// Software cuts ports off and connects them again, in the middle of all kinds of traffic.
pub fn disconnections(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut chatter = Chatter::program(bench, random)?;
    bench.hasten_links(16)?;
    for round in 0..DISCONNECTIONS {
        let port = (bench.focus() + round) % bench.ports();
        for command in [CUT_OFF, CONNECT] {
            for _ in 0..random.random_range(0..allowance::PASSAGE) {
                chatter.step(bench, random)?;
            }
            control(bench, port, command)?;
            // A neighbour that has hung leaves its remnants for `connect` to drop.
            for class in Class::ALL {
                bench.sinks[Stream { class, port }].stalled = command == CUT_OFF && random.random();
            }
        }
        bench.await_links()?;
        if round % 25 == 24 {
            chatter.finish(bench)?;
            bench.check_counters()?;
            for stream in bench.streams() {
                let pace = if random.random() { Pace::Brisk } else { Pace::Full };
                (bench.sources[stream].pace, bench.sinks[stream].pace) =
                    (Pace::random(random), pace);
            }
        }
    }
    if !bench.has_links() {
        Class::ALL
            .into_iter()
            .try_for_each(|it| cut_full_input(bench, random, &chatter.addressing, it))?;
    }
    check_capacity(bench, random, &chatter.addressing)
}

/// An input has no room for the flit that ends a broken packet until the port is connected again.
/// The neighbour's next header must wait behind that flit.
fn cut_full_input(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    class: Class,
) -> Checked {
    let [input, output] =
        [0, 1].map(|step| Stream { class, port: (bench.focus() + step) % bench.ports() });
    let [source, target] = [input, output].map(|it| addressing.id(it.port));
    let mut packet = |flits| packets::sent_by(source, packets::sized(random, class, target, flits));
    // With one of these lengths, the input fills in mid-packet.
    for flits in [MAX_PACKET_FLITS, MAX_PACKET_FLITS - 1] {
        bench.sinks[output].stalled = true;
        bench.fill(&[input], |_| packet(flits))?;
        [CUT_OFF, CONNECT].into_iter().try_for_each(|it| control(bench, input.port, it))?;
        bench.send(input, packet(2));
        bench.settle()?;
        bench.drain()?;
    }
    Ok(())
}
