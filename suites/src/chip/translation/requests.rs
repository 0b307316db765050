//! Every kind of request, to pages of both sizes, under any timing.

use flitforge_models::{Identity, Rights, program_identity};
use flitforge_spec::packet::Class;
use flitforge_spec::packet::header::{DESTINATION, GROUP, SOURCE};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use flitforge_spec::registers::{TRANSLATION, WALK_TIMEOUT, Window};
use flitforge_testbench::stimulus::{
    adopt_endpoint, group_packets, link_member, packets, set_group,
};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::invalidation::{Reach, await_completion, invalidate};
use super::{Spaces, Spot, faults};

const REQUESTS_A_PORT: usize = 24;

pub fn of_every_kind(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut spaces = Spaces::program(bench, random)?;
    let group = (bench.config.groups() > 0).then(|| random.random_range(0..bench.config.groups()));
    let group_window = (group.unwrap_or(0) as u64) << (ADDRESS_BITS - GROUP.width);
    spaces.reserve(group_window);
    faults::one_at_a_time(bench, random, &mut spaces)?;

    let spots = map_pages(bench, random, &mut spaces);
    for (longest_latency, timeout) in [(150, 200), (4, 0)] {
        bench.write(Window::Chip, WALK_TIMEOUT, timeout)?;
        bench.randomize_paces(random);
        bench.memory().randomize_pace(longest_latency);
        send_unicast(bench, random, &spaces, &spots)?;
    }
    bench.memory().randomize_pace(12);
    returned_requests_wait_for_room(bench, random, &mut spaces)?;
    if let Some(group) = group {
        each_member_has_its_own_address(bench, random, &spaces, group, group_window)?;
    }

    // The same pages in new directories, and one port that no longer translates.
    spaces.move_directories(bench)?;
    spots.iter().for_each(|&spot| spaces.map(bench, random, spot, Rights::ALL));
    invalidate(bench, random, &spaces, Window::AllPorts, spots[0], Reach::Everything)?;
    await_completion(bench, Window::AllPorts)?;
    bench.write(Window::Port(spots[0].port as u8), TRANSLATION, 0)?;
    send_unicast(bench, random, &spaces, &spots)?;
    an_access_port_decides_the_tenant(bench, random, &mut spaces)
}

/// At each port and for each tenant: good pages, one that lacks rights and one that is not mapped.
fn map_pages(bench: &mut Bench, random: &mut Random, spaces: &mut Spaces) -> Vec<Spot> {
    let mut spots = Vec::new();
    for port in 0..bench.ports() {
        let sizes = [PageSize::Small, PageSize::Large, PageSize::Small, PageSize::Large];
        let pages = sizes.map(|size| spaces.fresh_page(bench, random, port, size));
        let [read, write, atomic] = random.random();
        let restricted = pages[random.random_range(0..2)];
        spaces.map(bench, random, restricted, Rights { read, write, atomic });
        spaces.unmap(bench, pages[random.random_range(2..4)]);
        spots.extend(pages.into_iter().flat_map(|spot| [spot, spot.twin()]));
    }
    spots
}

fn send_unicast(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &Spaces,
    spots: &[Spot],
) -> Checked {
    for input in (0..bench.ports()).cycle().take(REQUESTS_A_PORT * bench.ports()) {
        let spot = *spots.choose(random).expect("there are pages");
        spaces.send(bench, random, input, spot);
        if random.random_ratio(1, 4) {
            spaces.send_response(bench, random, spot.port, input);
        }
    }
    bench.drain()
}

/// More faults than the smallest buffers hold answers, among good requests.
fn returned_requests_wait_for_room(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
) -> Checked {
    let (input, port) = (random.random_range(0..bench.ports()), bench.focus());
    let [good, bad] = [(); 2].map(|()| spaces.fresh_page(bench, random, port, PageSize::Small));
    spaces.map(bench, random, bad, Rights::default());
    bench.stall_outputs(Class::Response, true);
    bench.fill(&[Stream::response(port)], |_| spaces.response(random, port, input))?;
    for _ in 0..REQUESTS_A_PORT {
        let spot = if random.random_ratio(1, 4) { good } else { bad };
        spaces.send(bench, random, input, spot);
    }
    bench.settle()?;
    bench.drain()
}

fn each_member_has_its_own_address(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &Spaces,
    group: usize,
    window: u64,
) -> Checked {
    let ports = bench.ports();
    (0..ports).try_for_each(|port| link_member(bench, port, port, &[port]))?;
    set_group(bench, group, bench.every_port())?;
    // Odd members have the whole window in a large page. The others have two small ones in it.
    let pages = [0, 1].map(|page| window + (page << PageSize::Small.offset_bits()));
    let small = |port, side, address| Spot { port, side, size: PageSize::Small, address };
    for (port, side) in (0..ports).flat_map(|port| [(port, 0), (port, 1)]) {
        let large_bits = PageSize::Large.offset_bits();
        let address = window >> large_bits << large_bits;
        let spots = match port % 2 {
            1 => vec![Spot { port, side, size: PageSize::Large, address }],
            _ => pages.map(|address| small(port, side, address)).to_vec(),
        };
        spots.into_iter().for_each(|spot| spaces.map(bench, random, spot, Rights::ALL));
    }
    // One member's copies are returned, which the requester must hear of.
    spaces.unmap(bench, small(0, 0, pages[1]));
    spaces.map(bench, random, small(0, 1, pages[1]), Rights { read: true, ..Rights::default() });

    bench.copies = Some(Default::default());
    for input in (0..ports).cycle().take(2 * REQUESTS_A_PORT) {
        let spot = small(0, random.random_range(0..2), pages[random.random_range(0..2)]);
        let request = group_packets::any(random, group);
        bench.send(Stream::request(input), spaces.aim(random, request, input, spot));
    }
    while !bench.is_empty() {
        while let Some((port, copy)) = bench.copies.as_mut().and_then(|copies| copies.pop_front()) {
            let (copy, source) = (copy.header(), copy.header().get(SOURCE));
            let answer = group_packets::good_answer(random, copy);
            let header = answer.header().with(SOURCE, source).with(DESTINATION, source);
            bench.send(Stream::response(port), answer.with_header(header));
        }
        bench.step()?;
    }
    bench.drain()
}

/// An endpoint that names the other tenant's endpoint as `source` still gets its own pages.
fn an_access_port_decides_the_tenant(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
) -> Checked {
    let (input, port) = (0, bench.ports() - 1);
    let spot = spaces.fresh_page(bench, random, port, PageSize::Small);
    let destination = spaces.endpoint(spot.side, port);
    let identity = Identity::Access(spaces.endpoint(spot.side, input));
    bench.program(|bus| program_identity(bus, Window::Port(input as u8), identity))?;
    adopt_endpoint(bench, spaces.tenant(spot.side), destination)?;
    for _ in 0..8 {
        let request = packets::unicast(random, Class::Request, destination);
        bench.send(Stream::request(input), spaces.aim(random, request, input, spot.twin()));
        spaces.send(bench, random, port, spot.twin());
    }
    bench.drain()
}
