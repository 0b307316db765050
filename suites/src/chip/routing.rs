//! Port sets, the hash, and changes to both.

use flitforge_models::{program_hash_seed, program_route};
use flitforge_spec::registers::fields::{COUNT, FIRST, PORT, VALID};
use flitforge_spec::registers::{PORT_LIST, ROUTE, Window};
use flitforge_testbench::stimulus::packets;
use flitforge_testbench::{Bench, Checked, Random};
use rand::Rng;
use rand::seq::index;

/// The largest makes the low bits of the hash count.
pub(super) const SET_SIZES: [u64; 8] = [255, 2, 3, 1, 4, 7, 18, 128];

/// Neighbouring entries differ, so that a pick that is off by one shows.
pub(super) fn scramble_port_list(bench: &mut Bench, random: &mut Random) -> Checked {
    let (ports, mut port) = (bench.ports(), 0);
    (0..bench.config.port_list_entries()).try_for_each(|index| {
        port = (port + random.random_range(1..ports)) % ports;
        let entry = VALID.set(PORT.set(0, port as u64), 1);
        bench.write_at(PORT_LIST.address(Window::AllPorts, index), entry as u32)
    })
}

/// As a route or a member has it: `size` entries of the port list, or all if that is shorter.
pub(super) fn any_set(bench: &Bench, random: &mut Random, size: u64) -> u32 {
    let entries = bench.config.port_list_entries() as u64;
    let count = size.min(entries);
    COUNT.set(FIRST.set(0, random.random_range(0..=entries - count)), count) as u32
}

pub fn spraying(bench: &mut Bench, random: &mut Random) -> Checked {
    let (config, ports) = (bench.config, bench.ports());
    let entries = config.port_list_entries();
    scramble_port_list(bench, random)?;
    let routes = config.endpoints().min(SET_SIZES.len());
    let destinations = index::sample(random, config.endpoints(), routes).into_vec();
    for (&destination, size) in destinations.iter().zip(SET_SIZES) {
        bench
            .write_at(ROUTE.address(Window::AllPorts, destination), any_set(bench, random, size))?;
    }
    // Each input has tables of its own. This set also reaches beyond the end of the list.
    for port in 0..ports {
        let first = entries - random.random_range(1..=entries.min(8));
        let overhanging = COUNT.set(FIRST.set(0, first as u64), 9) as u32;
        let address = ROUTE.address(Window::Port(port as u8), destinations[routes - 1]);
        bench.write_at(address, overhanging)?;
    }

    // The first round has the seed that reset left.
    let seeds = [0, u64::MAX, random.random(), random.random()];
    for seed in [None].into_iter().chain(seeds.map(Some)) {
        if let Some(seed) = seed {
            bench.program(|bus| program_hash_seed(bus, seed))?;
        }
        bench.randomize_paces(random);
        for input in bench.streams() {
            for &destination in destinations.iter().cycle().take(32) {
                let flits = random.random_range(1..=2);
                bench.send(input, packets::sized(random, input.class, destination, flits));
            }
        }
        bench.drain()?;
    }
    Ok(())
}

pub fn rerouting(bench: &mut Bench, random: &mut Random) -> Checked {
    let destination = random.random_range(0..bench.config.endpoints());
    let half = bench.config.port_list_entries() / 2;
    bench.program(|bus| program_route(bus, Window::AllPorts, destination, half, &[0]))?;

    for round in 0..12 {
        // The first rounds run at full pace, so that some header comes right after the write.
        if round >= 6 {
            bench.randomize_paces(random);
        }
        for input in bench.streams() {
            while bench.sources[input].backlog() < 24 {
                let flits = random.random_range(1..=3);
                bench.send(input, packets::sized(random, input.class, destination, flits));
            }
        }
        bench.run(random.random_range(0..4))?;

        let size = random.random_range(1..=half.min(4));
        let set = Vec::from_iter((0..size).map(|_| random.random_range(0..bench.ports())));
        let unused = round % 2 * half;
        bench.program(|bus| program_route(bus, Window::AllPorts, destination, unused, &set))?;
        let changed = bench.cycle();
        // These reads compete with the packets for the tables.
        let window = Window::Port(random.random_range(0..bench.ports()) as u8);
        bench.read_at(ROUTE.address(window, destination))?;
        bench.read_at(PORT_LIST.address(window, unused))?;
        outlive(bench, changed)?;

        if round % 3 == 2 {
            for input in bench.streams() {
                (0..16).for_each(|_| {
                    bench.send(input, packets::sized(random, input.class, destination, 1));
                });
            }
            bench.program(|bus| program_hash_seed(bus, random.random()))?;
            outlive(bench, bench.cycle())?;
        }
    }
    Ok(())
}

/// Runs until no packet is left that may have seen the tables of `cycle`, so that the list entries
/// which they used are unused again.
fn outlive(bench: &mut Bench, cycle: u64) -> Checked {
    while bench.oldest_packet().is_some_and(|began| began <= cycle) {
        bench.run(16)?;
    }
    Ok(())
}
