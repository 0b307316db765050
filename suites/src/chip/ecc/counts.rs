//! One error at a time in a quiet chip, where the counters have only one right value.

use flitforge_spec::packet::Class;
use flitforge_spec::registers::fields::{CAUSE, SKIP};
use flitforge_spec::registers::{
    Cause, FAULT, FAULT_ADDRESS_HIGH, FAULT_ADDRESS_LOW, FAULT_CAUSES, INTERRUPT_ENABLE, Memory,
    Register, Window,
};
use flitforge_testbench::FailureKind::SilentError;
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::counters::{block_outputs, counts, require};
use super::{ANY_PART, BEYOND_EVERY_WORD, Upset, lookups, queues, refused_groups, word_bits};
use crate::chip::access::{tables_in, words_per_entry};

const FEWEST_CHECK_BITS: usize = 4;
const PACKET_FLITS: usize = 4;

pub fn exact_counts(bench: &mut Bench, random: &mut Random) -> Checked {
    let (addressing, is_first) = (Addressing::program(bench, random)?, bench.is_first_round());
    for memory in Memory::all_in(bench.config) {
        let classes: &[Class] = match memory {
            Memory::Inputs | Memory::Outputs | Memory::Received => &Class::ALL,
            Memory::Refusals => &[Class::Request],
            _ => &[],
        };
        for &class in classes.iter().filter(|_| is_first) {
            one_flit_at_every_port(bench, random, &addressing, memory, class)?;
            block_outputs(bench, random, &addressing, class)?;
            one_flit_at_every_port(bench, random, &addressing, memory, class)?;
        }
    }
    longest_skip(bench, random, &addressing)?;
    queues::each_class_counts(bench, random, &addressing)?;
    refused_groups::are_logged_intact(bench, random, &addressing)?;
    lookups::each_counts(bench, random, &addressing, 1)?;

    bench.stop_judging();
    lookups::each_counts(bench, random, &addressing, 2)?;
    bench.write(Window::AllPorts, FAULT_CAUSES, u32::MAX)?;
    bench.write(Window::AllPorts, INTERRUPT_ENABLE, 1 << Cause::Uncorrectable.code())?;
    let config = bench.config;
    for register in tables_in(config) {
        Table { register, port: bench.focus() }.try_every_bit(bench, random)?;
    }
    bench.reset(1)?;
    bench.await_links()
}

/// Each port sends itself two packets. One flit is corrected once, however long it has to wait.
fn one_flit_at_every_port(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    memory: Memory,
    class: Class,
) -> Checked {
    let before: Checked<Vec<_>> = (0..bench.ports()).map(|port| counts(bench, port)).collect();
    let words = if memory == Memory::Refusals { 2 } else { 2 * PACKET_FLITS as u64 };
    let (bit, skip) = (random.random_range(0..word_bits(memory)[0]), random.random_range(0..words));
    Upset { memory, part: ANY_PART, bits: [bit; 2], skip }.inject(bench, Window::AllPorts)?;
    for port in (0..bench.ports()).chain(0..bench.ports()) {
        let own = addressing.id(port);
        let target = if memory == Memory::Refusals { addressing.unrouted_id(random) } else { own };
        let packet = packets::sized(random, class, target, PACKET_FLITS);
        bench.send(Stream { class, port }, packets::sent_by(own, packet));
    }
    bench.settle()?;
    bench.stall_outputs(class, false);
    bench.drain()?;
    for (port, before) in before?.into_iter().enumerate() {
        require(bench, port, before, [1, 0], &format!("bit {bit} of a {class} in `{memory}`"))?;
    }
    Ok(())
}

/// The error is in the first flit after those that it skips.
fn longest_skip(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    let (input, skip) = (Stream::request(bench.focus()), SKIP.max());
    let before = counts(bench, input.port)?;
    Upset { skip, ..Upset::single(Memory::Inputs, ANY_PART, 0) }
        .inject(bench, Window::Port(input.port as u8))?;
    for (flits, corrections) in [(skip, 0), (1, 1)] {
        queues::send_to_itself(bench, random, addressing, input, flits as usize, 1);
        bench.drain()?;
        require(bench, input.port, before, [corrections, 0], &format!("a `skip` of {skip}"))?;
    }
    Ok(())
}

