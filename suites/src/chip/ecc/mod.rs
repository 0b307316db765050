//! The tests of a chip with ECC, which inject their errors through its registers.

pub mod alarms;
mod counters;
pub mod counts;
pub mod damage;
mod halt;
pub mod lasting;
mod lookups;
pub mod mappings;
mod picks;
mod queues;
pub mod records;
mod refused_groups;
mod totals;
pub mod upsets;

use flitforge_spec::config::Feature;
use flitforge_spec::registers::fields::{FIRST_BIT, MEMORY, PART, SECOND_BIT, SKIP};
use flitforge_spec::registers::{
    ECC_INJECT, Memory, PORT_LIST, RANGE_BASE, RANGE_LIMIT, ROUTE, TENANT, Window,
};
use flitforge_testbench::stimulus::Addressing;
use flitforge_testbench::{Bench, Checked, Random};
use rand::Rng;
use rand::seq::{IndexedRandom, index};

const BEYOND_EVERY_WORD: usize = 255;
const ANY_PART: usize = 0;
/// Its home refuses each request, so no member has to answer.
const EMPTY_GROUP: usize = 0;

/// An error for one word that is about to be stored.
struct Upset {
    memory: Memory,
    part: usize,
    /// The same place twice is a single error.
    bits: [usize; 2],
    skip: u64,
}

impl Upset {
    /// In the next word.
    fn single(memory: Memory, part: usize, bit: usize) -> Self {
        Self { memory, part, bits: [bit; 2], skip: 0 }
    }

    /// A single error that only one of the two fields names. From part to part the fields alternate,
    /// and so does `skip`, so that between them the parts vouch for both.
    fn aimed(random: &mut Random, memory: Memory, part: usize) -> Self {
        let (field, mut bits) = ((part + memory.code() as usize) % 2, [BEYOND_EVERY_WORD; 2]);
        bits[field] = random.random_range(1..word_bits(memory)[0]);
        Self { memory, part, bits, skip: field as u64 }
    }

    /// In one of the next `writes` words, at places that all of them have.
    fn double(random: &mut Random, memory: Memory, part: usize, writes: u64) -> Self {
        let is_total = memory == Memory::Answers && part != ANY_PART;
        let bits = index::sample(
            random,
            if is_total { u64::BITS as usize } else { word_bits(memory)[0] },
            2,
        );
        let (bits, skip) = ([bits.index(0), bits.index(1)], random.random_range(0..writes));
        Self { memory, part, bits, skip }
    }

    fn inject(self, bench: &mut Bench, window: Window) -> Checked {
        let fields = [
            (FIRST_BIT, self.bits[0] as u64),
            (SECOND_BIT, self.bits[1] as u64),
            (SKIP, self.skip),
            (MEMORY, self.memory.code()),
            (PART, self.part as u64),
        ];
        let command = fields.into_iter().fold(0, |word, (field, value)| field.set(word, value));
        bench.write(window, ECC_INJECT, command as u32)
    }
}

/// Has every port store a single error with the next entry that software writes.
pub fn upset_next_entry(bench: &mut Bench, random: &mut Random) -> Checked {
    let bit = random.random_range(0..word_bits(Memory::Tables)[1]);
    Upset::single(Memory::Tables, ANY_PART, bit).inject(bench, Window::AllPorts)
}

fn describe(memory: Memory, part: usize) -> String {
    match memory.parts().iter().find(|each| each.0 == part) {
        Some((_, name)) if memory.parts().len() > 1 => format!("`{name}` of `{memory}`"),
        _ => format!("`{memory}`"),
    }
}

/// The bits that every word of a kind of memory has, and about how many its widest has.
fn word_bits(memory: Memory) -> [usize; 2] {
    match memory {
        Memory::Inputs | Memory::Outputs | Memory::Received | Memory::Replay | Memory::Answers => {
            [137, 140]
        }
        Memory::Tlb | Memory::Refusals => [16, 48],
        Memory::Records => [6, 92],
        Memory::Tables => [6, 40],
        _ => [6, 20],
    }
}

/// Writes an entry about `target` again, with the value that it has at every port.
fn rewrite_entry(
    bench: &mut Bench,
    random: &mut Random,
    window: Window,
    addressing: &Addressing,
    target: usize,
) -> Checked {
    let tables = [ROUTE, PORT_LIST, TENANT, RANGE_BASE, RANGE_LIMIT];
    let tables = if bench.config.has(Feature::Isolation) { &tables[..] } else { &tables[..2] };
    let table = tables.choose(random).expect("there are some");
    let index = if *table == PORT_LIST { addressing.entry(target) } else { addressing.id(target) };
    let value = bench.model().peek(table.address(Window::Port(0), index)).expect("the chip has it");
    bench.write_at(table.address(window, index), value)
}
