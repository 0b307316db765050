//! Boundaries between modules, and memories.

use super::{check, expect, run};

const DESIGN: &str = "
module top(input clk, input rst, input we, input [3:0] at, input [7:0] d, output [7:0] y);
    wire [7:0] coded, stored;
    encoder u_encoder(.plain(d), .mode(1'b0), .coded(coded));
    ram u_ram(.clk(clk), .we(we), .at(at), .d(coded), .q(stored));
    assign y = stored + 8'd1;
endmodule
module encoder(input [7:0] plain, input mode, output [7:0] coded);
    assign coded = mode ? plain : plain ^ (plain >> 1);
endmodule
module ram #(parameter LAST = 15) (input clk, input we, input [3:0] at, input [7:0] d, output reg [7:0] q);
    reg [7:0] words [0:LAST];
    always @(posedge clk) begin if (we) words[at] <= d; q <= words[at]; end
endmodule";

#[test]
fn what_is_identical_is_skipped() {
    let report = check(DESIGN, &[("encoder", "coder"), ("words", "cells")], "equivalent");
    let methods = report["modules"].as_array().unwrap().iter().map(|each| &each["method"]);
    assert_eq!(Vec::from_iter(methods), ["identical"; 3]);
}

#[test]
fn a_difference_names_the_module_that_has_changed() {
    let report = check(DESIGN, &[("plain ^ (", "plain | (")], "different");
    assert_eq!(report["changed"][0], "encoder");
    assert_eq!(report["difference"]["signal"], "y");
    assert_eq!(report["difference"]["reaches_top"], true);
}

#[test]
fn a_change_that_the_parent_hides_or_makes_up_for_is_none() {
    check(DESIGN, &[("mode ? plain :", "mode ? ~plain :")], "equivalent");
    check(DESIGN, &[("plain ^ (", "~plain ^ ("), (".d(coded)", ".d(~coded)")], "equivalent");
    let inlined = (
        "encoder u_encoder(.plain(d), .mode(1'b0), .coded(coded));",
        "assign coded = d ^ (d >> 1);",
    );
    let gate = DESIGN.replace(inlined.0, inlined.1);
    expect(run(DESIGN, &gate, "--top top").1, "equivalent");
}

#[test]
fn a_memory_that_differs_is_a_difference() {
    check(DESIGN, &[("words[at] <= d", "words[at] <= {d[6:0], d[7]}")], "different");
    check(DESIGN, &[("q <= words[at]", "q <= we ? d : words[at]")], "different");
    check(DESIGN, &[("ram u_ram", "ram #(7) u_ram")], "different");
}

#[test]
fn a_module_without_a_body_is_a_black_box_only_if_both_sides_say_so() {
    let (start, end) =
        (DESIGN.find("    reg [7:0] words").unwrap(), DESIGN.rfind("endmodule").unwrap());
    let hollow = [&DESIGN[..start], &DESIGN[end..]].concat();
    let boxed = DESIGN.replace("module ram", "(* blackbox *) module ram");
    for gold in [&hollow, &boxed] {
        assert_eq!(check(gold, &[], "equivalent")["black_boxes"][0], "ram");
        check(gold, &[(".we(we)", ".we(!we)")], "different");
        let report = expect(run(DESIGN, gold, "").1, "inconclusive");
        assert!(report["reason"].as_str().unwrap().contains("no body"), "{report}");
    }
    expect(run(&boxed, &boxed.replace("<= d", "<= ~d"), "").1, "inconclusive");
    let missing = &DESIGN[..DESIGN.find("module ram").unwrap()];
    run(missing, missing, "").1.expect_error(&["gold.v", "ram"]);
}
