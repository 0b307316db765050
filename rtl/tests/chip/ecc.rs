//! Every single and every double error of a protected word, at each width that a chip has.

use std::collections::BTreeSet;

use flitforge_hdl::{Word, export};
use flitforge_rtl::memory::{PointerRam, Protection, Staged};
use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;
use flitforge_spec::registers::Memory;
use rand::Rng;

use flitforge_sim::testing::{Dut, fails_with, on_both_simulators, random};

const CORRECTED: u128 = 1;
const FAILED: u128 = 2;

fn memory(width: usize) -> Staged<Word> {
    Staged::new(2, Word::zero(width), Protection::new(true, Memory::Inputs))
}

/// The data widths at which the presets have a code, from the names of its modules.
fn widths(code: &str) -> BTreeSet<usize> {
    let chip = |preset| generate(&Config::from_preset(preset, &[]).unwrap(), Block::Switch, "");
    let files = ["mini", "gen4"].into_iter().flat_map(|preset| chip(preset).unwrap().files);
    let width = |name: &str| name.strip_prefix(code)?.strip_suffix(".v")?.parse().ok();
    files.filter_map(|file| width(&file.name)).collect()
}

/// Each pair of bits. A bit twice is a single error, and one beyond the word none.
fn errors(stored: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..=stored).flat_map(|first| (0..=first).map(move |second| (first, second)))
}

/// Writes and reads. In each of the next two cycles, the inputs that are listed for it are high.
fn store_and_read(dut: &mut Dut, [first, second]: [usize; 2], then: [&[&str]; 2]) {
    dut.set(
        "upset",
        (first | second << 8) as u128 | u128::from(Memory::Inputs.code()) << 16 | 1 << 20,
    );
    for inputs in [&["write"][..], &["read"]].into_iter().chain(then) {
        inputs.iter().for_each(|input| dut.set(input, true));
        dut.step();
        inputs.iter().for_each(|input| dut.set(input, false));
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
        store_and_read(&mut dut, [first, second], [&["needed", "load"], &["in_use"]]);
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
    let widths = widths("codec_");
    assert!(widths.len() > 20 && widths.contains(&130), "{widths:?}");
    // These fill their code exactly, or begin the next.
    for width in widths.into_iter().chain([1, 4, 5, 26, 27, 57, 120, 121]) {
        try_every_error(Dut::native(|| memory(width)), width);
    }
}

fn pointers(width: usize) -> PointerRam {
    PointerRam::new(2, width, Protection::new(true, Memory::Inputs))
}

fn try_every_error_in_a_pointer(dut: &mut Dut, width: usize) {
    let (stored, mut random) =
        (export(&pointers(width), "t_").unwrap().memories[0].width, random());
    for (first, second) in errors(stored) {
        let pointer = random.random_range(0..1_u128 << width);
        dut.set("write_data", pointer);
        store_and_read(dut, [first, second], [&["in_use"], &[]]);
        let flipped = BTreeSet::from([first, second]).range(..stored).count();
        assert_eq!(dut.get("health"), [0, CORRECTED, FAILED][flipped], "bits {first} and {second}");
        assert!(flipped == 2 || dut.get("read_data") == pointer, "bit {second} of {stored}");
    }
}

#[test]
fn so_does_the_code_for_pointers() {
    let widths = widths("pointer_code_");
    assert!(!widths.is_empty());
    for width in widths.into_iter().chain(1..=16) {
        let mut dut = Dut::native(|| pointers(width));
        dut.reset();
        try_every_error_in_a_pointer(&mut dut, width);
    }
}

#[test]
fn a_pointer_is_corrected_in_the_verilog_too() {
    on_both_simulators(|| pointers(9), |dut| try_every_error_in_a_pointer(dut, 9));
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
    fails_with(the_verilog_does_the_same, ["staged", "health", "health & 1"]);
    fails_with(a_pointer_is_corrected_in_the_verilog_too, ["pointer_code", "failed", "false"]);
}
