//! Links that fail, stall or lag, beside others that do not.

use std::iter::repeat_n;

use flitforge_models::{Identity, Packet, Reduction, program_identity};
use flitforge_spec::config::Feature;
use flitforge_spec::link::State;
use flitforge_spec::packet::{Class, DataType, Flit, LINE_FLITS, MAX_PACKET_FLITS, Operation};
use flitforge_spec::pages::PageSize;
use flitforge_spec::registers::fields::{
    ALL_PAGES, ALL_TENANTS, CONNECT, CUT_OFF, DRAIN, DRAINING, INVALIDATING,
};
use flitforge_spec::registers::{
    CONTROL, INTERRUPT_ENABLE, INVALIDATE, LINK_TIMEOUT, LINK_TRIES, PORT_STATUS, REPLAYS,
    SNAPSHOT, STALL_TIMEOUT, STALLS, Window,
};
use flitforge_testbench::FailureKind::{BrokenLink, Register, Starved};
use flitforge_testbench::stimulus::{Addressing, group_packets, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::value_at;
use crate::allowance;
use crate::chip::access::{control, set};
use crate::chip::tenants::drain::longest_idle_drain;
use crate::chip::traffic::Chatter;

/// A flit that the cable never lets through.
const CURSED: Flit = 0xbad;
const PULLS: usize = 3;

pub fn hopeless_packet(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut chatter = Chatter::program(bench, random)?;
    let (port, tries) = (bench.focus(), LINK_TRIES.reset.of(bench.config));
    let (id, other) = (chatter.addressing.id(port), (port + 1) % bench.ports());
    set(bench, port, INTERRUPT_ENABLE, u32::MAX)?;
    for is_outward in [true, false] {
        let line = &mut bench.lines[port];
        let tamper = if is_outward { &mut line.tamper_from_chip } else { &mut line.tamper_to_chip };
        *tamper = Some(Box::new(|word| Some(if word == CURSED { !word } else { word })));
        line.may_fail = true;
        let header = packets::sized(random, Class::Request, id, 2).header();
        chatter.send(bench, Stream::request(port), Packet::new(header, vec![CURSED]));
        others_go_on(bench, random, &mut chatter, port, other)?;

        (bench.lines[port].tamper_from_chip, bench.lines[port].tamper_to_chip) = (None, None);
        bench.await_links()?;
        chatter.finish(bench)?;
        // In the second round it is the peer that tries, so the count stays.
        let replays = value_at(bench, port, REPLAYS)?;
        if replays != tries {
            return Err(bench.fail(
                BrokenLink,
                Place::Link(port),
                format!("{tries} replays"),
                replays,
            ));
        }
        bench.check_counters()?;
    }
    Ok(())
}

/// Runs until the chip has taken `port`'s link down. `other` sends to itself, and must keep getting that.
fn others_go_on(
    bench: &mut Bench,
    random: &mut Random,
    chatter: &mut Chatter,
    port: usize,
    other: usize,
) -> Checked {
    let (input, id) = (Stream::request(other), chatter.addressing.id(other));
    let (start, mut latest) = (bench.cycle(), bench.cycle());
    // A small input fills with the packets that wait for the failing link.
    let has_room = bench.config.input_buffer_flits(input.class) >= 16 * MAX_PACKET_FLITS;
    let settings = &bench.lines[port].peer.settings;
    let limit = u64::from(settings.timeout) * u64::from(settings.tries + 3);
    while bench.lines[port].chip_state() == State::Up {
        if bench.cycle() - start > limit {
            return Err(bench.fail(
                BrokenLink,
                Place::Link(port),
                "the link to go down",
                format!("state=up after {limit} cycles"),
            ));
        } else if has_room && bench.cycle() - latest > allowance::BUSY_PASSAGE {
            let actual = format!("none for {} cycles", allowance::BUSY_PASSAGE);
            return Err(bench.fail(
                Starved,
                Place::Output(input),
                format!("packets, though link {port} fails"),
                actual,
            ));
        } else if bench.cycle().is_multiple_of(16) {
            chatter.send(bench, input, packets::sized(random, input.class, id, 2));
        }
        bench.step()?;
        if bench.deliveries().iter().any(|each| each.output == input) {
            latest = bench.cycle();
        }
    }
    Ok(())
}

/// The cable is pulled both ways or one way, in traffic, and with a load-reduce of all ports under way.
pub fn pulled_cable(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut chatter = Chatter::program(bench, random)?;
    bench.hasten_links(2)?;
    for pull in 0..PULLS {
        let port = bench.focus();
        let other = (port + 1) % bench.ports();
        (0..100).try_for_each(|_| chatter.step(bench, random))?;
        if let Some(group) = chatter.groups.as_ref().map(|groups| groups.whole_chip()) {
            let sum = Reduction::new(Operation::Add, DataType::F32).expect("floats add");
            for home in [port, other] {
                chatter.send(
                    bench,
                    Stream::request(home),
                    group_packets::load_reduce(random, sum, group, LINE_FLITS),
                );
            }
        }
        (0..random.random_range(20..70)).try_for_each(|_| chatter.step(bench, random))?;

        let line = &mut bench.lines[port];
        line.pull(true);
        (line.to_chip.is_pulled, line.from_chip.is_pulled) = (pull % 3 != 1, pull % 3 != 2);
        others_go_on(bench, random, &mut chatter, port, other)?;
        // What is sent to it now is returned or dropped, and holds nothing up.
        let timeout = bench.lines[port].peer.settings.timeout;
        (0..300.max(timeout + 64)).try_for_each(|_| chatter.step(bench, random))?;
        if bench.lines[port].to_chip.is_pulled && bench.lines[port].chip_state() != State::Down {
            let expected = "state=down until it hears its neighbour";
            return Err(bench.fail(BrokenLink, Place::Link(port), expected, "it has restarted"));
        }
        bench.lines[port].pull(false);
        bench.await_links()?;
        bench.lines[port].may_fail = false;
        (0..100).try_for_each(|_| chatter.step(bench, random))?;
        chatter.finish(bench)?;
    }
    let port = bench.focus();
    neighbour_goes_down(bench, port)?;
    cut_off_on_the_way_up(bench, port)?;
    let other = (port + 1) % bench.ports();
    for input in Class::ALL.map(|class| Stream { class, port }) {
        let id = chatter.addressing.id(other);
        bench.sinks[input.at(other)].stalled = true;
        bench.fill(&[input], |_| packets::sized(random, input.class, id, MAX_PACKET_FLITS))?;
        stays_down_while_full(bench, port)?;
    }
    (0..100).try_for_each(|_| chatter.step(bench, random))?;
    chatter.finish(bench)
}

/// The chip must follow at once, and not only when its own tries have run out.
fn neighbour_goes_down(bench: &mut Bench, port: usize) -> Checked {
    bench.drain()?;
    (bench.lines[port].may_fail, bench.lines[port].peer.settings.cut_off) = (true, true);
    bench.run(allowance::FOLLOWING)?;
    if bench.lines[port].chip_state() != State::Down {
        let actual = format!("state=up after {} cycles", allowance::FOLLOWING);
        return Err(bench.fail(BrokenLink, Place::Link(port), "state=down, as it hears", actual));
    }
    bench.lines[port].peer.settings.cut_off = false;
    bench.await_links()?;
    bench.lines[port].may_fail = false;
    Ok(())
}

/// The neighbour stays down, so the chip is ready until its cut-off.
fn cut_off_on_the_way_up(bench: &mut Bench, port: usize) -> Checked {
    let timeout = u64::from(bench.lines[port].peer.settings.timeout);
    (bench.lines[port].may_fail, bench.lines[port].peer.settings.cut_off) = (true, true);
    bench.hold_up(allowance::FOLLOWING + 2 * timeout)?;
    let before = bench.lines[port].chip_state();
    control(bench, port, CUT_OFF)?;
    bench.hold_up(allowance::FOLLOWING)?;
    let states = [before, bench.lines[port].chip_state()];
    if states != [State::Ready, State::Down] {
        let expected = "state=ready as it hears `down`, and state=down once it is cut off";
        return Err(bench.fail(BrokenLink, Place::Link(port), expected, format!("{states:?}")));
    }
    bench.lines[port].peer.settings.cut_off = false;
    control(bench, port, CONNECT)?;
    bench.await_links()?;
    bench.lines[port].may_fail = false;
    Ok(())
}

/// A link that came up with packets in its buffers would give credit for room that it lacks.
fn stays_down_while_full(bench: &mut Bench, port: usize) -> Checked {
    let timeout = u64::from(bench.lines[port].peer.settings.timeout);
    (bench.lines[port].may_fail, bench.lines[port].peer.settings.cut_off) = (true, true);
    bench.hold_up(timeout)?;
    bench.lines[port].peer.settings.cut_off = false;
    bench.hold_up(2 * timeout)?;
    if bench.lines[port].chip_state() != State::Down {
        let expected = "state=down until its buffers are empty";
        return Err(bench.fail(BrokenLink, Place::Link(port), expected, "it has restarted"));
    }
    bench.sinks.values_mut().for_each(|sink| sink.stalled = false);
    bench.await_links()?;
    bench.lines[port].may_fail = false;
    bench.drain()
}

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
    for class in Class::ALL {
        fills_the_neighbour(bench, random, &addressing, class)?;
        let output = Stream { class, port: bench.focus() };
        let (port, input) = (output.port, output.at((output.port + 1) % bench.ports()));
        set(bench, port, STALL_TIMEOUT, LIMIT as u32)?;
        if bench.config.has(Feature::Isolation) {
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
        // Nor may the neighbour's own packets, but for as many cycles as the longest has flits.
        for _ in 0..2 * LIMIT as usize / MAX_PACKET_FLITS {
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
        bench.run(2 * allowance::CUT_OFF + MAX_PACKET_FLITS as u64)?;
        if bench.lines[port].chip_state() != State::Down {
            return Err(bench.fail(
                BrokenLink,
                Place::Link(port),
                format!("a cut-off after {LIMIT} cycles"),
                "state=up",
            ));
        }
        if bench.config.has(Feature::Telemetry) {
            bench.drain()?;
            set(bench, port, SNAPSHOT, 1)?;
            let stalls = u64::from(value_at(bench, port, STALLS)?);
            if stalls < LIMIT {
                return Err(bench.fail(
                    Register,
                    Place::Apb(Some(port)),
                    format!("at least {LIMIT} in STALLS"),
                    stalls,
                ));
            }
        }
        control(bench, port, CONNECT)?;
        bench.await_links()?;
        bench.drain()?;
    }
    Ok(())
}

/// A packet has left the chip and not arrived, so a replay would still deliver it.
pub fn flush(bench: &mut Bench, random: &mut Random) -> Checked {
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
    for (register, command, busy) in commands {
        bench.lines[port].from_chip.is_pulled = true;
        bench.send(Stream::request(port), packets::sized(random, Class::Request, id, 3));
        bench.run(allowance::PASSAGE)?;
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
