//! The forms in which others' designs come.

use std::fs;

use tempfile::TempDir;

use super::{expect, run};
use crate::{checkout, flitforge};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let work = TempDir::new().unwrap();
    fs::create_dir(work.path().join("my includes")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(work.path().join(name), text).unwrap());
    work
}

fn library() -> String {
    format!("--liberty {:?}", checkout().join("cli/tests/cli/equiv/pairs/cells.lib"))
}

#[test]
fn system_verilog_comes_in_a_list_with_macros_and_parameters() {
    let work = folder(&[
        ("my includes/ops.svh", "`define JOIN(x, y = b) \\\n (x `OP y)\n`define NAMED(n) n``_q\n"),
        ("kinds.sv", "package kinds; typedef struct packed { logic [1:0] high, low; } pair_t; endpackage"),
        (
            "core.sv",
            "`include \"ops.svh\"
            module core #(parameter int SHIFT = 0) (input logic clk, input kinds::pair_t a, input [3:0] b, output logic [3:0] y);
                logic [3:0] `NAMED(sum);
                always_ff @(posedge clk) sum_q <= `JOIN({a.high, a.low}) << SHIFT;
                assign y = sum_q;
            endmodule",
        ),
        ("core.f", "/* packages first */ kinds.sv\ncore.sv\n"),
        ("net.v", "module net(input clk, input [3:0] a, b, output reg [3:0] y); always @(posedge clk) y <= 2 * (a ^ b); endmodule"),
    ]);
    let equiv = |options| {
        flitforge(
            &work,
            &format!(
                "equiv core.f net.v --top core --gate-top net -I 'my includes' --json --waves w.vcd {options}"
            ),
        )
    };
    expect(equiv("-D OP=^ --parameter SHIFT=1"), "equivalent");
    expect(equiv("-D OP=^"), "different");
    expect(equiv("-D OP=+ --parameter SHIFT=1"), "different");
    equiv("").expect_error(&["core.sv:4", "`OP is not defined"]);
    equiv("-D OP=^ --parameter SHFT=1").expect_error(&["neither top has that parameter"]);
}

#[test]
fn a_hierarchical_name_is_followed() {
    let gold = "module top(input a, output y); part u(a); assign y = u.inner; endmodule
        module part(input a); wire inner = a; endmodule";
    expect(run(gold, gold, "").1, "equivalent");
    expect(run(gold, &gold.replace("= a;", "= !a;"), "").1, "different");
}

const REGISTER: &str =
    "module top(input clk, input d, output reg q); always @(posedge clk) q <= d; endmodule";

#[test]
fn a_scan_netlist_is_equivalent_while_its_enable_is_held() {
    let scan = "module top(input clk, d, scan, si, inout VDD, VSS, output q, so);
        SDFF f(.CK(clk), .D(d), .SE(scan), .SI(si), .Q(q)); NAND2 g(.A(q), .B(q), .Y(so), .VDD(VDD), .VSS(VSS));
    endmodule";
    let with = |options| run(REGISTER, scan, &format!("{} {options}", library())).1;
    expect(with("--hold scan=0"), "equivalent");
    expect(with("--hold scan=1"), "different");
    expect(with("--hold si=0"), "different");
    with("").expect_error(&["`scan` is missing in gold"]);
    with("--hold scan=2").expect_error(&["wide enough"]);
}

#[test]
fn cells_may_invert_lose_their_power_or_be_refused() {
    let netlist = |cells| {
        format!(
            "module top(input clk, d, output q); wire n; DFFN f(.CK(clk), .D(d), .QN(n)); {cells} endmodule"
        )
    };
    for (cells, verdict) in [
        ("INV g(.A(n), .Y(q));", "equivalent"),
        ("BUF g(.A(n), .Y(q));", "different"),
        ("NAND2 g(.A(n), .B(n), .Y(q), .VDD(1'b0), .VSS(1'b0));", "different"),
        ("TBUF g(.A(!n), .E(d), .Y(q));", "inconclusive"),
        ("INV g(q, n);", "inconclusive"),
    ] {
        expect(run(REGISTER, &netlist(cells), &library()).1, verdict);
    }
    run(REGISTER, &netlist("INV g(.A(n), .Y(q)); TAP t(.A(n));"), &library())
        .1
        .expect_error(&["`TAP` is missing"]);
}

#[test]
fn a_macro_is_compared_at_its_pins() {
    let user = "module top(input clk, input [1:0] d, output [1:0] q); SRAM m(.CK(clk), .D(d), .Q(q)); endmodule";
    let model = format!(
        "{user} module SRAM(input CK, input [1:0] D, output reg [1:0] Q); always @(posedge CK) Q <= D; endmodule"
    );
    expect(run(user, &user.replace("SRAM m", "SRAM \\u/m "), &library()).1, "equivalent");
    expect(run(user, &user.replace(".D(d)", ".D(~d)"), &library()).1, "different");
    expect(run(user, &user.replace("(clk)", "(~clk)"), &library()).1, "different");
    expect(run(&model, user, &library()).1, "inconclusive");
    expect(run(&model, user, &format!("{} --black-box SRAM", library())).1, "equivalent");
}

#[test]
fn an_output_that_is_never_known_must_be_left_out_by_name() {
    let gold =
        "module top(input a, output y, output [1:0] z); assign y = a, z = {a, 1'bx}; endmodule";
    let gate = gold.replace("1'bx", "1'b0");
    assert!(
        expect(run(gold, &gate, "").1, "inconclusive")["reason"]
            .to_string()
            .contains("bit 0 of the output `z`")
    );
    expect(run(gold, &gate, "--ignore z").1, "equivalent");
    assert!(
        expect(run(gold, gold, "").1, "equivalent")["assumptions"]
            .to_string()
            .contains("both sides tie to X")
    );
}

#[test]
fn a_black_box_with_other_parameters_is_another() {
    let gold = "module top(input a, output y); delay #(.STEPS(1)) u(.a(a), .y(y)); endmodule
        module delay #(parameter STEPS = 2, MODE = 0) (input a, output y); endmodule";
    expect(run(gold, &gold.replace(".STEPS(1)", "1, 0"), "").1, "equivalent");
    for (old, new) in [("(1)", "(2)"), ("MODE = 0", "MODE = 1")] {
        expect(run(gold, &gold.replace(old, new), "").1, "inconclusive");
    }
}

#[test]
fn a_comment_and_a_macro_end_with_any_kind_of_line() {
    let gold = "module top(input a, b, output y); assign y = b; endmodule";
    let gate = "`define B \\\n b\nmodule top(input a, b, output reg y); always @* begin y = a; // first\n y = `B;";
    for end in ["\n", "\r\n", "\r"] {
        let gate = format!("{}\n end endmodule", gate.replace('\n', end));
        expect(run(gold, &gate, "").1, "equivalent");
    }
}
