//! flitforge turns Yosys's word-wide cells into gates itself. Here it is held against Yosys's own gates.

use std::fs;

use flitforge_eda::{Deadline, Tool, Toolbox};
use tempfile::TempDir;

use super::expect;
use crate::flitforge;

const BINARY: &str = "& | ^ ~^ + - * / % << >> <<< >>> < <= > >= == != === !== && ||";
const UNARY: &str = "~ - + ! & | ^ ~^";

/// Every operator, on operands that are signed or not, and wider or narrower than the result.
fn every_cell() -> String {
    let operands = [
        ("a", "b"),
        ("b", "a"),
        ("$signed(a)", "$signed(b)"),
        ("$signed(b)", "$signed(a)"),
        ("$signed(a)", "b"),
    ];
    let mut expressions = Vec::new();
    for (a, b) in operands {
        expressions.extend(BINARY.split(' ').map(|operator| format!("{a} {operator} {b}")));
        expressions.extend(UNARY.split(' ').map(|operator| format!("{operator}{a}")));
    }
    expressions.extend(
        ["a[b]", "a[b +: 3]", "a[$signed(b) +: 3]", "a[b -: 2]", "picked", "spliced", "read"]
            .map(String::from),
    );
    let outputs = expressions.iter().enumerate().flat_map(|(number, expression)| {
        [2, 7].map(|width| {
            (
                format!("output [{}:0] y{number}_{width}", width - 1),
                format!("assign y{number}_{width} = {expression};\n"),
            )
        })
    });
    let (ports, body): (Vec<_>, String) = outputs.unzip();
    format!(
        "module top(input clk, input [4:0] a, input [2:0] b, {});
            reg [4:0] picked, spliced;
            reg [4:0] words [2:6];
            integer i;
            initial for (i = 2; i <= 6; i = i + 1) words[i] = 3 * i;
            always @(posedge clk) begin words[b] <= a; if (a[0]) words[a[4:2]][1:0] <= b[1:0]; end
            wire [4:0] read = words[a[2:0]];
            always @* case (b) 0: picked = a; 1, 2: picked = ~a; 5: picked = 3; default: picked = b; endcase
            always @* begin spliced = a; spliced[$signed(b) +: 2] = b[1:0]; end
            {body}
        endmodule",
        ports.join(", ")
    )
}

#[test]
fn every_cell_means_what_yosys_maps_it_to() {
    let work = TempDir::new().unwrap();
    fs::write(work.path().join("words.v"), every_cell()).unwrap();
    let script =
        "read_verilog words.v; proc; memory -nordff; techmap; opt_clean; write_verilog gates.v";
    let yosys = Toolbox::from_env().unwrap().find(Tool::Yosys).unwrap();
    yosys.job().in_folder(&work).args(["-q", "-p", script]).run(Deadline::NEVER).unwrap();
    expect(flitforge(&work, "equiv words.v gates.v --json --effort 120"), "equivalent");
}
