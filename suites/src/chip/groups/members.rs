//! Who is in a group, and how they are reached.

use flitforge_models::{Neighbour, program_hash_seed, program_neighbour};
use flitforge_spec::packet::{Class, Kind, Status};
use flitforge_spec::registers::fields::{MEMBER, SWITCH};
use flitforge_spec::registers::{self, GROUP, NEIGHBOUR, WORDS_PER_SET, Window};
use flitforge_testbench::stimulus::group_packets::{self, good_answer, spoiler};
use flitforge_testbench::stimulus::{Groups, Membership, set_group};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

use super::replies::{Replies, answer_all, await_copies, dutiful};
use super::{Tables, any_port, send_requests};
use crate::chip::routing::{SET_SIZES, any_set, scramble_port_list};

pub fn all_groups(bench: &mut Bench, random: &mut Random) -> Checked {
    let Tables { membership, .. } = Tables::program(bench, random)?;
    let groups = bench.config.groups();
    for group in 0..groups {
        let is_last = group + 1 == groups;
        let members = if is_last { membership.everyone() } else { membership.some(random) };
        set_group(bench, group, members)?;
    }
    let inputs = Stream::of_class(Class::Request, bench.ports()).cycle();
    for (group, input) in (0..groups).cycle().zip(inputs).take(groups.max(bench.ports())) {
        for kind in [Kind::MulticastWrite, Kind::LoadReduce] {
            bench.send(input, group_packets::sized(random, kind, group, 1));
        }
    }
    Replies::default().finish(bench, dutiful(random, 24))
}

pub fn several_links(bench: &mut Bench, random: &mut Random) -> Checked {
    bench.copies = Some(Default::default());
    for count in [1, bench.ports().div_ceil(2)] {
        let membership = Membership::program_shared(bench, random, count)?;
        let groups = Groups::program(bench, random, &membership)?;
        bench.program(|bus| program_hash_seed(bus, random.random()))?;
        bench.randomize_paces(random);
        send_requests(bench, random, &groups, 32 + 2 * bench.ports());
        Replies::default().finish(bench, |replies, port, copy| {
            let link = membership.any_twin_of(random, port);
            replies.send(link, random.random_range(0..12), good_answer(random, copy.header()));
        })?;

        // A member that answers by each of its links in turn has still answered only once.
        let request = group_packets::sized(random, Kind::LoadReduce, groups.whole_chip(), 2);
        bench.send(Stream::request(any_port(bench, random)), request);
        let mut copies = await_copies(bench, count)?;
        let links_of = |port| membership.links(membership.member_at(port));
        copies.sort_by_key(|&(port, _)| links_of(port).len());
        let (port, copy) = copies.pop().expect("there is a member");
        bench.send(Stream::response(port), good_answer(random, copy));
        bench.settle()?;
        for link in links_of(port) {
            bench.send(Stream::response(link), spoiler(random, copy));
        }
        bench.settle()?;
        for (port, copy) in copies {
            bench.send(Stream::response(port), good_answer(random, copy));
        }
        bench.drain()?;
    }
    long_sets(bench, random)
}

/// Every port leads to the one member, whose set names them over and over.
fn long_sets(bench: &mut Bench, random: &mut Random) -> Checked {
    const COPIES: usize = 16;
    let membership = Membership::program_shared(bench, random, 1)?;
    let group = Groups::program(bench, random, &membership)?.whole_chip();
    scramble_port_list(bench, random)?;
    for size in SET_SIZES {
        let set = any_set(bench, random, size);
        bench.write_entry(Window::AllPorts, registers::MEMBER, membership.member_at(0), set)?;
        for port in bench.tried_ports().flat_map(|port| [port; COPIES]) {
            let request = group_packets::sized(random, Kind::MulticastWrite, group, 0);
            bench.send(Stream::request(port), request);
        }
        answer_all(bench, random)?;
    }
    Ok(())
}

pub fn neighbouring_switch(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (ports, group) = (bench.ports(), tables.groups.whole_chip());
    let trunk = bench.focus();
    for port in 0..ports {
        if port == trunk || random.random_ratio(1, 3) {
            let switch = Neighbour::Switch(tables.membership.member_at(port));
            bench.program(|bus| program_neighbour(bus, port, Some(switch)))?;
        }
    }
    send_requests(bench, random, &tables.groups, 32 + 4 * ports);
    // The switch behind the trunk passes on its own time-outs, which are none of this chip's.
    Replies::default().finish(bench, |replies, port, copy| {
        let answer = match port == trunk && random.random_ratio(1, 4) {
            true => group_packets::answer(random, copy.header(), Status::Timeout.code(), 0),
            false => good_answer(random, copy.header()),
        };
        replies.send(port, random.random_range(0..12), answer);
    })?;

    // That switch alone leaves its own requests no member. Without `valid`, `switch` means nothing.
    set_group(bench, group, tables.members_from(bench, trunk, 1))?;
    let not_valid = SWITCH.set(MEMBER.set(0, tables.membership.member_at(trunk) as u64), 1);
    let other = (trunk + 1) % ports;
    bench.write(Window::Port(other as u8), NEIGHBOUR, not_valid as u32)?;
    for port in [trunk, other].repeat(4) {
        bench.send(Stream::request(port), group_packets::any(random, group));
    }
    answer_all(bench, random)
}

pub fn regrouping(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (group, everyone) = (tables.groups.whole_chip(), tables.membership.everyone());
    let (mut replies, mut members) = (Replies::default(), everyone);
    for round in 0..8 {
        // Enough lone headers that some come in before, during and after the write.
        let first = any_port(bench, random);
        for port in [first, (first + 1) % bench.ports()] {
            for kind in [Kind::MulticastWrite, Kind::MulticastAtomic, Kind::LoadReduce].repeat(12) {
                let length = usize::from(kind == Kind::LoadReduce);
                bench
                    .send(Stream::request(port), group_packets::sized(random, kind, group, length));
            }
        }
        (0..random.random_range(0..8)).try_for_each(|_| replies.step(bench, dutiful(random, 8)))?;

        // The complement changes every word, so any mix of old and new is neither.
        members = if round % 2 == 0 { tables.membership.some(random) } else { everyone & !members };
        set_group(bench, group, members)?;
        let changed = bench.cycle();
        // This read competes with the requests for the table.
        bench.read_at(GROUP.address(Window::Port(first as u8), group * WORDS_PER_SET))?;
        while bench.oldest_packet().is_some_and(|began| began <= changed) {
            (0..16).try_for_each(|_| replies.step(bench, dutiful(random, 8)))?;
        }
    }
    replies.finish(bench, dutiful(random, 8))
}
