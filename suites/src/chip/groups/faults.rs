//! Group requests that must be refused, and answers that are wrong.

use flitforge_models::{Packet, Stamp};
use flitforge_spec::config::MAX_PORTS;
use flitforge_spec::packet::header::{GROUP, OPERATION, REQUEST_STAMP, STATUS, TAG, TYPE};
use flitforge_spec::packet::{Class, Header, Kind, LINE_FLITS, MAX_GROUPS, Status};
use flitforge_spec::registers::fields::VALID;
use flitforge_spec::registers::{MEMBER, NEIGHBOUR, PORT_LIST, Window};
use flitforge_testbench::stimulus::group_packets::{
    self, answer, asked_length, good_answer, spoiler,
};
use flitforge_testbench::stimulus::{link_member, set_group};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;
use rand::seq::IteratorRandom;

use super::replies::{Replies, answer_all, await_copies};
use super::room::check_room;
use super::{Tables, any_port, send_requests};
use crate::chip::refusals::{BAD, dead_ends};

pub fn refusals(bench: &mut Bench, random: &mut Random) -> Checked {
    lack_a_link(bench, random)?;
    let tables = Tables::program(bench, random)?;
    let table = bench.config.groups();

    // A chip that dropped a high bit of the group would find members in group 0.
    set_group(bench, 0, tables.membership.everyone())?;
    let single_bits = (0..GROUP.width).map(|bit| 1 << bit);
    let groups = single_bits.chain([table - 1, table % MAX_GROUPS, MAX_GROUPS - 1]);
    let mut requests = Vec::from_iter(groups.map(|group| group_packets::any(random, group)));
    for (operation, data_type) in
        (0..=OPERATION.max()).flat_map(|code| (0..=TYPE.max()).map(move |other| (code, other)))
    {
        // What is unsupported stays so in a group without members.
        let group =
            if random.random_ratio(1, 8) { MAX_GROUPS - 1 } else { tables.groups.any(random) };
        let header = group_packets::sized(random, Kind::LoadReduce, group, 1).header();
        requests.push(Packet::new(header.with(OPERATION, operation).with(TYPE, data_type), vec![]));
    }
    // Refusals pile up behind the stalled responses, and must keep their places among the others.
    bench.stall_outputs(Class::Response, true);
    for request in requests {
        bench.send(Stream::request(bench.focus()), request);
    }
    bench.run(200)?;
    bench.stall_outputs(Class::Response, false);
    answer_all(bench, random)?;

    set_group(bench, 0, 0)?;
    for input in Stream::of_class(Class::Request, bench.ports()) {
        (0..4).for_each(|_| bench.send(input, group_packets::any(random, 0)));
    }
    answer_all(bench, random)?;
    let home = bench.focus();
    check_room(bench, random, &tables, home)
}

/// One of two members lacks a link, the first or the last, so the other must get no copy either.
fn lack_a_link(bench: &mut Bench, random: &mut Random) -> Checked {
    let ends = [0, bench.ports() - 1];
    set_group(bench, 0, 1 << ends[0] | 1 << ends[1])?;
    for (case, (links, entry)) in dead_ends(bench.config).into_iter().enumerate() {
        link_member(bench, ends[case % 2], 0, &[0])?;
        bench.write_at(PORT_LIST.address(Window::AllPorts, BAD), entry as u32)?;
        bench.write_at(MEMBER.address(Window::AllPorts, ends[1 - case % 2]), links as u32)?;
        for input in Stream::of_class(Class::Request, bench.ports()) {
            bench.send(input, group_packets::any(random, 0));
        }
        bench.run_until(Bench::is_empty)?;
    }
    set_group(bench, 0, 0)
}

pub fn bad_answers(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    bench.randomize_paces(random);
    send_requests(bench, random, &tables.groups, 96 + 2 * bench.ports());
    Replies::default().finish(bench, |replies, port, copy| {
        let (copy, delay) = (copy.header(), random.random_range(0..12));
        let members = tables.groups.members_of(copy.get(GROUP) as usize);
        // About one fault for each request, whatever its size.
        if !random.random_ratio(1, members.count_ones()) {
            return replies.send(port, delay, good_answer(random, copy));
        }
        for (index, answer) in (0..).zip(faulty_answers(random, copy)) {
            replies.send(port, delay + index * random.random_range(0..40), answer);
        }
        if let Some(outsider) = tables.membership.ports_of(!members).choose(random) {
            replies.send(outsider, 0, spoiler(random, copy));
        }
    })?;
    miss_narrowly(bench, random, &tables, |member| member)?;
    // A chip that kept only as many bits of a member as it has ports would take this for the member.
    let beyond = bench.ports().next_power_of_two() as u32;
    if beyond < MAX_PORTS as u32 {
        miss_narrowly(bench, random, &tables, |member| VALID.mask() as u32 | beyond | member)?;
    }
    Ok(())
}

fn faulty_answers(random: &mut Random, copy: Header) -> Vec<Packet> {
    let (asked, ok) = (asked_length(copy), Status::Ok.code());
    let error = random.random_range(1..=STATUS.max());
    let lengths = [0, asked.saturating_sub(1), LINE_FLITS.min(asked + 1), LINE_FLITS];
    let length = lengths[random.random_range(0..lengths.len())];
    match random.random_range(0..8) {
        0 => vec![answer(random, copy, error, length)],
        1 => vec![answer(random, copy, error, 0), good_answer(random, copy)],
        2 => vec![answer(random, copy, error, length).with_poison(true)],
        3 => vec![good_answer(random, copy).with_poison(true)],
        4 | 5 => vec![answer(random, copy, ok, length)],
        6 => vec![good_answer(random, copy), good_answer(random, copy)],
        _ => vec![good_answer(random, copy), spoiler(random, copy)],
    }
}

/// Before the only member answers, there come answers with one bit of the stamp wrong, and one by a
/// port whose `NEIGHBOUR` is `disguise` of the member's number.
fn miss_narrowly(
    bench: &mut Bench,
    random: &mut Random,
    tables: &Tables,
    disguise: impl Fn(u32) -> u32,
) -> Checked {
    bench.drain()?;
    let (link, group) = (any_port(bench, random), tables.groups.whole_chip());
    let impostor = (link + 1) % bench.ports();
    set_group(bench, group, tables.members_from(bench, link, 1))?;
    let member = tables.membership.member_at(link) as u32;
    let neighbour = NEIGHBOUR.address(Window::Port(impostor as u8), 0);
    bench.write_at(neighbour, disguise(member))?;

    let request = group_packets::sized(random, Kind::LoadReduce, group, 1);
    bench.send(Stream::request(bench.focus()), request);
    let (_, copy) = await_copies(bench, 1)?[0];
    for field in [REQUEST_STAMP, TAG] {
        for near in (0..field.width).map(|bit| copy.with(field, copy.get(field) ^ 1 << bit)) {
            bench.send(Stream::response(link), spoiler(random, near));
        }
    }
    let stamp = Stamp::of(copy);
    if bench.ports() < MAX_PORTS {
        let homeless = Stamp::new(bench.ports(), stamp.era(), stamp.sequence());
        bench.send(Stream::response(link), spoiler(random, homeless.on(copy)));
    }
    bench.send(Stream::response(impostor), spoiler(random, copy));
    bench.settle()?;
    bench.send(Stream::response(link), good_answer(random, copy));
    bench.drain()?;
    bench.write_at(neighbour, VALID.mask() as u32 | tables.membership.member_at(impostor) as u32)
}
