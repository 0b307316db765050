//! What cannot be compared is said to be so.

use std::fs;

use super::{check, expect, run};
use crate::flitforge;

const WIRE: &str = "module top(input a, output y); assign y = a; endmodule";

#[test]
fn bad_input_is_named() {
    let cases = [
        (
            WIRE.replace("input a", "input [1:0] a"),
            "",
            "`a` is input [1] in gold, and input [2] in gate",
        ),
        (WIRE.replace("output y", "output y, output z"), "", "`z` is missing in gold"),
        (WIRE.replace("assign", "asign"), "", "gate.v"),
        (format!("{WIRE} {}", WIRE.replace("top", "other")), "", "--top"),
        (WIRE.replace("assign y = a", "tri1 t; assign y = t"), "", "a `tri1` net at gate.v:1"),
        (WIRE.replace("= a", "= a * 1.5"), "", "a real number at gate.v:1"),
        (String::new(), "", "no top module"),
        (WIRE.into(), "--top nothing", "nothing"),
        (WIRE.into(), "--reset clear", "no one-bit input `clear`"),
        (WIRE.into(), "--hold a=0 --hold a=1", "held twice"),
        (WIRE.into(), "--liberty none.lib", "none.lib"),
    ];
    for (gate, options, message) in cases {
        run(WIRE, &gate, options).1.expect_error(&[message]);
    }
    let silent = "module top(input a); wire b = a; endmodule";
    run(silent, silent, "").1.expect_error(&["no output"]);
}

#[test]
fn names_are_neither_patterns_nor_commands() {
    let (work, _) = run(WIRE, WIRE, "");
    let inverter = "module top(input a, output y); INV g(.A(a), .Y(y)); endmodule";
    let library = r#"library(l) { cell(INV) {
        pin(A) { direction: input; } pin(Y) { direction: output; function: "!A"; } } }"#;
    // As a pattern, this name stands for `gate.v`, which is equivalent.
    fs::write(work.path().join("gat[e].v"), inverter).unwrap();
    fs::write(work.path().join("a\"; stat #.lib"), library).unwrap();
    let options = r#"--liberty 'a"; stat #.lib' --json --waves w.vcd"#;
    expect(flitforge(&work, &format!("equiv gold.v gat[e].v {options}")), "different");

    run(WIRE, WIRE, "--top 'top; stat'").1.expect_error(&["not a Verilog module name"]);
    let escaped = WIRE.replace("top", "\\top;stat# ");
    expect(run(&escaped, &escaped.replace("= a", "= !a"), "").1, "different");
}

#[test]
fn what_is_not_understood_is_refused_by_name() {
    for (body, reason) in [
        ("wire w = a & !w; assign y = w;", "loop"),
        ("assign y = a & b; assign y = a | b;", "more than one driver"),
        ("assign y = a ? b : 1'bz;", "a tri-state driver at gold.v:1"),
    ] {
        let design = format!("module top(input a, input b, output y); {body} endmodule");
        let report = check(&design, &[], "inconclusive");
        assert!(report["reason"].as_str().unwrap().contains(reason), "{report}");
    }
}

#[test]
fn a_time_limit_is_inconclusive() {
    let product =
        "module top(input [23:0] a, b, c, output [47:0] y); assign y = a * b + a * c; endmodule";
    let factored = product.replace("a * b + a * c", "a * (b + c)");
    expect(run(product, &factored, "--time-limit 2").1, "inconclusive");
    expect(run(WIRE, WIRE, "--time-limit 0").1, "inconclusive");
}
