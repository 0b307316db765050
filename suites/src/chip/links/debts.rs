//! What either end of a link owes when it goes down.

use std::collections::VecDeque;

use flitforge_models::{Neighbour, program_neighbour};
use flitforge_spec::link::State;
use flitforge_spec::packet::{Class, Header, Kind, MAX_PACKET_FLITS};
use flitforge_spec::registers::GROUP_TIMEOUT;
use flitforge_testbench::FailureKind::{BrokenLink, Unexpected};
use flitforge_testbench::stimulus::{Addressing, Groups, Membership, group_packets, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use crate::chip::access::set;
use crate::chip::groups::replies::await_copies;

const GROUP: usize = 0;

pub fn across_an_outage(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    Membership::program_in_order(bench, &addressing)?;
    let home = bench.focus();
    let member = (home + 1) % bench.ports();
    Groups::program_one(bench, GROUP, 1 << member)?;
    set(bench, home, GROUP_TIMEOUT, 0)?;
    bench.hasten_links(2)?;
    bench.copies = Some(VecDeque::new());

    // An endpoint can wait for its response, so its link need not.
    let copy = request_and_copy(bench, random, home)?;
    take_down(bench, home)?;
    bench.await_links()?;
    answer(bench, random, member, copy)?;
    bench.drain()?;

    bench.program(|bus| program_neighbour(bus, home, Some(Neighbour::Switch(home))))?;
    let copy = request_and_copy(bench, random, home)?;
    take_down(bench, home)?;
    stays_down_until_answered(bench, random, [home, member], copy)?;

    // The request leaves the link's buffer last, and only when nothing else keeps the link down.
    let input = Stream::request(home);
    bench.sinks[input.at(member)].stalled = true;
    let room = bench.config.input_buffer_flits(Class::Request)
        + bench.config.output_buffer_flits()
        + bench.room_beyond_output();
    for _ in 0..room / MAX_PACKET_FLITS + 3 {
        bench.send(
            input,
            packets::sized(random, input.class, addressing.id(member), MAX_PACKET_FLITS),
        );
    }
    bench.send(input, group_packets::sized(random, Kind::MulticastWrite, GROUP, 0));
    bench.settle()?;
    take_down(bench, home)?;
    stays_down(bench, home)?;
    bench.sinks[input.at(member)].stalled = false;
    let copy = await_copies(bench, 1)?[0].1;
    stays_down_until_answered(bench, random, [home, member], copy)?;

    an_endpoint_forgets(bench, random, &addressing, [member, home])
}

fn request_and_copy(bench: &mut Bench, random: &mut Random, home: usize) -> Checked<Header> {
    bench.send(Stream::request(home), group_packets::sized(random, Kind::MulticastWrite, GROUP, 1));
    Ok(await_copies(bench, 1)?[0].1)
}

fn answer(bench: &mut Bench, random: &mut Random, member: usize, copy: Header) -> Checked {
    bench.send(Stream::response(member), group_packets::good_answer(random, copy));
    bench.settle()
}

/// The neighbour takes its link down, and is willing to bring it up again at once.
fn take_down(bench: &mut Bench, port: usize) -> Checked {
    (bench.lines[port].may_fail, bench.lines[port].peer.settings.cut_off) = (true, true);
    bench.hold_up(3 * MAX_PACKET_FLITS as u64)?;
    bench.lines[port].peer.settings.cut_off = false;
    Ok(())
}

fn stays_down(bench: &mut Bench, port: usize) -> Checked {
    bench.hold_up(2 * u64::from(bench.lines[port].peer.settings.timeout))?;
    if bench.lines[port].chip_state() == State::Down {
        return Ok(());
    }
    let expected = "state=down while it owes a switch a response";
    Err(bench.fail(BrokenLink, Place::Link(port), expected, "it has restarted"))
}

fn stays_down_until_answered(
    bench: &mut Bench,
    random: &mut Random,
    [home, member]: [usize; 2],
    copy: Header,
) -> Checked {
    stays_down(bench, home)?;
    let before = bench.lines[home].peer.packets_accepted();
    answer(bench, random, member, copy)?;
    comes_up_with_nothing(bench, [home, home], before)
}

/// The endpoint has more responses queued than the outage has cycles.
fn an_endpoint_forgets(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    [endpoint, requester]: [usize; 2],
) -> Checked {
    let (input, id) = (Stream::response(endpoint), addressing.id(requester));
    for _ in 0..4 * bench.lines[endpoint].peer.settings.timeout {
        bench.send(input, packets::sized(random, input.class, id, 2));
    }
    take_down(bench, endpoint)?;
    bench.hold_up(u64::from(bench.lines[endpoint].peer.settings.timeout) / 2)?;
    let before = bench.lines[requester].peer.packets_accepted();
    comes_up_with_nothing(bench, [endpoint, requester], before)
}

/// `port`'s link comes up, and `receiver` gets no more than the packets that it had `before`.
fn comes_up_with_nothing(bench: &mut Bench, [port, receiver]: [usize; 2], before: u64) -> Checked {
    bench.await_links()?;
    bench.lines[port].may_fail = false;
    bench.drain()?;
    match bench.lines[receiver].peer.packets_accepted() - before {
        0 => Ok(()),
        old => {
            let place = Place::Output(Stream::response(receiver));
            Err(bench.fail(Unexpected, place, "no response from before the outage", old))
        }
    }
}
