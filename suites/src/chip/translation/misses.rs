//! A miss holds up its own output's requests, and nothing else.

use flitforge_spec::packet::MAX_PACKET_FLITS;
use flitforge_spec::pages::PageSize;
use flitforge_spec::registers::{WALK_TIMEOUT, Window};
use flitforge_testbench::FailureKind::{Hang, Starved};
use flitforge_testbench::translation::Acceptance;
use flitforge_testbench::{Bench, Checked, Place, Random};
use rand::Rng;

use super::{Spaces, await_packets};
use crate::allowance;

pub fn block_only_their_output(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut spaces = Spaces::program(bench, random)?;
    bench.write(Window::Chip, WALK_TIMEOUT, 0)?;
    for slow in bench.tried_ports() {
        others_pass_a_miss(bench, random, &mut spaces, slow)?;
    }
    every_port_walks_at_once(bench, random, &mut spaces)?;
    the_walker_serves_ports_in_turn(bench, random, &mut spaces)?;
    misses_time_out_behind_a_read_that_is_not_taken(bench, random, &mut spaces)
}

fn others_pass_a_miss(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
    slow: usize,
) -> Checked {
    let ports = bench.ports();
    let [stuck, behind] = [(); 2].map(|()| spaces.fresh_page(bench, random, slow, PageSize::Small));
    let input = random.random_range(0..ports);
    spaces.send(bench, random, input, behind);
    bench.drain()?;
    bench.memory().replies[slow].silent = true;
    // Lone headers, so that the smallest input still has room for the others' packets.
    for spot in [stuck, behind] {
        spaces.send_header(bench, random, input, spot);
    }
    bench.run(allowance::MISS)?;

    let others = Vec::from_iter((0..ports).filter(|&port| port != slow));
    let pages = others.iter().map(|&port| spaces.fresh_page(bench, random, port, PageSize::Small));
    let pages = Vec::from_iter(pages);
    // First they miss. Then they hit, while memory takes no read at all.
    for acceptance in [Acceptance::OneIn(2), Acceptance::Never] {
        bench.memory().acceptance = acceptance;
        for (port, &spot) in (0..ports).zip(pages.iter().cycle()) {
            spaces.send(bench, random, port, spot);
            for output in [slow, spot.port] {
                spaces.send_response(bench, random, port, output);
            }
        }
        let limit = allowance::CLEARANCE + (2 * ports * MAX_PACKET_FLITS) as u64;
        await_packets(bench, 3 * ports, limit, "what is not for the port that waits for memory")?;
    }
    bench.drain()
}

fn every_port_walks_at_once(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
) -> Checked {
    let ports = bench.ports();
    for port in 0..ports {
        bench.memory().replies[port].silent = true;
        let spot = spaces.fresh_page(bench, random, port, PageSize::Small);
        spaces.send(bench, random, (port + 1) % ports, spot);
    }
    bench.run(allowance::BUSY_PASSAGE + 4 * ports as u64)?;
    if let Some(port) = (0..ports).find(|&port| !bench.memory().owes(port)) {
        let expected = "a read, though those of other ports have no reply";
        return Err(bench.fail(Hang, Place::Axi(Some(port)), expected, "none"));
    }
    bench.drain()
}

fn the_walker_serves_ports_in_turn(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
) -> Checked {
    const ROUNDS: usize = 4;
    let ports = bench.ports();
    bench.memory().acceptance = Acceptance::Never;
    for port in 0..ports {
        bench.memory().replies[port].latency = 2..=2;
        // A fault is not kept, so each request for this page is a miss.
        let spot = spaces.fresh_page(bench, random, port, PageSize::Small);
        spaces.unmap(bench, spot);
        for _ in 0..ROUNDS {
            spaces.send_header(bench, random, port, spot);
        }
    }
    let mut reads = vec![0; ports];
    for _ in 0..ROUNDS * ports {
        bench.run(allowance::NEXT_MISS)?;
        bench.memory().acceptance = Acceptance::OneIn(1);
        bench.step()?;
        bench.memory().acceptance = Acceptance::Never;
        (0..ports).for_each(|port| reads[port] += usize::from(bench.memory().owes(port)));
        let most = reads.iter().copied().max().unwrap_or(0);
        if let Some(port) = reads.iter().position(|count| count + 1 < most) {
            let actual = format!("{} reads, while another port had {most}", reads[port]);
            return Err(bench.fail(Starved, Place::Axi(Some(port)), "a read in its turn", actual));
        }
    }
    bench.drain()
}

fn misses_time_out_behind_a_read_that_is_not_taken(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
) -> Checked {
    const TIMEOUT: u32 = 40;
    let ports = bench.ports();
    bench.write(Window::Chip, WALK_TIMEOUT, TIMEOUT)?;
    bench.memory().acceptance = Acceptance::Never;
    for port in (0..ports).chain(0..ports) {
        let spot = spaces.fresh_page(bench, random, port, PageSize::Large);
        spaces.send_header(bench, random, port, spot);
    }
    await_packets(bench, 2 * ports, 4 * u64::from(TIMEOUT), "the answer to each time-out")?;

    // The reads that are left over meet new misses, and must do nothing for them.
    bench.write(Window::Chip, WALK_TIMEOUT, 0)?;
    for port in (0..ports).step_by(2) {
        let spot = spaces.fresh_page(bench, random, port, PageSize::Large);
        spaces.send_header(bench, random, port, spot);
    }
    bench.run(32)?;
    bench.drain()
}
