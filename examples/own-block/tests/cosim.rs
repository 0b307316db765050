//! Holds the bucket against a model, as Rust and as Verilog.

use std::error::Error;

use flitforge_testbench::sim::{BuildOptions, Native, Simulator, VerilatorModel};
use own_block::TokenBucket;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CAPACITY: usize = 12;
/// Decides the stimulus, and what the registers hold before the reset.
const SEED: u64 = 1;

type Outcome = Result<(), Box<dyn Error>>;

fn agrees_with_the_model(bucket: &mut dyn Simulator) -> Outcome {
    let (mut random, mut tokens) = (ChaCha8Rng::seed_from_u64(SEED), 0);
    bucket.step(true)?;
    for cycle in 0..5000 {
        // The demand swings, so that the bucket runs both full and dry.
        let demand = if cycle % 200 < 100 { 0.1 } else { 0.9 };
        let (refill, request) = (random.random_bool(0.5), random.random_bool(demand));
        bucket.set("refill", refill.into())?;
        bucket.set("request", request.into())?;
        bucket.step(false)?;

        let grant = u128::from(request && tokens > 0);
        let (seen, expected) = ((bucket.get("grant")?, bucket.get("level")?), (grant, tokens));
        if seen != expected {
            return Err(
                format!("cycle {cycle}: grant and level are {seen:?}, not {expected:?}").into()
            );
        }
        tokens = (tokens - grant + u128::from(refill)).min(CAPACITY as u128);
    }
    Ok(())
}

#[test]
fn the_rust_agrees_with_the_model() -> Outcome {
    agrees_with_the_model(&mut Native::start(|| TokenBucket::new(CAPACITY), SEED, None)?)
}

#[test]
fn the_verilog_agrees_with_the_model() -> Outcome {
    let design = flitforge_hdl::export(&TokenBucket::new(CAPACITY), "my_")?;
    let compiled = VerilatorModel::of_design(&design, &BuildOptions::from_env()?)?;
    agrees_with_the_model(&mut compiled.start(SEED, None)?)
}

#[test]
fn a_bucket_of_another_size_does_not() -> Outcome {
    let mut bucket = Native::start(|| TokenBucket::new(CAPACITY + 1), SEED, None)?;
    let error = agrees_with_the_model(&mut bucket).unwrap_err().to_string();
    assert!(error.contains("grant and level"), "{error}");
    assert!(bucket.set("grant", 1).is_err() && bucket.set("refill", 2).is_err());
    Ok(())
}
