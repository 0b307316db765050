//! The self-test of a sound chip. `suites/tests/silicon` has those with defects.

use flitforge_models::program_hash_seed;
use flitforge_spec::registers::fields::{PASSED, START};
use flitforge_spec::registers::{DEFECTS, HASH_SEED_LOW, SELF_TEST, SELF_TEST_STATUS, Window};
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Random};
use rand::Rng;

use super::groups::restart::probe_every_group;

pub fn passes_and_leaves_nothing(bench: &mut Bench, random: &mut Random) -> Checked {
    bench.expect_register(Window::Chip, SELF_TEST_STATUS, 0)?;
    bench.program(|bus| program_hash_seed(bus, random.random()))?;
    let addressing = Addressing::program(bench, random)?;
    send_to_all(bench, random, &addressing)?;

    bench.write(Window::Chip, SELF_TEST, START.mask() as u32)?;
    bench.expect_register(Window::Chip, SELF_TEST_STATUS, PASSED.mask() as u32)?;
    bench.expect_register(Window::Port(bench.focus() as u8), DEFECTS, 0)?;
    bench.read(Window::Chip, HASH_SEED_LOW)?;
    addressing.read_tables(bench)?;
    bench.await_links()?;

    // The patterns that the test has left in the tables would be routes, tenants and groups.
    send_to_all(bench, random, &addressing)?;
    bench.admit_everyone()?;
    probe_every_group(bench, random)?;
    send_to_all(bench, random, &addressing)?;
    let addressing = Addressing::program(bench, random)?;
    send_to_all(bench, random, &addressing)
}

fn send_to_all(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    for input in bench.streams() {
        for _ in 0..8 {
            let destination = addressing.any_id(random);
            bench.send(input, packets::unicast(random, input.class, destination));
        }
    }
    bench.drain()
}
