//! Neighbours that withhold credit, or acknowledgements.

use std::iter::repeat_n;

use flitforge_models::link::sealed;
use flitforge_models::{Identity, program_identity};
use flitforge_spec::config::Feature;
use flitforge_spec::link::control::REQUEST_LIMIT;
use flitforge_spec::link::{COUNT_BITS, State};
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::pages::PageSize;
use flitforge_spec::rate::Rates;
use flitforge_spec::registers::fields::{
    ALL_PAGES, ALL_TENANTS, CONNECT, DRAIN, DRAINING, INVALIDATING,
};
use flitforge_spec::registers::{
    CONTROL, INVALIDATE, LINK_TIMEOUT, LINK_TRIES, PORT_STATUS, SNAPSHOT, STALL_TIMEOUT, STALLS,
    Window,
};
use flitforge_testbench::FailureKind::{BrokenLink, Register, Starved};
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Cable, Checked, Place, Random, Rig, Stream};
use rand::Rng;

use super::{is_lone_control, value_at};
use crate::allowance;
use crate::chip::access::{control, set};
use crate::chip::tenants::drain::longest_idle_drain;

/// The lengths of packets that take exactly `room` flits: lone headers, and then the longest.
fn lengths_filling(room: usize) -> impl Iterator<Item = usize> {
    repeat_n(1, room % MAX_PACKET_FLITS).chain(repeat_n(MAX_PACKET_FLITS, room / MAX_PACKET_FLITS))
}

/// The credit for one longest packet is enough to send it, so a buffer of that size will do.
fn fills_the_neighbour(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    class: Class,
) -> Checked {
    let (port, room) = (bench.focus(), bench.room_beyond_output());
    let last = bench.lines[port].peer.packets_accepted() + lengths_filling(room).count() as u64;
    bench.sinks[Stream { class, port }].stalled = true;
    for flits in lengths_filling(room) {
        bench.send(
            Stream { class, port },
            packets::sized(random, class, addressing.id(port), flits),
        );
    }
    bench.settle()?;
    if bench.lines[port].peer.packets_accepted() != last {
        let expected = format!("a packet of {MAX_PACKET_FLITS} flits, for which it has credit");
        return Err(bench.fail(Starved, Place::Link(port), expected, "it still waits"));
    }
    bench.drain()
}

pub fn withheld_credit(bench: &mut Bench, random: &mut Random) -> Checked {
    const LIMIT: u64 = 600;
    let addressing = Addressing::program(bench, random)?;
    let mut stalls_before = 0;
    for class in Class::ALL {
        fills_the_neighbour(bench, random, &addressing, class)?;
        let output = Stream { class, port: bench.focus() };
        let (port, input) = (output.port, output.at((output.port + 1) % bench.ports()));
        set(bench, port, STALL_TIMEOUT, LIMIT as u32)?;
        let is_access_port = bench.config.has(Feature::Isolation);
        if is_access_port {
            let identity = Identity::Access(addressing.id(port));
            bench.program(|bus| program_identity(bus, Window::Port(port as u8), identity))?;
        }
        bench.sinks[output].stalled = true;
        // Lone headers first, so that the credit runs out one flit short of a packet.
        let room = bench.room_beyond_output() - (MAX_PACKET_FLITS - 1);
        let last = bench.lines[port].peer.packets_accepted() + lengths_filling(room).count() as u64;
        for flits in lengths_filling(room).chain([MAX_PACKET_FLITS; 2]) {
            let packet = packets::sized(random, class, addressing.id(port), flits);
            bench.send(input, packets::sent_by(addressing.id(input.port), packet));
        }
        bench.run_until(|bench| bench.lines[port].peer.packets_accepted() == last)?;
        // The other class flows meanwhile, and must not hide the wait.
        let other = Stream { class: Class::ALL[1 - class as usize], ..input };
        for _ in 0..LIMIT as usize / 2 / MAX_PACKET_FLITS {
            let packet = packets::sized(random, other.class, addressing.id(port), MAX_PACKET_FLITS);
            bench.send(other, packets::sent_by(addressing.id(other.port), packet));
        }
        // Nor may an endpoint's own packets. Any other neighbour is excused while those back up.
        let own_packets = if is_access_port { 2 * LIMIT as usize / MAX_PACKET_FLITS } else { 0 };
        for _ in 0..own_packets {
            let packet = packets::sized(
                random,
                Class::Response,
                addressing.id(input.port),
                MAX_PACKET_FLITS,
            );
            bench.send(Stream::response(port), packets::sent_by(addressing.id(port), packet));
        }
        // Until then, an outage is a failure.
        bench.run(LIMIT - allowance::CUT_OFF)?;
        bench.expect_stall(port)?;
        // A small buffer refuses some of them, which excuses the endpoint for its first four.
        let rates = Rates::new(bench.config, bench.added_latency());
        let refused = rates.unicast(Class::Response, MAX_PACKET_FLITS) - MAX_PACKET_FLITS as u64;
        bench.run(own_packets.min(4) as u64 * refused)?;
        await_cut_off(bench, port, LIMIT)?;
        if bench.config.has(Feature::Telemetry) {
            bench.drain()?;
            set(bench, port, SNAPSHOT, 1)?;
            let stalls = u64::from(value_at(bench, port, STALLS)?);
            let least = std::mem::replace(&mut stalls_before, stalls) + LIMIT;
            if stalls < least {
                let expected = format!("at least {least} in STALLS");
                return Err(bench.fail(Register, Place::Apb(Some(port)), expected, stalls));
            }
        }
        control(bench, port, CONNECT)?;
        bench.await_links()?;
        bench.drain()?;
    }
    lower_the_time_out(bench, random, &addressing)
}

