//! Single errors change nothing, so the scoreboard judges the chip as ever.

use std::cell::Cell;

use flitforge_spec::packet::Class;
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, PART};
use flitforge_spec::registers::{ECC_CORRECTIONS, INVALIDATE, Memory, Window};
use flitforge_testbench::FailureKind::Register;
use flitforge_testbench::stimulus::Addressing;
use flitforge_testbench::{Bench, Checked, Place, Random, Rig, Stream};
use rand::{Rng, SeedableRng};

use super::{ANY_PART, Upset, describe, mappings, picks, queues, rewrite_entry, totals, word_bits};
use crate::chip::links::is_lone_control;
use crate::chip::random_traffic;

const PACKETS_PER_PORT: u64 = 100;
/// By then an error must have shown, unless the buffers are larger.
const MOST_PACKETS_PER_PORT: u64 = 10_000;
/// What it takes to hit each bit of a TLB.
const PACKETS_FOR_EVERY_BIT: u64 = 8000;
const CYCLES_PER_POLL: u64 = 50;

pub fn single_errors(rig: &Rig, random: &mut Random, packets: u64) -> Checked {
    let memories = Vec::from_iter(Memory::all_in(rig.config));
    let (share, least) =
        (packets / memories.len() as u64, PACKETS_PER_PORT * rig.config.ports() as u64);
    for memory in rig.share_of(memories) {
        let is_seldom_written = memory == Memory::Tlb;
        let packets = share.max(if is_seldom_written {
            PACKETS_FOR_EVERY_BIT.min(20 * least)
        } else {
            least
        });
        rig.check_fresh(random.random(), |bench| {
            let (mut storm, goal) =
                (Storm::new(bench, random, memory, ANY_PART), bench.packets_checked() + packets);
            random_traffic::run_with(bench, random, goal, |bench, random, addressing| {
                storm.step(bench, random, addressing)
            })
        })?;
        match memory {
            Memory::Queues => {
                rig.check(random.random(), |bench| queues::every_bit(bench, random))?
            }
            Memory::Inputs | Memory::Outputs | Memory::Received => {
                rig.check(random.random(), |bench| every_bit_of_a_flit(bench, random, memory))?;
            }
            _ => {}
        }
        rig.check_fresh(random.random(), |bench| missing_parts(bench, random, memory))?;
        // A port has one counter, so it can vouch for only one part.
        for &(part, name) in memory.parts_in(rig.config) {
            rig.check_fresh(random.random(), |bench| match memory {
                Memory::Tlb => mappings::each_port_counts(bench, random, part),
                _ if name == totals::NAME => totals::each_port_counts(bench, random, part),
                _ if name == picks::NAME => picks::each_port_counts(bench, random),
                _ if queues::READ_IN_LONG_QUEUES.contains(&name) => {
                    queues::each_port_counts(bench, random, (part, name))
                }
                _ => until_each_port_counts(bench, random, memory, part),
            })?;
        }
    }
    Ok(())
}

/// At all ports. The error is in a packet's last flit, whose poison mark counts too.
fn every_bit_of_a_flit(bench: &mut Bench, random: &mut Random, memory: Memory) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    for (class, bit) in
        Class::ALL.into_iter().flat_map(|it| (0..word_bits(memory)[1]).map(move |bit| (it, bit)))
    {
        Upset { skip: 1, ..Upset::single(memory, ANY_PART, bit) }
            .inject(bench, Window::AllPorts)?;
        for input in Stream::of_class(class, bench.ports()) {
            queues::send_to_itself(bench, random, &addressing, input, 1, 2);
        }
        bench.run_until(Bench::is_empty)?;
    }
    Ok(())
}

/// An error for a part that the memory lacks goes nowhere.
fn missing_parts(bench: &mut Bench, random: &mut Random, memory: Memory) -> Checked {
    let is_missing = |number: &usize| memory.parts().iter().all(|part| part.0 != *number);
    let missing = Vec::from_iter((1..1 << PART.width).filter(is_missing));
    let mut storm = Storm::new(bench, random, memory, ANY_PART);
    let goal = bench.packets_checked() + PACKETS_PER_PORT * bench.ports() as u64;
    random_traffic::run_with(bench, random, goal, |bench, random, addressing| {
        storm.part = missing[random.random_range(..missing.len())];
        storm.step(bench, random, addressing)
    })?;
    let mut windows = bench.tried_ports().map(|port| Window::Port(port as u8));
    windows.try_for_each(|window| bench.expect_register(window, ECC_CORRECTIONS, 0))
}

