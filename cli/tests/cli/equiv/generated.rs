//! Edited copies of flitforge's own Verilog.

use std::fs;
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;

use super::expect;
use crate::flitforge;

/// Compares `design` with a copy that is generated with `options`, and then has each edit done to it.
#[track_caller]
fn check(design: &str, options: &str, edits: &[[&str; 3]], verdict: &str) -> Value {
    let work = TempDir::new().unwrap();
    flitforge(&work, &format!("generate {design} --out gold")).expect(0);
    flitforge(&work, &format!("generate {design} {options} --out 'my copy'")).expect(0);
    for [module, old, new] in edits {
        let path = work.path().join(format!("my copy/{module}.v"));
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "no `{old}` in {text}");
        fs::write(path, text.replace(old, new)).unwrap();
    }
    let started = Instant::now();
    let run = flitforge(&work, "equiv gold 'my copy' --json --waves w.vcd");
    println!("{design}: {verdict} in {:.0?}", started.elapsed());
    expect(run, verdict)
}

#[test]
fn a_renamed_block_is_equivalent() {
    let renames = [
        ["my_tlb", "stages_1", "second"],
        ["my_tlb", "rotations", "steps"],
        ["my_tlb", "u_walk ", "u_hike "],
    ];
    check("--block tlb", "--prefix my_", &renames, "equivalent");
}

#[test]
fn a_re_expressed_block_is_equivalent() {
    let edits = [
        ["sw_arbiter", "followers | ~(followers - 8'd1)", "followers | -followers"],
        ["sw_arbiter", "(|asking_rows) & ready", "ready && req != 0"],
    ];
    let report = check("--block arbiter --ports 72", "", &edits, "equivalent");
    assert_eq!(report["modules"][0]["method"], "combinational");
}

/// The last register of the ALU's adders moves from before the rounding to behind it.
#[test]
fn a_retimed_block_is_equivalent() {
    let module = "sw_pipelined_adder_f32";
    let edits = [
        [module, ".outlook(outlooks_2)", ".outlook(outlooks_1)"],
        [module, ".enable(enabled_rounding)", ".enable(enabled_normalising)"],
        [module, ".exponent(exponents_2)", ".exponent(exponents_1)"],
        [module, ".significand(significand)", ".significand(normalise_significand)"],
        [module, ".places(places)", ".places(normalise_places)"],
        [
            module,
            "assign sum = round_sum;",
            "reg [31:0] late; always @(posedge clk) late <= rst ? 0 : round_sum; assign sum = late;",
        ],
    ];
    check("--block alu", "", &edits, "equivalent");
    let too_early = [&edits[..2], &edits[3..]].concat();
    assert_eq!(check("--block alu", "", &too_early, "different")["changed"][0], module);
}

#[test]
#[ignore = "takes a minute or two"]
fn one_gate_deep_in_the_largest_chip_is_found() {
    let report = check(
        "--preset gen4",
        "",
        &[["sw_round_f64", "significand[3] & (", "significand[3] | ("]],
        "different",
    );
    assert_eq!(report["difference"]["module"], "sw_round_f64");
    assert_eq!(report["difference"]["signal"], "sum");
}
