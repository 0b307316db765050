//! The ALU on every pair of narrow floats, and on very many pairs of wide ones.

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use flitforge_models::Reduction;
use flitforge_spec::packet::{DataType, FLIT_BITS, Flit, Operation};
use flitforge_testbench::drivers::{Alu, AluInputs};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::checker::{Checked, Checker, alu_design, compile};
use super::corners::Corners;
use flitforge_testbench::sim::testing::seed;

/// Shares `rounds` among the cores, and says how many pairs they compared.
fn sweep(
    reduction: Reduction,
    rounds: u64,
    round: impl Fn(&mut Checker, u64) -> Checked + Sync,
) -> u64 {
    let (model, seed) = (compile(&alu_design(reduction.needs_fp8())), seed());
    let next = AtomicU64::new(0);
    let work = || -> Checked<u64> {
        let mut checker = Checker::new(model.start(seed, None)?);
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for number in numbers.take_while(|&number| number < rounds) {
            // A failure leaves no rounds for the other cores.
            round(&mut checker, number).inspect_err(|_| next.store(rounds, Ordering::Relaxed))?;
        }
        checker.finish()
    };
    let pairs = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
        workers.into_iter().map(|worker| worker.join().unwrap().unwrap()).sum()
    });
    println!("{reduction}: the ALU equals the model on {pairs} pairs");
    pairs
}

fn second(reduction: Reduction, position: usize, operand: Flit) -> AluInputs {
    AluInputs { valid: true, operand, reduction, position, first: false, last: true }
}

/// In a round, each lane keeps one first operand and meets every second one.
fn check_all_pairs(operation: Operation, data_type: DataType) {
    let reduction = Reduction::new(operation, data_type).unwrap();
    let bits = data_type.bits();
    let (values, lanes) = (1u64 << bits, (FLIT_BITS / bits) as u64);
    let in_every_lane = Flit::MAX / Flit::from(values - 1);
    let pairs = sweep(reduction, values / lanes, |checker, round| {
        let position = round as usize % Alu::POSITIONS;
        let firsts = (0..lanes).map(|lane| Flit::from(round * lanes + lane));
        checker.start(reduction, position, firsts.fold(0, |flit, first| flit << bits | first))?;
        (0..values).try_for_each(|value| {
            checker.step(second(reduction, position, Flit::from(value) * in_every_lane))
        })
    });
    assert_eq!(pairs, values * values);
}

/// Each position takes a first operand, and then a few second ones near it.
fn check_corner_pairs(data_type: DataType, pairs: u64) {
    const SECONDS: usize = 5;
    const FILLS: usize = 125;
    let (reduction, seed) = (Reduction::new(Operation::Add, data_type).unwrap(), seed());
    let corners = Corners::of(data_type);
    let pairs_a_round = FILLS * Alu::POSITIONS * SECONDS * FLIT_BITS / data_type.bits();
    let compared = sweep(reduction, pairs / pairs_a_round as u64, |checker, round| {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(round);
        for _ in 0..FILLS {
            let firsts = [(); Alu::POSITIONS].map(|()| corners.any_flit(random));
            for (position, &operand) in firsts.iter().enumerate() {
                let inputs = second(reduction, position, operand);
                checker.step(AluInputs { first: true, last: false, ..inputs })?;
            }
            for position in (0..Alu::POSITIONS).cycle().take(SECONDS * Alu::POSITIONS) {
                let operand = corners.flit_near(firsts[position], random);
                checker.step(second(reduction, position, operand))?;
            }
        }
        Ok(())
    });
    assert_eq!(compared, pairs);
}

#[test]
fn all_fp8_pairs_match() {
    for reduction in Reduction::all().filter(|reduction| reduction.needs_fp8()) {
        check_all_pairs(reduction.operation(), reduction.data_type());
    }
}

#[test]
fn corner_weighted_sums_of_each_wider_float_match() {
    for data_type in [DataType::F16, DataType::Bf16, DataType::F32, DataType::F64] {
        check_corner_pairs(data_type, 400_000);
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn all_f16_sums_match() {
    check_all_pairs(Operation::Add, DataType::F16);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn all_bf16_sums_match() {
    check_all_pairs(Operation::Add, DataType::Bf16);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_hundred_million_f32_sums_match() {
    check_corner_pairs(DataType::F32, 100_000_000);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_hundred_million_f64_sums_match() {
    check_corner_pairs(DataType::F64, 100_000_000);
}
