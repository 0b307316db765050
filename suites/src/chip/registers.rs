//! Walks the register map. The requester holds each access against the model, so this only has to
//! make the accesses that would show a fault.

use std::collections::BTreeSet;

use flitforge_spec::config::MAX_PORTS;
use flitforge_spec::registers::fields::{FIRST_BIT, LOCKED, SECOND_BIT, START};
use flitforge_spec::registers::{
    ADDRESS_BITS, ALL, ECC_INJECT, GROUP, HASH_SEED_HIGH, ID, LOCK, PARTITION, PORT_LIST, ROUTE,
    Register, SELF_TEST, STATUS, Scope, UPSET_INJECT, WORDS_PER_SET, Window,
};
use flitforge_testbench::FailureKind::Hang;
use flitforge_testbench::drivers::{Access, Target};
use flitforge_testbench::stimulus::{malformed, packets};
use flitforge_testbench::{Bench, Checked, Place, Random};
use rand::Rng;

/// Clearing tables this long outlasts any access that does not wait for it.
const LONG_TABLE: usize = 64;

pub fn walk(bench: &mut Bench, random: &mut Random) -> Checked {
    access_before_ready(bench, random)?;
    let addresses = sample_addresses(bench, random);
    addresses.iter().try_for_each(|&address| bench.read_at(address))?;
    bench.await_links()?;
    make_counters_differ(bench, random)?;

    // A register that this chip lacks must refuse these.
    for register in ALL {
        let address = register.address(some_window(bench, random, register), 0);
        for value in [u32::MAX, 0] {
            write(bench, address, value)?;
            bench.read_at(address)?;
        }
    }
    // All are written before any is read, so that two which share their storage show.
    addresses.iter().try_for_each(|&address| write(bench, address, random.random()))?;
    addresses.iter().try_for_each(|&address| bench.read_at(address))?;

    hold_words(bench, random)?;
    write_all_ports(bench, random)?;
    write_without_strobes(bench, random)?;
    miss_narrowly(bench, random)?;
    addresses.iter().try_for_each(|&address| bench.read_at(address))
}

/// Never sets the lock, which would have most later writes refused, asks for a double error or
/// an upset, or starts the self-test.
pub(super) fn write(bench: &mut Bench, address: u32, value: u32) -> Checked {
    let value = u128::from(value);
    let harmless = match Target::at(bench.config, address).map(|target| *target.register) {
        Some(LOCK) => LOCKED.set(value, 0),
        Some(SELF_TEST) => START.set(value, 0),
        Some(UPSET_INJECT) => value & !u128::from(UPSET_INJECT.mask()),
        Some(ECC_INJECT) => SECOND_BIT.set(value, FIRST_BIT.get(value)),
        _ => value,
    };
    bench.write_at(address, harmless as u32)
}

fn access_before_ready(bench: &mut Bench, random: &mut Random) -> Checked {
    let config = bench.config;
    if bench.has_links() {
        // They took longer to come up than the tables did to clear.
        bench.reset(1)?;
    }
    bench.read_at(STATUS.address(Window::Chip, 0))?;
    if bench.is_ready() && config.endpoints().max(config.port_list_entries()) >= LONG_TABLE {
        let expected = "STATUS to answer while the tables are cleared";
        return Err(bench.fail(Hang, Place::Apb(None), expected, "ready=1 came first"));
    }
    bench.read_at(ID.address(Window::Chip, 0))?;
    write(bench, HASH_SEED_HIGH.address(Window::Chip, 0), random.random())?;
    // Had this write not waited, the clearing would wipe it out.
    let last_route = ROUTE.address(Window::Port(0), config.endpoints() - 1);
    write(bench, last_route, random.random())?;
    bench.read_at(last_route)
}

/// Every single register, and of each table its ends and the entries with one address bit set.
fn sample_addresses(bench: &Bench, random: &mut Random) -> BTreeSet<u32> {
    let mut addresses = BTreeSet::new();
    for register in ALL {
        let entries = register.entries(bench.config) as usize;
        let windows = match register.scope {
            Scope::Chip => vec![Window::Chip],
            Scope::Port => (0..bench.ports()).map(|port| Window::Port(port as u8)).collect(),
        };
        for window in windows {
            let ends = [0, entries.saturating_sub(1)];
            addresses.extend(ends.map(|index| register.address(window, index)));
        }
        let window = some_window(bench, random, register);
        let single_bits = (0..).map(|bit| 1 << bit).take_while(|&index| index < entries);
        addresses.extend(single_bits.map(|index| register.address(window, index)));
    }
    addresses
}

