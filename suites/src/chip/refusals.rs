//! Well-formed packets that the switch must refuse.

use flitforge_spec::Config;
use flitforge_spec::packet::{Class, MAX_ENDPOINTS, MAX_PACKET_FLITS};
use flitforge_spec::registers::fields::{COUNT, FIRST, PORT, VALID};
use flitforge_spec::registers::{PORT_LIST, ROUTE, Window};
use flitforge_testbench::stimulus::{Addressing, packets, route};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

use super::blocking::check_capacity;

const GOOD: usize = 0;
pub const BAD: usize = 1;

pub fn unroutable(bench: &mut Bench, random: &mut Random) -> Checked {
    // The good packets avoid port 0, where a table entry of zeros would send the bad ones.
    let output = random.random_range(1..bench.ports());
    route(bench, Window::AllPorts, GOOD, output)?;

    let endpoints = bench.config.endpoints();
    let single_bits = (0..MAX_ENDPOINTS.ilog2()).map(|bit| 1 << bit);
    let unprogrammed = single_bits.chain([endpoints - 1, endpoints, MAX_ENDPOINTS - 1]);
    for destination in unprogrammed.filter(|&destination| destination < MAX_ENDPOINTS) {
        send_bad_then_good(bench, random, destination);
    }
    bench.drain()?;

    for (route, entry) in dead_ends(bench.config) {
        bench.write_at(PORT_LIST.address(Window::AllPorts, BAD), entry as u32)?;
        bench.write_at(ROUTE.address(Window::AllPorts, BAD), route as u32)?;
        (0..4).for_each(|_| send_bad_then_good(bench, random, BAD));
        bench.drain()?;
    }

    responses_pass_waiting_refusals(bench, random, output)?;

    bench.write_at(ROUTE.address(Window::AllPorts, GOOD), 0)?;
    let addressing = Addressing::program(bench, random)?;
    check_capacity(bench, random, &addressing)
}

/// Otherwise two switches that refuse each other's requests could both stop taking responses.
fn responses_pass_waiting_refusals(
    bench: &mut Bench,
    random: &mut Random,
    output: usize,
) -> Checked {
    bench.sinks[Stream::response(0)].stalled = true;
    bench.fill(&[Stream::request(0)], |input| packets::sized(random, input.class, BAD, 1))?;
    let goal = bench.sinks[Stream::response(output)].flits_taken() + MAX_PACKET_FLITS as u64;
    bench
        .send(Stream::response(0), packets::sized(random, Class::Response, GOOD, MAX_PACKET_FLITS));
    bench.run_until(|bench| bench.sinks[Stream::response(output)].flits_taken() == goal)?;
    bench.drain()
}

/// Values for a route and for `PORT_LIST[BAD]` that give no port. Several would give one to a
/// chip that dropped the high bits of an index or a port.
pub fn dead_ends(config: &Config) -> Vec<(u128, u128)> {
    let route = |first: usize, count| COUNT.set(FIRST.set(0, first as u64), count);
    let entry = |port: usize, valid| VALID.set(PORT.set(0, port as u64), valid);
    let (entries, ports) = (config.port_list_entries(), config.ports());

    let mut cases = vec![(route(BAD, 0), entry(1, 1)), (route(BAD, 1), entry(1, 0))];
    for port in [ports, ports.next_power_of_two() + 1, 1 << 7, PORT.max() as usize] {
        cases.push((route(BAD, 1), entry(port, 1)));
    }
    // In the last, the picked entry's number overflows the width of `first`.
    let last = FIRST.max() as usize;
    for (first, count) in [(entries, 1), (entries.next_power_of_two() + BAD, 1), (last, 3)] {
        if first <= last {
            cases.push((route(first, count), entry(1, 1)));
        }
    }
    cases
}

fn send_bad_then_good(bench: &mut Bench, random: &mut Random, destination: usize) {
    bench.randomize_paces(random);
    for input in bench.streams() {
        let flits = random.random_range(1..=2);
        bench.send(input, packets::unicast(random, input.class, destination));
        bench.send(input, packets::sized(random, input.class, GOOD, flits));
    }
}

pub fn unsupported(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let packet = |random: &mut Random, input: Stream| {
        let (routed, unrouted) = (addressing.any_id(random), addressing.unrouted_id(random));
        match random.random_range(0..5) {
            0 => packets::for_group(random, input.class, routed),
            1 => packets::for_group(random, input.class, unrouted),
            2 => packets::sized(random, input.class, unrouted, 1),
            _ => packets::sized(random, input.class, routed, 1),
        }
    };
    // Refusals pile up behind the stalled responses, and then compete with them.
    bench.stall_outputs(Class::Response, true);
    for input in bench.streams() {
        (0..160).for_each(|_| bench.send(input, packet(random, input)));
    }
    bench.settle()?;
    bench.randomize_paces(random);
    Ok(())
}
