//! `flitforge prove`: the proofs pass, and a proof that shows nothing does not.

use std::fs;

use tempfile::TempDir;

use crate::{Run, flitforge};

const HARNESS: &str = "
module harness(input wire clk, input wire [2:0] req, input wire ready);
    reg started = 0;
    reg [5:0] age = 0;
    always @(posedge clk) {started, age} <= {1'b1, age + 6'd1};
    wire valid;
    sw_arbiter dut (.clk, .rst(!started), .req, .ready, .valid);
    always @* if (started) begin
        busy: assert (valid == |req);
        asked: cover (valid);
        // more
    end
endmodule";

const PROOF: &str = r#"
format = 1
subject = "arbiter"
harness = ["own.sv"]
method = { induction = 2 }
size = [{ set = ["ports=3"] }]

[[property]]
name = "busy"
says = "it is valid while asked"
cover = "asked"
mutant = { module = "sw_arbiter", old = "valid = |asking_rows", new = "valid = &req" }
"#;

/// Runs that proof, with `old` replaced in both of its files.
fn prove_with(old: &str, new: &str) -> Run {
    assert!(HARNESS.contains(old) || PROOF.contains(old), "no `{old}`");
    let work = TempDir::new().unwrap();
    fs::write(work.path().join("own.sv"), HARNESS.replace(old, new)).unwrap();
    fs::write(work.path().join("own.toml"), PROOF.replace(old, new)).unwrap();
    Run::of(crate::command(work.path(), "prove --proofs . --json").env("TMPDIR", work.path()))
}

#[test]
fn a_sound_proof_passes_by_either_method() {
    for method in ["{ induction = 2 }", "\"pdr\""] {
        let report = prove_with("{ induction = 2 }", method).expect(0).json();
        assert_eq!(report["proofs"][0]["size"], "ports=3");
        assert_eq!(report["proofs"][0]["properties"][0]["mutant_failed_in_cycle"], 1);
    }
}

#[test]
fn a_mutant_may_name_a_signal_of_the_rust() {
    let text = r#"module = "sw_arbiter", old = "valid = |asking_rows", new = "valid = &req""#;
    let named = |becomes| format!(r#"block = "arbiter", signal = "valid", becomes = "{becomes}""#);
    prove_with(text, &named("req.all()")).expect(0);
    prove_with(text, &named("req[0] | req[1] | req[2]")).expect(1);
    prove_with(text, &named("asks")).expect_error(&["`asks`"]);
    prove_with(text, r#"block = "arbiter""#).expect_error(&["`becomes`"]);
}

#[test]
fn a_proof_that_is_false_or_shows_nothing_fails() {
    for (old, new, reason) in [
        ("== |req", "== req[0]", "busy fails in cycle 1"),
        ("// more", "assert (age != 50);", "fails in cycle 50"),
        ("// more", "assume (ready); assume (!ready);", "there cannot be a trace to the cover"),
        ("// more", "assume (&req);", "on which the mutant breaks `busy`"),
        ("busy: assert (valid == |req);", "", "no assertion `busy` is left"),
        ("busy: assert", "if (0) busy: assert", "no assertion `busy` is left"),
        ("valid == |req", "1", "`busy`"),
        ("asked: cover (valid);", "", "the cover `asked`"),
    ] {
        let report = prove_with(old, new).expect(1).json();
        assert!(
            report["proofs"][0]["reason"].as_str().unwrap().contains(reason),
            "{new}: {report}"
        );
    }
}

#[test]
fn a_wire_without_a_driver_is_one_free_value_for_all_its_readers() {
    let with = |claim: &str| {
        let wires = "wire a, b, picked = ready ? a : b, gated = ready ? a : 1'b0;";
        prove_with("wire valid;", &format!("wire valid; {wires} always @* assert ({claim});"))
    };
    with("!ready || picked == a && gated == a").expect(0);
    with("picked == a").expect(1);
    with("picked == b").expect(1);
}

#[test]
fn what_is_not_inductive_is_called_bounded() {
    let slow = "reg [39:0] ticks = 0; always @(posedge clk) ticks <= ticks + 1; always @* assert (!ticks[39]);";
    let report = prove_with("wire valid;", &format!("wire valid; {slow}")).expect(3).json();
    assert_eq!(report["proofs"][0]["result"], "bounded");
}

#[test]
fn bad_input_is_named() {
    flitforge(".", "prove --test nothing").expect_error(&["nothing", "arbiter"]);
    flitforge(".", "prove --test arbiter --time-limit 0").expect(3);
    prove_with("says", "sais").expect_error(&["own.toml", "sais"]);
    prove_with("valid = |asking_rows", "nowhere").expect_error(&["nowhere", "0 times"]);
    prove_with("wire valid;", "(* probe = \"dut.lost\" *) wire w, valid;")
        .expect_error(&["dut.lost"]);
}

#[test]
fn the_quick_proofs_hold() {
    flitforge(".", "prove --quick").expect(0);
}
