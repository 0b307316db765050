//! The model's floats against LLVM's software floats, which share nothing with the host's.

use flitforge_models::Reduction;
use flitforge_spec::packet::{DataType, Operation};
use rand::Rng;
use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::corners::Corners;
use flitforge_testbench::sim::testing::random;

const OPERATIONS: [Operation; 3] = [Operation::Add, Operation::Min, Operation::Max];

/// The rules of `docs/sharp.md`, for a type `F` that is summed in `Wide`.
fn fold<F, Wide>(operation: Operation, operands: &[u64]) -> u64
where
    F: Float + FloatConvert<Wide>,
    Wide: Float + FloatConvert<F>,
{
    let widen = |value: F| -> Wide { value.convert(&mut false).value };
    let values = operands.iter().map(|&bits| F::from_bits(bits.into()));
    let numbers = values.clone().filter(|value| !value.is_nan());
    let result = match operation {
        Operation::Min => numbers.reduce(F::minimum),
        Operation::Max => numbers.reduce(F::maximum),
        _ => {
            values.map(widen).reduce(|a, b| (a + b).value).filter(|sum| !sum.is_nan()).map(|sum| {
                if F::BITS == 8 && sum.abs() > widen(F::largest()) {
                    if sum.is_negative() { -F::largest() } else { F::largest() }
                } else {
                    sum.convert(&mut false).value
                }
            })
        }
    };
    result.map_or(u64::MAX >> (65 - F::BITS), |number| number.to_bits() as u64)
}

fn reference(operation: Operation, data_type: DataType, operands: &[u64]) -> u64 {
    let fold = match data_type {
        DataType::E4m3 => fold::<Float8E4M3FN, Single>,
        DataType::E5m2 => fold::<Float8E5M2, Single>,
        DataType::F16 => fold::<Half, Single>,
        DataType::Bf16 => fold::<BFloat, Single>,
        DataType::F32 => fold::<Single, Single>,
        DataType::F64 => fold::<Double, Double>,
        _ => panic!("{data_type} is no float"),
    };
    fold(operation, operands)
}

fn check(data_type: DataType, operands: &[u64]) {
    for operation in OPERATIONS {
        let reduction = Reduction::new(operation, data_type).unwrap();
        let expected = reference(operation, data_type, operands);
        let result = reduction.fold_elements(operands.iter().copied()).unwrap();
        assert!(result == expected, "{reduction} of {operands:x?}: {result:x}, not {expected:x}");
    }
}

#[test]
fn the_model_matches_on_all_fp8_pairs() {
    for data_type in [DataType::E4m3, DataType::E5m2] {
        (0..1 << 16).for_each(|pair| check(data_type, &[pair >> 8, pair & 0xff]));
    }
}

#[test]
fn the_model_matches_on_all_lone_operands_of_up_to_16_bits() {
    for data_type in [DataType::E4m3, DataType::E5m2, DataType::F16, DataType::Bf16] {
        (0..1 << data_type.bits()).for_each(|operand| check(data_type, &[operand]));
    }
}

#[test]
fn the_model_matches_on_corner_weighted_pairs_and_folds() {
    use DataType::{Bf16, E4m3, E5m2, F16, F32, F64};
    let random = &mut random();
    for data_type in [E4m3, E5m2, F16, Bf16, F32, F64] {
        let corners = Corners::of(data_type);
        for case in 0..120_000 {
            let length = match case % 40 {
                0 => random.random_range(9..=128),
                1..10 => random.random_range(3..=8),
                _ => 2,
            };
            let first = corners.any(random);
            let rest = (1..length).map(|_| corners.near(first, random));
            check(data_type, &Vec::from_iter([first].into_iter().chain(rest)));
        }
    }
}
