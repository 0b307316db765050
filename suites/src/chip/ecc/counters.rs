//! Reads the counts of corrections and failures, and keeps a word stored until it is to count.

use std::iter::repeat_n;

use flitforge_spec::latency;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::{ECC_CORRECTIONS, ECC_FAILURES, Window};
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, FailureKind, Place, Random, Stream};
use rand::Rng;

pub(super) fn block_outputs(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    class: Class,
) -> Checked {
    nearly_block_outputs(bench, random, addressing, class, 0)
}

/// The same, with `spared` long packets fewer.
pub(super) fn nearly_block_outputs(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    class: Class,
    spared: usize,
) -> Checked {
    bench.stall_outputs(class, true);
    let room = bench.room_beyond_output() + bench.config.output_buffer_flits();
    let packets = room.div_ceil(MAX_PACKET_FLITS).saturating_sub(spared).max(1);
    let is_small = bench.config.input_buffer_flits(class) < 2 * MAX_PACKET_FLITS;
    for input in Stream::of_class(class, bench.ports()) {
        let own = addressing.id(input.port);
        // The last may stay in the input, and a long one would leave a small input no room for others.
        let last =
            if is_small { random.random_range(1..=MAX_PACKET_FLITS) } else { MAX_PACKET_FLITS };
        for flits in repeat_n(MAX_PACKET_FLITS, packets - 1).chain([last]) {
            let packet = packets::sized(random, class, own, flits);
            bench.send(input, packets::sent_by(own, packet));
        }
    }
    bench.settle()
}

/// The port's corrections and failures, once the latest read has had time to count.
pub(super) fn counts(bench: &mut Bench, port: usize) -> Checked<[u32; 2]> {
    let window = Window::Port(port as u8);
    bench.run(latency::MEMORY_ERROR)?;
    Ok([bench.read(window, ECC_CORRECTIONS)?, bench.read(window, ECC_FAILURES)?])
}

pub(super) fn require(
    bench: &mut Bench,
    port: usize,
    before: [u32; 2],
    due: [u32; 2],
    what: &str,
) -> Checked {
    let after = counts(bench, port)?;
    let actual = [0, 1].map(|at| after[at].wrapping_sub(before[at]));
    if actual == due {
        return Ok(());
    }
    let expected = format!("{due:?} more corrections and failures for an error in {what}");
    Err(bench.fail(FailureKind::Register, Place::Apb(Some(port)), expected, format!("{actual:?}")))
}