fn until_each_port_counts(
    bench: &mut Bench,
    random: &mut Random,
    memory: Memory,
    part: usize,
) -> Checked {
    let (mut storm, config) = (Storm::new(bench, random, memory, part), bench.config);
    // A freed slot is read only when all others have had their turn.
    let lap = Class::ALL.map(|class| config.input_buffer_flits(class)).into_iter().min();
    let most = MOST_PACKETS_PER_PORT + lap.unwrap_or(0) as u64;
    let give_up = bench.packets_checked() + most * config.ports() as u64;
    let (mut unseen, mut next_poll) = (Vec::from_iter(bench.tried_ports()), 0);
    let silent = Cell::new(unseen.last().copied());
    let goes_on = |bench: &Bench| silent.get().is_some() && bench.packets_checked() < give_up;
    random_traffic::run_while(bench, random, goes_on, |bench, random, addressing| {
        match silent.get() {
            Some(port) if bench.cycle() >= next_poll => {
                match bench.read(Window::Port(port as u8), ECC_CORRECTIONS)? {
                    0 => next_poll = bench.cycle() + CYCLES_PER_POLL,
                    _ => drop(unseen.pop()),
                }
                silent.set(unseen.last().copied());
                Ok(())
            }
            _ => storm.step(bench, random, addressing),
        }
    })?;
    silent.get().map_or(Ok(()), |port| {
        let expected = format!("ECC_CORRECTIONS to count errors in {}", describe(memory, part));
        Err(bench.fail(Register, Place::Apb(Some(port)), expected, 0))
    })
}

/// Keeps asking every port for an error.
struct Storm {
    memory: Memory,
    part: usize,
    /// It must vouch for that one part.
    is_aimed: bool,
    /// The cycle of the next injection.
    next: u64,
    injections: u32,
    has_just_injected: bool,
}

impl Storm {
    fn new(bench: &mut Bench, random: &mut Random, memory: Memory, part: usize) -> Self {
        for line in bench.lines.iter_mut().filter(|_| memory == Memory::Replay) {
            let mut losses = Random::from_rng(random);
            line.tamper_from_chip = Some(Box::new(move |word| {
                (is_lone_control(word) || !losses.random_ratio(1, 100)).then_some(word)
            }));
        }
        Self {
            memory,
            part,
            is_aimed: part != ANY_PART,
            next: 0,
            injections: 0,
            has_just_injected: false,
        }
    }

    /// Takes the place of a cycle.
    fn step(&mut self, bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
        let rarity = 8 + bench.longest_pause() as u32;
        match (std::mem::take(&mut self.has_just_injected), self.memory) {
            (true, Memory::Tables) => {
                let target = random.random_range(0..bench.ports());
                rewrite_entry(bench, random, Window::AllPorts, addressing, target)
            }
            (true, Memory::Tlb) if random.random_ratio(1, rarity) => bench.write(
                Window::AllPorts,
                INVALIDATE,
                (ALL_PAGES.mask() | ALL_TENANTS.mask()) as u32,
            ),
            _ if bench.cycle() >= self.next => {
                // An injection takes the place of the last, so one that skips a write needs time.
                // In a large chip some parts are seldom written, so the pauses grow.
                let doublings = 7 + (self.injections / 64).min(6);
                let pause = if self.is_aimed { 4 << random.random_range(0..doublings) } else { 8 };
                self.injections += 1;
                (self.next, self.has_just_injected) =
                    (bench.cycle() + random.random_range(0..pause), true);
                self.upset(random).inject(bench, Window::AllPorts)
            }
            _ => bench.step(),
        }
    }

    fn upset(&self, random: &mut Random) -> Upset {
        let upset = if self.is_aimed {
            Upset::aimed(random, self.memory, self.part)
        } else {
            let bit = random.random_range(0..word_bits(self.memory)[1]);
            Upset { skip: random.random_range(0..2), ..Upset::single(self.memory, self.part, bit) }
        };
        if self.memory == Memory::Tables { Upset { skip: 0, ..upset } } else { upset }
    }
}