/// One port's copy of a table that software can read.
struct Table {
    register: Register,
    port: usize,
}

impl Table {
    fn try_every_bit(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        let address = self.any_entry(bench, random);
        bench.write_at(address, u32::MAX)?;
        let mut width = bench.value_at(address)?.count_ones() as usize + FEWEST_CHECK_BITS;
        for bit in 0..width {
            self.check(bench, random, [bit; 2], 1)?;
        }
        // The manual leaves open how many more bits a word has.
        while width < BEYOND_EVERY_WORD && self.has_bit(bench, random, width)? {
            self.check(bench, random, [width; 2], 1)?;
            width += 1;
        }
        self.check(bench, random, [width + 1, BEYOND_EVERY_WORD], 0)?;
        self.check(bench, random, [width, 0], 1)?;
        (0..width).try_for_each(|bit| {
            let other = (bit + random.random_range(1..width)) % width;
            self.check(bench, random, [bit, other], 2)
        })
    }

    fn has_bit(&self, bench: &mut Bench, random: &mut Random, bit: usize) -> Checked<bool> {
        let (before, address) = (counts(bench, self.port)?, self.damage(bench, random, [bit; 2])?);
        bench.read_at(address)?;
        Ok(counts(bench, self.port)? != before)
    }

    /// Reads a damaged entry twice. The first read mends one error, and each read reports two.
    fn check(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        bits: [usize; 2],
        errors: usize,
    ) -> Checked {
        let (before, address) = (counts(bench, self.port)?, self.damage(bench, random, bits)?);
        let what = format!("bits {bits:?} of {}", self.register.name);
        let (is_lost, place) = (errors == 2, Place::Apb(Some(self.port)));
        let due = if is_lost { 0 } else { bench.model().peek(address).expect("the chip has it") };
        for _ in 0..2 {
            let actual = bench.value_at(address)?;
            if actual != due {
                let expected = format!("{due:#x} after an error in {what}");
                return Err(bench.fail(SilentError, place, expected, format!("{actual:#x}")));
            }
        }
        require(bench, self.port, before, [[0, 0], [1, 0], [0, 2]][errors], &what)?;
        if bench.interrupts() != is_lost {
            let expected = format!("irq={} after an error in {what}", u8::from(is_lost));
            return Err(bench.fail(SilentError, Place::Interrupt, expected, "the opposite"));
        }
        let log = FAULT_CAUSES.address(self.window(), 0);
        if is_lost && bench.value_at(log)? >> Cause::Uncorrectable.code() & 1 == 0 {
            let expected = format!("the cause `uncorrectable` after an error in {what}");
            return Err(bench.fail(SilentError, place, expected, "it is not logged"));
        }
        if !is_lost {
            return Ok(());
        }
        // The fault concerns no packet.
        let cause = CAUSE.set(0, Cause::Uncorrectable.code()) as u32;
        for (register, due) in [(FAULT, cause), (FAULT_ADDRESS_LOW, 0), (FAULT_ADDRESS_HIGH, 0)] {
            bench.expect_register(self.window(), register, due)?;
        }
        bench.write_at(log, u32::MAX)
    }

    /// Writes an entry with these bits flipped, and gives its address.
    fn damage(&self, bench: &mut Bench, random: &mut Random, bits: [usize; 2]) -> Checked<u32> {
        let (skip, address) = (random.random_range(0..2), self.any_entry(bench, random));
        let part = random.random_range(ANY_PART..=Memory::Tables.parts().len());
        Upset { memory: Memory::Tables, part, bits, skip }.inject(bench, self.window())?;
        (0..=skip).try_for_each(|_| bench.write_at(address, random.random()))?;
        // The entry must be mended where it is, and not where software last wrote.
        let other = self.any_entry(bench, random);
        if other != address {
            bench.write_at(other, random.random())?;
        }
        Ok(address)
    }

    fn any_entry(&self, bench: &Bench, random: &mut Random) -> u32 {
        let words = words_per_entry(self.register);
        let entries = self.register.entries(bench.config) as usize / words;
        self.register.address(self.window(), random.random_range(0..entries) * words)
    }

    fn window(&self) -> Window {
        Window::Port(self.port as u8)
    }
}
