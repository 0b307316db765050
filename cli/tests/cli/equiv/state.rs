//! Registers, resets, clocks and unknown values.

use std::fs;

use super::{check, expect, run};

const COUNTER: &str = "
module top(input clk, input rst, input up, output full);
    reg [3:0] count;
    always @(posedge clk) if (rst) count <= 0; else if (up) count <= count + 1;
    assign full = count == 4'd9;
endmodule";

const HOLDER: &str = "
module top(input clk, input rst, input load, input [7:0] d, output [7:0] q);
    reg [7:0] kept;
    always @(posedge clk) if (load) kept <= d;
    assign q = kept;
endmodule";

const PIPELINE: &str = "
module top(input clk, input rst, input [7:0] a, input [7:0] b, output [7:0] y);
    reg [7:0] a1, b1, sum2, sum3;
    always @(posedge clk) begin a1 <= a; b1 <= b; sum2 <= a1 + b1; sum3 <= sum2; end
    assign y = sum3;
endmodule";

#[test]
fn state_may_be_renamed_or_encoded_otherwise() {
    let renamed = check(COUNTER, &[("count", "n")], "equivalent");
    assert_eq!(renamed["modules"][0]["method"], "identical");
    let down = [("<= 0", "<= 9"), ("count + 1", "count - 1"), ("4'd9", "4'd0")];
    let report = check(COUNTER, &down, "equivalent");
    assert_eq!(report["modules"][0]["method"], "sequential");
    assert!(
        report["assumptions"][0].as_str().unwrap().contains("`rst` is high in the first cycle")
    );
    check(HOLDER, &[("kept", "held")], "equivalent");
}

#[test]
fn a_deep_difference_comes_with_its_waves() {
    let (work, run) = run(COUNTER, &COUNTER.replace("== 4'd9", "== 4'd9 || count == 4'd15"), "");
    let difference = &expect(run, "different")["difference"];
    assert_eq!([&difference["module"], &difference["signal"]], ["top", "full"]);
    assert_eq!([&difference["gold"], &difference["gate"]], ["1'h0", "1'h1"]);
    assert!(difference["cycle"].as_u64().unwrap() >= 16 && difference["reaches_top"] == true);
    let waves = fs::read_to_string(work.path().join("w.vcd")).unwrap();
    assert!(waves.contains(" count $end") && waves.contains("b1111 "), "{waves}");
}

#[test]
fn one_value_in_two_to_the_64_is_found() {
    let gold = "module top(input [63:0] a, output [63:0] y); assign y = a + 64'd1; endmodule";
    let report = check(gold, &[("64'd1", "(a != 64'hdeadbeef0badf00d)")], "different");
    assert_eq!(report["difference"]["inputs"]["a"], "64'hdeadbeef0badf00d");
}

#[test]
fn a_lost_or_changed_reset_is_a_difference() {
    check(COUNTER, &[("if (rst) count <= 0; else", "")], "different");
    check(COUNTER, &[("if (rst) count <= 0; else", ""), ("count", "n")], "different");
    check(COUNTER, &[("<= 0", "<= 1")], "different");
    check(COUNTER, &[("posedge clk", "posedge clk or posedge rst")], "different");
}

#[test]
fn the_inverted_input_of_a_register_without_reset_is_a_difference() {
    check(HOLDER, &[("<= d", "<= ~d")], "different");
    check(HOLDER, &[("<= d", "<= ~d"), ("kept", "held")], "different");
    let toggler = HOLDER.replace("<= d", "<= kept ^ d");
    check(&toggler, &[("^ d", "^ ~d")], "different");
}

#[test]
fn unmatched_state_alone_is_no_difference() {
    check(HOLDER, &[("<= d", "<= ~d"), ("= kept", "= ~kept")], "equivalent");
    let spare = "reg [7:0] spare; always @(posedge clk) spare <= spare + d; assign";
    check(HOLDER, &[("assign", spare)], "equivalent");
}

#[test]
fn a_retimed_pipeline_is_equivalent_once_it_is_flushed() {
    let retimed = [("a1 <= a; b1 <= b; sum2 <= a1 + b1", "a1 <= ~(a + b); sum2 <= ~a1")];
    check(PIPELINE, &retimed, "equivalent");
    check(PIPELINE, &[("sum2 <= a1 + b1", "sum2 <= a + b")], "different");
}

#[test]
fn another_clock_is_a_difference() {
    check(COUNTER, &[("posedge clk", "negedge clk")], "different");
    check(COUNTER, &[("posedge clk", "posedge up")], "different");
    check(
        COUNTER,
        &[("always @(posedge clk)", "wire g = clk & up; always @(posedge g)")],
        "different",
    );
}

#[test]
fn a_reset_may_be_active_low() {
    let gold = COUNTER.replace("input rst", "input rst_n").replace("(rst)", "(!rst_n)");
    let gate = gold.replace("<= 0", "<= 1").replace("4'd9", "4'd10");
    let report = expect(run(&gold, &gate, "--reset rst_n").1, "equivalent");
    assert!(report["assumptions"][0].as_str().unwrap().contains("`rst_n` is low"));
}

#[test]
fn an_x_is_free_in_gold_and_wrong_in_gate() {
    let defined = "module top(input s, input a, output y); assign y = s ? a : 1'b0; endmodule";
    let open = defined.replace("1'b0", "1'bx");
    expect(run(&open, defined, "").1, "equivalent");
    assert_eq!(expect(run(defined, &open, "").1, "different")["difference"]["gate"], "1'hx");
    let floating =
        "module top(input s, input a, output y); wire w; assign y = s ? a : w; endmodule";
    expect(run(floating, defined, "").1, "equivalent");
    let report = expect(run(defined, floating, "").1, "different");
    assert_eq!(report["disagreements"][0]["cause"], "`w` has no driver");
}

#[test]
fn initial_values_count() {
    let gold = "module top(input clk, output reg q = 0); always @(posedge clk) q <= !q; endmodule";
    check(gold, &[("q = 0", "q = 1")], "different");

    let gold = COUNTER.replace("] count;", "] count = 0;");
    check(&gold, &[("count = 0;", "count = 1;")], "different");
    expect(run(&gold, COUNTER, "").1, "different");
    expect(run(&gold, COUNTER, "--after-reset").1, "equivalent");
}

#[test]
fn a_part_is_not_taken_to_have_been_reset() {
    let gold = format!(
        "module outer(input clk, other, rst, up, output full); top u(.clk(clk), .rst(rst), .up(up), .full(full)); endmodule {}",
        COUNTER.replace("] count;", "] count = 0;")
    );
    let gate = |gold: &str| gold.replace("count = 0;", "count = 1;");
    expect(run(&gold, &gate(&gold), "--after-reset").1, "equivalent");
    for (old, new) in [(".rst(rst)", ".rst(1'b0)"), (".clk(clk)", ".clk(clk & other)")] {
        let gold = gold.replace(old, new);
        expect(run(&gold, &gate(&gold), "--after-reset").1, "different");
    }
}
