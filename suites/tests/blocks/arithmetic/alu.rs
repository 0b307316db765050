//! The ALU under random folds of every kind, as closely spaced as its contract allows.

use std::collections::HashMap;

use flitforge_models::Reduction;
use flitforge_spec::packet::Flit;
use flitforge_testbench::drivers::{Alu, AluInputs};
use flitforge_testbench::sim::Native;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::checker::{Checked, Checker, alu_design, compile};
use super::corners::Corners;
use flitforge_testbench::sim::testing::{random, seed};

/// What a position holds.
#[derive(Clone, Copy)]
struct Fold {
    reduction: Reduction,
    first_operand: Flit,
    operands_to_come: usize,
    ready_at: u64,
}

/// Runs for `cycles`, and counts the results of each reduction that were compared.
fn run(mut checker: Checker, fp8: bool, cycles: u64) -> Checked<HashMap<Reduction, usize>> {
    let reductions = Vec::from_iter(Reduction::all().filter(|it| fp8 || !it.needs_fp8()));
    let random = &mut random();
    let mut folds = [None::<Fold>; Alu::POSITIONS];
    let mut results = HashMap::from_iter(reductions.iter().map(|&reduction| (reduction, 0)));

    for cycle in 0..cycles {
        // Half the time the positions take strict turns, which is the closest legal spacing.
        let position = match cycle / 200 % 2 {
            0 => (cycle / 400 + cycle % Alu::SPACING) as usize % Alu::POSITIONS,
            _ => random.random_range(0..Alu::POSITIONS),
        };
        let held = folds[position];
        let reduction = *reductions.choose(random).unwrap();
        let operand = Corners::of(reduction.data_type()).any_flit(random);
        let (first, last) = (true, random.random_ratio(1, 8));
        let mut inputs = AluInputs { valid: true, operand, reduction, position, first, last };
        let ready_at = cycle + Alu::SPACING;

        if held.is_some_and(|fold| cycle < fold.ready_at) || random.random_ratio(1, 16) {
            inputs =
                AluInputs { valid: false, first: random.random(), last: random.random(), ..inputs };
        } else if let Some(fold) = folds[position].as_mut().filter(|it| it.operands_to_come > 0) {
            let corners = Corners::of(fold.reduction.data_type());
            // A fold goes on after an early `last` as if that operand had not been.
            let last = fold.operands_to_come == 1 || random.random_ratio(1, 4);
            let operand = corners.flit_near(fold.first_operand, random);
            inputs = AluInputs { operand, reduction: fold.reduction, first: false, last, ..inputs };
            if !last {
                (fold.operands_to_come, fold.ready_at) = (fold.operands_to_come - 1, ready_at);
            } else if fold.operands_to_come == 1 && random.random() {
                fold.operands_to_come = 0;
            }
            // A lone operand in mid-fold must leave the position alone too.
            if last && random.random_ratio(1, 8) {
                inputs.first = true;
            }
        } else if !last {
            let longest = if random.random_ratio(1, 32) { 127 } else { 4 };
            let operands_to_come = random.random_range(1..=longest);
            folds[position] =
                Some(Fold { reduction, first_operand: operand, operands_to_come, ready_at });
        }
        *results.entry(inputs.reduction).or_default() += usize::from(inputs.valid && inputs.last);
        checker.step(inputs)?;
    }
    checker.finish()?;
    Ok(results)
}

fn check_verilog(fp8: bool, reductions: usize) {
    let checker = Checker::new(compile(&alu_design(fp8)).start(seed(), None).unwrap());
    let results = run(checker, fp8, 500_000).unwrap();
    assert_eq!(results.len(), reductions);
    assert!(results.values().all(|&count| count > 1000), "{results:?}");
}

#[test]
fn the_alu_matches_the_model() {
    check_verilog(true, 8 * 6 + 6 * 3);
}

#[test]
fn the_alu_without_fp8_matches_the_model() {
    check_verilog(false, 8 * 6 + 4 * 3);
}

#[test]
fn the_alu_matches_the_model_natively() {
    let alu = Native::start(|| flitforge_rtl::alu::Alu::new(true), seed(), None).unwrap();
    let results = run(Checker::new(alu), true, 1000).unwrap();
    assert!(results.values().sum::<usize>() > 200, "{results:?}");
}

/// What the checker says of the ALU, inside a module whose `body` makes the outputs from the
/// ALU's own `good` and `good_valid`.
fn complaint(body: &str) -> String {
    let mut design = alu_design(false);
    let mut wrapper = design.files.last().unwrap().clone();
    wrapper.name = "broken.v".into();
    wrapper.text = format!(
        "module broken(input clk, input rst, input valid, input [127:0] operand,
            input [3:0] operation, input [3:0] data_type, input [3:0] position, input first,
            input last, output result_valid, output [127:0] result);
          wire [127:0] good;
          wire good_valid;
          sw_alu alu(.clk(clk), .rst(rst), .valid(valid), .operand(operand), .operation(operation),
            .data_type(data_type), .position(position), .first(first), .last(last),
            .result_valid(good_valid), .result(good));
          {body}
        endmodule"
    );
    design.files.push(wrapper);
    design.top = "broken".into();
    let checker = Checker::new(compile(&design).start(seed(), None).unwrap());
    run(checker, false, 100_000).unwrap_err().to_string()
}

#[test]
fn a_lost_sign_of_zero_in_one_lane_is_caught() {
    let complaint = complaint(
        "assign result_valid = good_valid;
         assign result = {good[127:64] == 64'h8000000000000000 ? 64'h0 : good[127:64], good[63:0]};",
    );
    assert!(complaint.contains("the ALU gave 0000000000000000"), "{complaint}");
    assert!(complaint.contains("the model 8000000000000000"), "{complaint}");
}