fn await_cut_off(bench: &mut Bench, port: usize, limit: u64) -> Checked {
    bench.run(2 * allowance::CUT_OFF + MAX_PACKET_FLITS as u64)?;
    if bench.lines[port].chip_state() == State::Down {
        return Ok(());
    }
    let expected = format!("a cut-off, as the stall has lasted {limit} cycles");
    Err(bench.fail(BrokenLink, Place::Link(port), expected, "state=up"))
}

/// The stall is already longer than the new one.
fn lower_the_time_out(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    let (port, limit) = (bench.focus(), allowance::PASSAGE / 2);
    let (stream, other) = (Stream::request(port), (port + 1) % bench.ports());
    set(bench, port, STALL_TIMEOUT, 0)?;
    bench.sinks[stream].stalled = true;
    for flits in lengths_filling(bench.room_beyond_output() + 1) {
        let packet = packets::sized(random, stream.class, addressing.id(port), flits);
        bench.send(stream.at(other), packets::sent_by(addressing.id(other), packet));
    }
    bench.settle()?;
    bench.hold_up(2 * limit)?;
    bench.expect_stall(port)?;
    set(bench, port, STALL_TIMEOUT, limit as u32)?;
    await_cut_off(bench, port, limit)
}

/// A neighbour that is made for the longest cable has the most credit to give.
pub fn unacknowledged(rig: &Rig, random: &mut Random, _packets: u64) -> Checked {
    let cable = Cable { delay: rig.config.cable_delay(), ..Cable::default() };
    let rig = Rig { cable, ..*rig };
    rig.check(random.random(), |bench| flush(bench, random))?;
    rig.check(random.random(), |bench| idle_credit(bench, random))
}

/// The replay buffer is full, so credit is not what the next packet lacks, and excuses no stall.
fn idle_credit(bench: &mut Bench, random: &mut Random) -> Checked {
    let (port, limit) = (bench.focus(), 4 * allowance::CUT_OFF);
    let id = Addressing::program(bench, random)?.id(port);
    bench.time_links(LINK_TIMEOUT.reset.of(bench.config), LINK_TRIES.mask())?;
    bench.lines[port].from_chip.is_pulled = true;
    let (room, input) =
        (bench.config.link_buffer_flits(), Stream::request((port + 1) % bench.ports()));
    let (rates, mut filling) = (Rates::new(bench.config, bench.added_latency()), 0);
    for flits in lengths_filling(room + MAX_PACKET_FLITS) {
        bench.send(input, packets::sized(random, Class::Request, id, flits));
        filling += rates.unicast(Class::Request, flits);
    }
    bench.hold_up(2 * (filling + allowance::PASSAGE) + bench.config.cable_delay() as u64)?;

    let mut extra = 0;
    bench.lines[port].tamper_to_chip = Some(Box::new(move |word| {
        if !is_lone_control(word) {
            return Some(word);
        }
        extra += 1;
        let raised = (REQUEST_LIMIT.get(word) + extra) % (1 << COUNT_BITS);
        Some(sealed(&[], REQUEST_LIMIT.set(word, raised)))
    }));
    bench.hold_up(2 * limit + bench.config.cable_delay() as u64)?;
    bench.expect_stall(port)?;
    set(bench, port, STALL_TIMEOUT, limit as u32)?;
    await_cut_off(bench, port, limit)?;
    (bench.lines[port].tamper_to_chip, bench.lines[port].from_chip.is_pulled) = (None, false);
    Ok(())
}

/// Packets have left the chip and not arrived, so a replay would still deliver them.
fn flush(bench: &mut Bench, random: &mut Random) -> Checked {
    let port = bench.focus();
    let id = Addressing::program(bench, random)?.id(port);
    let mut commands = vec![(CONTROL, DRAIN.mask(), DRAINING)];
    if bench.config.has(Feature::Translation) {
        commands.push((INVALIDATE, ALL_PAGES.mask() | ALL_TENANTS.mask(), INVALIDATING));
    }
    let wait = longest_idle_drain(bench) + bench.config.tlb_sets(PageSize::Small) as u64 + 256;
    // With deep buffers, the wait would outlast the link's tries.
    let timeout = LINK_TIMEOUT.reset.of(bench.config).max(wait as u32 / 128);
    bench.time_links(timeout, LINK_TRIES.mask())?;
    // Between them, these distances have every bit of a position that can differ.
    let room = bench.room_beyond_output().min(bench.config.link_buffer_flits());
    let most = 1 << (room - 2 * MAX_PACKET_FLITS).ilog2();
    for ((register, command, busy), flits) in
        commands.into_iter().flat_map(|it| [(it, most), (it, most + 1)])
    {
        bench.lines[port].from_chip.is_pulled = true;
        let position = bench.lines[port].chip_position();
        for flits in lengths_filling(flits) {
            bench.send(Stream::request(port), packets::sized(random, Class::Request, id, flits));
        }
        let sent = |bench: &Bench| bench.lines[port].chip_position().wrapping_sub(position);
        bench.run_until(|bench| usize::from(sent(bench)) % (1 << COUNT_BITS) == flits)?;
        set(bench, port, register, command as u32)?;
        for is_held in [true, false] {
            bench.run(wait)?;
            let is_busy = busy.get(value_at(bench, port, PORT_STATUS)?.into()) == 1;
            if is_busy != is_held {
                let expected =
                    format!("{}=1 for just as long as a packet is not acknowledged", busy.name);
                return Err(bench.fail(
                    Register,
                    Place::Apb(Some(port)),
                    expected,
                    u8::from(is_busy),
                ));
            }
            bench.lines[port].from_chip.is_pulled = false;
            if is_held {
                bench.drain()?;
            }
        }
    }
    Ok(())
}
