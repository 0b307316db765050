//! A drain lasts for as long as its port holds something, wherever that is.

use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::fields::{DRAIN, DRAINING};
use flitforge_spec::registers::{GROUP_TIMEOUT, PORT_STATUS, Window};
use flitforge_testbench::FailureKind::{Hang, Register};
use flitforge_testbench::stimulus::{Addressing, Membership, group_packets, packets, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use crate::allowance;
use crate::chip::access::control;

pub fn waits(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let (from, to) = (bench.focus(), (bench.focus() + 1) % bench.ports());
    // A link stops with credit for 16 flits left.
    let beyond = bench.room_beyond_output().saturating_sub(16);
    for class in Class::ALL {
        for (drained, flits) in [(to, 1), (from, bench.config.output_buffer_flits() + 4)] {
            bench.sinks[Stream { class, port: to }].stalled = true;
            for _ in 0..beyond + flits {
                let packet = packets::sized(random, class, addressing.id(to), 1);
                bench.send(Stream { class, port: from }, packet);
            }
            expect_held(bench, drained)?;
        }
        outlasts_a_flood(bench, random, Stream { class, port: from }, to, addressing.id(to))?;
        if bench.has_links() {
            empties_the_link(bench, random, Stream { class, port: from }, to, addressing.id(to))?;
        }
    }
    // A refusal that the neighbour does not take.
    bench.sinks[Stream::response(from)].stalled = true;
    for _ in 0..=beyond {
        let nowhere = addressing.unrouted_id(random);
        bench.send(Stream::request(from), packets::sized(random, Class::Request, nowhere, 1));
    }
    expect_held(bench, from)?;

    if bench.config.groups() > 0 {
        let membership = Membership::program(bench, random, &addressing)?;
        set_group(bench, 0, 1 << membership.member_at(to))?;
        bench.write(Window::AllPorts, GROUP_TIMEOUT, 2 * longest_idle_drain(bench) as u32)?;
        bench.send(Stream::request(from), group_packets::any(random, 0));
        expect_held(bench, from)?;
    }
    Ok(())
}

/// Far longer than the drain of an empty port.
pub fn longest_idle_drain(bench: &Bench) -> u64 {
    allowance::CLEARANCE
        + (3 * bench.config.output_buffer_flits() + 2 * bench.config.link_buffer_flits()) as u64
}

/// `port` holds something, and will until the outputs open or time runs out.
fn expect_held(bench: &mut Bench, port: usize) -> Checked {
    bench.settle()?;
    control(bench, port, DRAIN)?;
    bench.hold_up(longest_idle_drain(bench))?;
    if !is_draining(bench, port)? {
        let expected = "draining=1 while the port holds a packet";
        return Err(bench.fail(Register, Place::Apb(Some(port)), expected, "draining=0"));
    }
    bench.drain()?;
    await_end(bench, port)
}

/// `input` shares an output with another, and so would never be empty unless the drain held it.
fn outlasts_a_flood(
    bench: &mut Bench,
    random: &mut Random,
    input: Stream,
    to: usize,
    id: usize,
) -> Checked {
    const LEAD: u64 = 200;
    let held = bench.config.input_buffer_flits(input.class) as u64 + longest_idle_drain(bench);
    let (start, limit) = (bench.cycle() + LEAD, 4 * held);
    let mut flood = |bench: &mut Bench| {
        for input in [input, input.at(to)] {
            bench.top_up(input, || packets::sized(random, input.class, id, MAX_PACKET_FLITS));
        }
    };
    while bench.cycle() < start {
        flood(bench);
        bench.step()?;
    }
    control(bench, input.port, DRAIN)?;
    while is_draining(bench, input.port)? {
        if bench.cycle() > start + limit {
            let expected = format!("draining=0 within {limit} cycles, though more packets come");
            return Err(bench.fail(Hang, Place::Apb(Some(input.port)), expected, "draining=1"));
        }
        flood(bench);
    }
    bench.drain()
}

/// The packets that wait in `input`'s link count as held, though its input may be empty at times.
fn empties_the_link(
    bench: &mut Bench,
    random: &mut Random,
    input: Stream,
    to: usize,
    id: usize,
) -> Checked {
    bench.sinks[input.at(to)].stalled = true;
    bench.fill(&[input], |_| packets::sized(random, input.class, id, 8))?;
    let start = bench.cycle();
    control(bench, input.port, DRAIN)?;
    bench.hold_up(longest_idle_drain(bench))?;
    bench.sinks[input.at(to)].stalled = false;
    await_end(bench, input.port)?;
    if bench.lines[input.port].oldest_unjudged().is_some_and(|began| began < start) {
        let expected = "draining=1 while a packet from before the drain is left";
        return Err(bench.fail(Register, Place::Apb(Some(input.port)), expected, "draining=0"));
    }
    bench.drain()
}

pub fn await_end(bench: &mut Bench, port: usize) -> Checked {
    for _ in 0..most_polls(bench) {
        if !is_draining(bench, port)? {
            return Ok(());
        }
    }
    Err(bench.fail(Hang, Place::Apb(Some(port)), "draining=0 once all has left", "draining=1"))
}

fn is_draining(bench: &mut Bench, port: usize) -> Checked<bool> {
    let status = bench.read(Window::Port(port as u8), PORT_STATUS)?;
    Ok(DRAINING.get(status.into()) == 1)
}

/// Enough for every buffer to empty through one output, and for many group requests to time out.
pub fn most_polls(bench: &Bench) -> usize {
    let inputs: usize = Class::ALL.map(|class| bench.config.input_buffer_flits(class)).iter().sum();
    bench.ports() * (inputs + longest_idle_drain(bench) as usize) + 15_000
}
