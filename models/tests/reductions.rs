//! The arithmetic, against results that were computed without it.

use std::collections::HashSet;

use flitforge_models::Reduction;
use flitforge_spec::packet::{DataType, FLIT_BITS, Flit, Operation};

struct Case {
    reduction: Reduction,
    operands: Vec<u64>,
    result: u64,
}

fn cases() -> Vec<Case> {
    let hex = |text: &str| u64::from_str_radix(text, 16).unwrap();
    let parse = |row: &str| {
        let [operation, data_type, operands, result] =
            Vec::from_iter(row.split(',')).try_into().unwrap();
        let name = format!("{operation} {data_type}");
        Case {
            reduction: Reduction::all().find(|reduction| reduction.to_string() == name).unwrap(),
            operands: operands.split(' ').map(hex).collect(),
            result: hex(result),
        }
    };
    include_str!("data/reductions.csv").lines().skip(1).map(parse).collect()
}

#[test]
fn every_reference_case_holds_alone_and_in_every_lane() {
    let cases = cases();
    assert_eq!(cases.len(), 6800);
    for Case { reduction, operands, result } in cases {
        let alone = reduction.fold_elements(operands.iter().copied());
        assert_eq!(alone, Some(result), "{reduction} of {operands:x?}");
        for at in (0..FLIT_BITS).step_by(reduction.data_type().bits()) {
            let flits = operands.iter().map(|&operand| Flit::from(operand) << at);
            let expected = Flit::from(result) << at;
            assert_eq!(reduction.fold_flits(flits), Some(expected), "{reduction} of {operands:x?}");
        }
    }
}

#[test]
fn the_reference_cases_cover_exactly_the_operations_that_exist() {
    let covered = HashSet::<_>::from_iter(cases().iter().map(|case| case.reduction));
    assert_eq!(covered, Reduction::all().collect());
}

#[test]
fn no_operands_give_no_result() {
    for reduction in Reduction::all() {
        assert_eq!((reduction.fold_elements([]), reduction.fold_flits([])), (None, None));
    }
}

#[test]
fn a_float_has_no_bitwise_operation() {
    let error = Reduction::new(Operation::Xor, DataType::Bf16).unwrap_err();
    assert_eq!(error.to_string(), "bf16 has no `xor`: floats have only add, min and max");
}
