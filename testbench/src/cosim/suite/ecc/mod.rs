//! The tests of a chip with ECC, which inject their errors through its registers.

pub mod damage;
mod halt;
pub mod upsets;

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::fields::{FIRST_BIT, MEMORY, SECOND_BIT, SKIP};
use flitforge_spec::registers::{
    ECC_INJECT, Memory, PORT_LIST, RANGE_BASE, RANGE_LIMIT, ROUTE, TENANT, Window,
};
use rand::Rng;
use rand::seq::{IndexedRandom, index};

use crate::bench::Bench;
use crate::random::Random;
use crate::stimulus::Addressing;
use crate::verdict::Checked;

/// The kinds of memory that a chip has.
fn memories(config: &Config) -> Vec<Memory> {
    let exists = |memory: &Memory| match memory {
        Memory::Received | Memory::Replay => config.has(Feature::Links),
        Memory::Tlb => config.has(Feature::Translation),
        Memory::Answers | Memory::Records => config.has(Feature::Groups),
        _ => true,
    };
    Memory::ALL.iter().copied().filter(exists).collect()
}

/// Has `port` flip one bit, or two, in one of the next `writes` words that it stores in `memory`.
fn inject(
    bench: &mut Bench,
    random: &mut Random,
    port: usize,
    memory: Memory,
    bits: usize,
    writes: u64,
) -> Checked {
    let narrowest = match memory {
        Memory::Inputs | Memory::Outputs | Memory::Received | Memory::Replay | Memory::Answers => {
            137
        }
        Memory::Tlb | Memory::Refusals => 16,
        _ => 6,
    };
    let flipped = index::sample(random, narrowest, bits).into_vec();
    let fields = [
        (FIRST_BIT, flipped[0] as u64),
        (SECOND_BIT, flipped[bits - 1] as u64),
        (SKIP, random.random_range(0..writes)),
        (MEMORY, memory.code()),
    ];
    let command = fields.into_iter().fold(0, |command, (field, value)| field.set(command, value));
    bench.write(ECC_INJECT.address(Window::Port(port as u8), 0), command as u32)
}

/// Writes an entry of `port`'s tables about `target` again, with the value that it has.
fn rewrite_entry(
    bench: &mut Bench,
    random: &mut Random,
    port: usize,
    addressing: &Addressing,
    target: usize,
) -> Checked {
    let tables = [ROUTE, PORT_LIST, TENANT, RANGE_BASE, RANGE_LIMIT];
    let tables = if bench.config.has(Feature::Isolation) { &tables[..] } else { &tables[..2] };
    let table = tables.choose(random).expect("there are some");
    let index = if *table == PORT_LIST { addressing.entry(target) } else { addressing.id(target) };
    let address = table.address(Window::Port(port as u8), index);
    bench.write(address, bench.model().peek(address).expect("the chip has it"))
}