/// Counters that all read zero would hide one that is read in another's place.
fn make_counters_differ(bench: &mut Bench, random: &mut Random) -> Checked {
    for input in bench.streams() {
        for _ in 0..random.random_range(1..6) {
            bench.send(input, malformed::any(random, input.class, 0));
        }
        for _ in 0..random.random_range(1..6) {
            bench.send(input, packets::for_group(random, input.class, 0));
        }
    }
    bench.drain()?;
    bench.check_counters()
}

/// Writes words of a few groups and partitions in any order, at two ports and at all, so that held
/// words are replaced, go to another set than they were written to, and are used up.
fn hold_words(bench: &mut Bench, random: &mut Random) -> Checked {
    let ports = [0, bench.ports() - 1].map(|port| Window::Port(port as u8));
    // On a small chip the held words have no bits.
    for _ in 0..16 * bench.ports().div_ceil(32).pow(2) {
        let table = if random.random() { GROUP } else { PARTITION };
        let sets = table.entries(bench.config) as usize / WORDS_PER_SET;
        // A refused write, to the set beyond the table, must not be held.
        let first = [0, sets.saturating_sub(1), sets][random.random_range(0..3)] * WORDS_PER_SET;
        let window = [ports[0], ports[1], Window::AllPorts][random.random_range(0..3)];
        let word = random.random_range(0..WORDS_PER_SET);
        write(bench, table.address(window, first + word), random.random())?;
        for port in ports {
            (first..first + WORDS_PER_SET)
                .try_for_each(|index| bench.read_at(table.address(port, index)))?;
        }
    }
    Ok(())
}

fn write_all_ports(bench: &mut Bench, random: &mut Random) -> Checked {
    for register in ALL {
        let index = random.random_range(0..register.entries(bench.config).max(1) as usize);
        write(bench, register.address(Window::AllPorts, index), random.random())?;
        bench.read_at(register.address(Window::AllPorts, index))?;
        for port in 0..bench.ports() {
            bench.read_at(register.address(Window::Port(port as u8), index))?;
        }
    }
    Ok(())
}

fn write_without_strobes(bench: &mut Bench, random: &mut Random) -> Checked {
    let port = Window::Port(random.random_range(0..bench.ports()) as u8);
    for (register, written, read) in [
        (HASH_SEED_HIGH, Window::Chip, Window::Chip),
        (ROUTE, port, port),
        (PORT_LIST, Window::AllPorts, port),
    ] {
        for strobes in 0..0xf {
            let write = Access::Write { value: random.random(), strobes };
            bench.access(register.address(written, 0), write)?;
        }
        bench.read_at(register.address(read, 0))?;
    }
    Ok(())
}

/// Addresses one bit away from a register, just past its end, in the wrong kind of window, and at
/// ports that the chip lacks: those that a lazy decoder takes for the register.
fn miss_narrowly(bench: &mut Bench, random: &mut Random) -> Checked {
    for register in ALL {
        let window = some_window(bench, random, register);
        let address = register.address(window, 0);
        let mut near = Vec::from_iter((0..ADDRESS_BITS).map(|bit| address ^ 1 << bit));
        near.push(register.address(window, register.entries(bench.config) as usize));
        near.extend([Window::Chip, Window::Port(0)].map(|window| register.address(window, 0)));
        for port in [bench.ports(), MAX_PORTS - 1].into_iter().filter(|&port| port < MAX_PORTS) {
            near.push(register.address(Window::Port(port as u8), 0));
        }
        for other in near {
            write(bench, other, random.random())?;
            bench.read_at(other)?;
        }
        bench.read_at(address)?;
    }
    Ok(())
}

fn some_window(bench: &Bench, random: &mut Random, register: &Register) -> Window {
    match register.scope {
        Scope::Chip => Window::Chip,
        Scope::Port => Window::Port(random.random_range(0..bench.ports()) as u8),
    }
}
