//! What a reset leaves.

use flitforge_models::program_hash_seed;
use flitforge_spec::latency;
use flitforge_spec::registers::fields::VALID;
use flitforge_spec::registers::{ALL, HASH_SEED_HIGH, HASH_SEED_LOW, PORT_LIST, Scope, Window};
use flitforge_testbench::drivers::Access;
use flitforge_testbench::stimulus::{Addressing, malformed, packets};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

use super::groups::restart::probe_every_group;

pub fn fresh_chip(bench: &mut Bench, random: &mut Random) -> Checked {
    let (config, ports) = (bench.config, bench.ports());
    // These are on offer while the tables still hold their random power-up contents.
    for input in bench.streams() {
        for _ in 0..8 {
            let destination = random.random_range(0..config.endpoints());
            bench.send(input, packets::unicast(random, input.class, destination));
        }
    }
    bench.drain()?;

    // To read every entry at every port would take millions of cycles on a large chip.
    for table in ALL.iter().filter(|register| register.scope == Scope::Port) {
        let entries @ 2.. = table.entries(config) as usize else { continue };
        let shift = random.random_range(0..ports);
        let each_entry = (0..entries).map(|index| ((index + shift) % ports, index));
        let each_port = (0..ports).flat_map(|port| [(port, 0), (port, entries - 1)]);
        for (port, index) in each_entry.chain(each_port) {
            bench.read_at(table.address(Window::Port(port as u8), index))?;
        }
    }

    // Admission would hide what the other tables hold.
    bench.admit_everyone()?;
    probe_every_group(bench, random)?;

    // With a valid list, a route that was left uncleared at any port would forward a packet.
    for index in 0..config.port_list_entries() {
        bench.write_at(PORT_LIST.address(Window::AllPorts, index), VALID.mask() as u32)?;
    }
    for input in (0..ports).map(Stream::request) {
        for destination in 0..config.endpoints() {
            bench.send(input, packets::sized(random, input.class, destination, 1));
        }
    }
    Ok(())
}

pub fn in_mid_traffic(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut addressing = Addressing::program(bench, random)?;
    for edges in [1, 1, 3] {
        bench.program(|bus| program_hash_seed(bus, random.random()))?;
        send_everything(bench, random, &addressing, 32);
        bench.run(random.random_range(30..80))?;
        bench.sinks.values_mut().for_each(|sink| sink.stalled = random.random());
        bench.run(random.random_range(0..60))?;
        bench.reset(edges)?;
        if edges > 1 {
            // Once more, while the tables are being cleared.
            bench.run(random.random_range(1..=bench.config.endpoints() as u64))?;
            bench.reset(1)?;
        }

        // The old destinations now have no route.
        bench.admit_everyone()?;
        send_everything(bench, random, &addressing, 4);
        bench.drain()?;
        bench.check_counters()?;
        bench.read_at(HASH_SEED_LOW.address(Window::Chip, 0))?;
        bench.read_at(HASH_SEED_HIGH.address(Window::Chip, 0))?;
        addressing.read_tables(bench)?;
        addressing = Addressing::program(bench, random)?;
    }
    send_everything(bench, random, &addressing, 32);
    bench.drain()?;
    in_mid_access(bench, random)
}

/// In each cycle of a read and of a write. The next access is served as the first after a reset.
fn in_mid_access(bench: &mut Bench, random: &mut Random) -> Checked {
    let port = Window::Port(bench.focus() as u8);
    for address in [HASH_SEED_LOW.address(Window::Chip, 0), PORT_LIST.address(port, 0)] {
        for cycles in 0..latency::ACCESS {
            for access in [Access::Read, Access::write(random.random())] {
                bench.reset_within(address, access, cycles)?;
                bench.read_at(address)?;
            }
        }
    }
    bench.await_links()
}

fn send_everything(bench: &mut Bench, random: &mut Random, addressing: &Addressing, each: usize) {
    bench.randomize_paces(random);
    for input in bench.streams() {
        for _ in 0..each {
            let destination = addressing.any_id(random);
            let make = match random.random_range(0..8) {
                0 => malformed::any,
                1 => packets::for_group,
                _ => packets::unicast,
            };
            bench.send(input, make(random, input.class, destination));
        }
    }
}
