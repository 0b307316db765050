//! Holds the verdicts of `flitforge equiv` on random pairs of designs against Icarus and Yosys.
//!
//! The rules are those of `docs/equivalence.md`. `FLITFORGE_SEED` is the first pair's seed, and
//! `FLITFORGE_PAIRS` their number.

/// An enum with the list of its variants.
macro_rules! listed_enum {
    ($name:ident: $($variant:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

mod equiv;
mod judge;
mod netlist;
mod oracles;
mod pair;
mod random;
mod tally;
mod tools;
mod tree;
mod verilog;

use std::sync::Mutex;
use std::{env, panic};

use rayon::prelude::*;

use pair::Pair;
use tally::Tally;
use verilog::Dialect;

/// Also the least number in which everything is expected to occur.
const FEW_PAIRS: u64 = 300;

#[test]
fn verdicts_on_random_pairs_are_right() {
    judge_pairs(FEW_PAIRS);
}

#[test]
#[ignore = "takes over half an hour"]
fn verdicts_on_many_random_pairs_are_right() {
    judge_pairs(20_000);
}

fn judge_pairs(default_count: u64) {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count) = (setting("FLITFORGE_SEED", 1), setting("FLITFORGE_PAIRS", default_count));
    println!("FLITFORGE_SEED={first}");
    let tally = Mutex::new(Tally::default());
    let failures: Vec<_> = (first..first + count)
        .into_par_iter()
        .filter_map(|seed| {
            let outcome = panic::catch_unwind(|| judge_pair(seed, &tally));
            let failure = outcome.unwrap_or(Err("the test itself failed".to_owned())).err()?;
            Some(format!("seed {seed}: {failure}"))
        })
        .collect();
    let tally = tally.into_inner().unwrap();
    println!("{tally}");
    assert!(failures.is_empty(), "{} wrong:\n{}", failures.len(), failures.join("\n"));
    if count >= FEW_PAIRS {
        tally.assert_fair_shares();
    }
}

/// Prints all about a wrong verdict, and returns one line on it.
fn judge_pair(seed: u64, tally: &Mutex<Tally>) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let pair = Pair::draw(seed, folder.path());
    let (verdict, report) = equiv::run(&pair, folder.path());
    let judgement = judge::judge(&pair, verdict, folder.path());
    tally.lock().unwrap().add(&pair, verdict, judgement.as_ref().ok().copied());
    let Err(objection) = judgement else { return Ok(()) };
    println!(
        "\n=== seed {seed}: {verdict:?}, but {objection}\n\
         --- gold\n{}--- gate, after {:?}\n{}--- report\n{report}\
         --- to replay\n\
         FLITFORGE_SEED={seed} FLITFORGE_PAIRS=1 cargo test -p flitforge --test random_pairs\n",
        pair.gold_verilog(Dialect::Source, "").text,
        pair.mutations,
        pair.gate_verilog(Dialect::Source, "").text,
    );
    Err(format!("{verdict:?}, but {}", objection.lines().next().unwrap_or_default()))
}
