//! Errors in the queues' pointers, under one class alone. The classes' RAMs share their names and a
//! counter, so in mixed traffic one class would vouch for the other.

use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::{Memory, Window};
use flitforge_testbench::FailureKind::Register;
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::counters::{block_outputs, counts, nearly_block_outputs};
use super::{Upset, describe, word_bits};

/// A pointer may be overwritten or bypassed before it is read.
const MOST_TRIALS: usize = 96;
/// All fit the smallest buffer.
const QUEUED_PACKETS: usize = 8;
const QUEUED_FLITS: usize = 2;
/// The cycles after which two short packets are in their queue.
const ENQUEUEING: u64 = 24;
/// A freed slot is read only when all others have had their turn.
const READ_A_LAP_LATER: &str = "free-slots";

/// Random traffic may never have five packets in one queue of a small buffer.
pub const READ_IN_LONG_QUEUES: [&str; 2] = ["tails-for-push", "later-heads"];

fn unicast_parts() -> impl Iterator<Item = (usize, &'static str)> {
    Memory::Queues.parts().iter().copied().filter(|it| !it.1.starts_with("multicast"))
}

/// At all ports, an error in each bit of each kind of pointer, to a flit that ends its packet and to
/// one that does not. Some pointers are read only from a queue that is growing.
pub fn every_bit(bench: &mut Bench, random: &mut Random) -> Checked {
    let (addressing, memory) = (&Addressing::program(bench, random)?, Memory::Queues);
    for (class, is_blocked) in Class::ALL.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let inputs = Vec::from_iter(Stream::of_class(class, bench.ports()));
        for (part, name) in unicast_parts() {
            if is_blocked {
                block_outputs(bench, random, addressing, class)?;
            }
            for (bit, flits) in
                (0..word_bits(memory)[1]).flat_map(|bit| (1..=3).map(move |flits| (bit, flits)))
            {
                Upset::single(memory, part, bit).inject(bench, Window::AllPorts)?;
                inputs
                    .iter()
                    .for_each(|&it| send_to_itself(bench, random, addressing, it, 2, flits));
                bench.run(ENQUEUEING)?;
            }
            bench.stall_outputs(class, false);
            if name == READ_A_LAP_LATER {
                inputs.iter().for_each(|&input| send_a_lap(bench, random, addressing, input));
            }
            bench.drain()?;
        }
    }
    Ok(())
}

pub fn each_class_counts(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
) -> Checked {
    for class in Class::ALL {
        let input = Stream { class, port: bench.focus() };
        unicast_parts().try_for_each(|part| must_count(bench, random, addressing, input, part))?;
    }
    Ok(())
}

pub fn each_port_counts(bench: &mut Bench, random: &mut Random, part: (usize, &str)) -> Checked {
    bench.admit_everyone()?;
    let addressing = Addressing::program(bench, random)?;
    let mut inputs = bench.tried_ports().map(Stream::request);
    inputs.try_for_each(|input| must_count(bench, random, &addressing, input, part))
}

fn must_count(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    input: Stream,
    (part, name): (usize, &str),
) -> Checked {
    let before = counts(bench, input.port)?[0];
    for trial in 0..MOST_TRIALS {
        queue_with_an_error(bench, random, addressing, input, part, trial % 2 == 0)?;
        if name == READ_A_LAP_LATER {
            send_a_lap(bench, random, addressing, input);
            bench.drain()?;
        }
        if counts(bench, input.port)?[0] != before {
            return Ok(());
        }
    }
    let (class, place) = (input.class, describe(Memory::Queues, part));
    let expected = format!("ECC_CORRECTIONS to count errors in the {class}s' {place}");
    let actual = format!("none in {MOST_TRIALS} trials");
    Err(bench.fail(Register, Place::Apb(Some(input.port)), expected, actual))
}

fn queue_with_an_error(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    input: Stream,
    part: usize,
    is_blocked: bool,
) -> Checked {
    let memory = Memory::Queues;
    let (bit, skip) = (random.random_range(0..word_bits(memory)[0]), random.random_range(0..4));
    let (upset, window) =
        (Upset { memory, part, bits: [bit; 2], skip }, Window::Port(input.port as u8));
    // Some pointers are read only from a queue that is growing, and others only from a short one.
    if is_blocked {
        // An output and its link may each leave a packet's room unused, and the rest would fill a small input.
        let spared = random.random_range(0..2);
        nearly_block_outputs(bench, random, addressing, input.class, spared)?;
    }
    upset.inject(bench, window)?;
    for _ in 0..QUEUED_PACKETS {
        send_to_itself(bench, random, addressing, input, 1, QUEUED_FLITS);
        if !is_blocked {
            bench.drain()?;
        }
    }
    bench.settle()?;
    bench.stall_outputs(input.class, false);
    bench.drain()
}

fn send_a_lap(bench: &mut Bench, random: &mut Random, addressing: &Addressing, input: Stream) {
    let lap = bench.config.input_buffer_flits(input.class).div_ceil(MAX_PACKET_FLITS);
    send_to_itself(bench, random, addressing, input, lap, MAX_PACKET_FLITS);
}

pub(super) fn send_to_itself(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    input: Stream,
    count: usize,
    flits: usize,
) {
    let own = addressing.id(input.port);
    for _ in 0..count {
        bench.send(input, packets::sent_by(own, packets::sized(random, input.class, own, flits)));
    }
}
