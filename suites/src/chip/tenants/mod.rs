//! The tests of what keeps tenants out of each other's way.

pub mod admission;
mod attacker;
pub mod cut_off;
pub mod drain;
pub mod eviction;
pub mod guard;
pub mod isolation;
mod policy;
pub mod returns;
pub mod shared_home;

use flitforge_testbench::pins::set_bits;
use flitforge_testbench::{Bench, Random};
use rand::Rng;
use rand::seq::IteratorRandom;

use super::bits::near_pairs;

/// They differ in one bit.
pub fn two_tenants(bench: &Bench, random: &mut Random) -> [u8; 2] {
    let pair = near_pairs(random, bench.config.tenants()).into_iter().choose(random);
    pair.expect("the chip has two").map(|tenant| tenant as u8)
}

/// At least one of two or more `ports`, and not all.
pub fn some_of(ports: u128, random: &mut Random) -> u128 {
    let count = random.random_range(1..ports.count_ones() as usize);
    set_bits(ports).choose_multiple(random, count).into_iter().fold(0, |set, port| set | 1 << port)
}
