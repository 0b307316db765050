//! Each `fp-add-*` block against a software adder of its own format.

use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;
use flitforge_spec::packet::DataType;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};

use super::corners::Corners;
use flitforge_testbench::sim::testing::{Dut, fails_with, random};

const PAIRS: usize = 500_000;

fn check<F: Float>(block: Block, data_type: DataType) {
    let config = Config::from_preset("mini", &[]).unwrap();
    let mut dut = Dut::verilated(&generate(&config, block, "sw_").unwrap());
    let (corners, random) = (Corners::of(data_type), &mut random());
    for _ in 0..PAIRS {
        let a = corners.any(random);
        let b = corners.near(a, random);
        let sum = (F::from_bits(a.into()) + F::from_bits(b.into())).value;
        let expected = if sum.is_nan() { (1 << (F::BITS - 1)) - 1 } else { sum.to_bits() };
        for (a, b) in [(a, b), (b, a)] {
            dut.set("a", a);
            dut.set("b", b);
            dut.step();
            let sum = dut.get("sum");
            assert!(sum == expected, "{data_type}: {a:x} + {b:x} gave {sum:x}, not {expected:x}");
        }
    }
}

#[test]
fn the_f16_adder_rounds_correctly() {
    check::<Half>(Block::AddF16, DataType::F16);
}

#[test]
fn the_bf16_adder_rounds_correctly() {
    check::<BFloat>(Block::AddBf16, DataType::Bf16);
}

#[test]
fn the_f32_adder_rounds_correctly() {
    check::<Single>(Block::AddF32, DataType::F32);
}

#[test]
fn the_f64_adder_rounds_correctly() {
    check::<Double>(Block::AddF64, DataType::F64);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_broken_adder_fails() {
    fails_with(
        the_f16_adder_rounds_correctly,
        ["float_adder", "sum", "if sum == 0x8000 { 0 } else { sum }"],
    );
    fails_with(
        the_bf16_adder_rounds_correctly,
        ["float_adder", "sum", "if sum == 0x8000 { 0 } else { sum }"],
    );
    fails_with(
        the_f32_adder_rounds_correctly,
        ["float_adder", "sum", "if sum == 0x80000000 { 0 } else { sum }"],
    );
    fails_with(
        the_f64_adder_rounds_correctly,
        ["float_adder", "sum", "if sum[0..63] == 0 { 0 } else { sum }"],
    );
}
