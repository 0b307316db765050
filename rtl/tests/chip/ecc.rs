//! Every single and every double error of a protected word, at each width that a chip has.

use std::collections::BTreeSet;

use flitforge_hdl::{Word, export};
use flitforge_rtl::memory::{Protected, Protection};
use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;
use flitforge_spec::registers::Memory;
use rand::Rng;

use flitforge_sim::testing::{Dut, fails_with, on_both_simulators, random};

const CORRECTED: u128 = 1;
const FAILED: u128 = 2;

fn memory(width: usize) -> Protected<Word> {
    Protected::new(2, Word::zero(width), Protection::new(true, Memory::Inputs))
}

/// The data widths of a preset's protected RAMs, from the names of their codecs.
fn widths(preset: &str) -> BTreeSet<usize> {
    let design = generate(&Config::from_preset(preset, &[]).unwrap(), Block::Switch, "").unwrap();
    let width = |name: &str| name.strip_prefix("codec_")?.strip_suffix(".v")?.parse().ok();
    design.files.iter().filter_map(|file| width(&file.name)).collect()
}

/// Each pair of bits. A bit twice is a single error, and one beyond the word none.
fn errors(stored: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..=stored).flat_map(|first| (0..=first).map(move |second| (first, second)))
}

fn store_and_read(dut: &mut Dut, first: usize, second: usize) {
    dut.set("needed", true);
    dut.set("in_use", true);
    dut.set(
        "upset",
        (first | second << 8) as u128 | u128::from(Memory::Inputs.code()) << 16 | 1 << 20,
    );
    for (write, read) in [(true, false), (false, true), (false, false)] {
        dut.set("write", write);
        dut.set("read", read);
        dut.step();
    }
}

fn try_every_error(mut dut: Dut, width: usize) {
    let stored = export(&memory(width), "t_").unwrap().memories[0].width;
    let halves = || (0..width).step_by(65).map(move |at| at..width.min(at + 65));
    let mut random = random();
    dut.reset();
    for (first, second) in errors(stored) {
        let data =
            Vec::from_iter(halves().map(|bits| random.random::<u128>() >> (128 - bits.len())));
        halves().zip(&data).for_each(|(bits, &half)| dut.set_bits("write_data", bits, half));
        store_and_read(&mut dut, first, second);
        let flipped = BTreeSet::from([first, second]).range(..stored).count();
        let due = if flipped == 2 { vec![0; data.len()] } else { data };
        let read = Vec::from_iter(halves().map(|bits| dut.bits("read_data", bits)));
        assert_eq!(
            (read, dut.get("health")),
            (due, [0, CORRECTED, FAILED][flipped]),
            "bits {first} and {second} of {stored}"
        );
    }
}

#[test]
fn one_error_is_corrected_and_two_are_detected_at_every_width() {
    let widths = &widths("mini") | &widths("gen4");
    assert!(widths.len() > 20 && widths.contains(&130), "{widths:?}");
    // These fill their code exactly, or begin the next.
    for width in widths.into_iter().chain([1, 4, 5, 26, 27, 57, 120, 121]) {
        try_every_error(Dut::native(|| memory(width)), width);
    }
}

#[test]
fn a_voted_top_bit_outlasts_any_error_but_one_in_two_of_its_copies() {
    const WIDTH: usize = 11;
    let protection = Protection::new(true, Memory::Inputs).with_vote();
    let voted = || Protected::new(2, Word::zero(WIDTH), protection);
    let stored = export(&voted(), "t_").unwrap().memories[0].width;
    on_both_simulators(voted, |dut| {
        let mut random = random();
        for ((first, second), top) in errors(stored).flat_map(|pair| [(pair, 0), (pair, 1)]) {
            let rest = random.random_range(0..1 << (WIDTH - 1));
            dut.set("write_data", top << (WIDTH - 1) | rest);
            store_and_read(dut, first, second);
            let flipped = BTreeSet::from([first, second]);
            let outvoted = flipped.range(WIDTH - 1..WIDTH + 2).count() == 2;
            let errors = flipped.range(..stored).count();
            let due =
                (top ^ u128::from(outvoted)) << (WIDTH - 1) | if errors == 2 { 0 } else { rest };
            assert_eq!(
                (dut.get("read_data"), dut.get("health")),
                (due, [0, CORRECTED, FAILED][errors]),
                "bits {first} and {second}"
            );
        }
    });
}

#[test]
fn the_verilog_does_the_same() {
    for width in [11, 130] {
        try_every_error(Dut::verilated(&export(&memory(width), "t_").unwrap()), width);
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_broken_code_fails() {
    fails_with(the_verilog_does_the_same, ["protected", "health", "health & 1"]);
    fails_with(
        a_voted_top_bit_outlasts_any_error_but_one_in_two_of_its_copies,
        ["protected", "read_data", "read_data & 0x3ff"],
    );
}
