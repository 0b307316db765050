//! Verilog with one meaning, which one of Yosys's readers takes for another.

use std::fs;

use tempfile::TempDir;

use super::{expect, run, run_as};
use crate::flitforge;

fn design(body: &str) -> String {
    format!("module top(input clk, input [3:0] a, output [7:0] y);\n{body}\nendmodule\n")
}

/// Each with its value by the language, and the one that a reader gives it.
const MISREAD: [(&str, &str, &str); 9] = [
    (
        "part #(1'b1 << 5) u(a, y); endmodule
        module part #(parameter [7:0] P = 0)(input [3:0] a, output [7:0] y); assign y = a | P;",
        "a | 32",
        "a",
    ),
    (
        "part u(a + 4'd9, y); endmodule module part(input [7:0] a, output [7:0] y); assign y = a;",
        "a + 9",
        "{a + 4'd9}",
    ),
    ("localparam [7:0] F = 200; localparam integer K = F * 0.5; assign y = a + K;", "a + 100", "a - 28"),
    ("parameter signed P = 4'b1001; assign y = P;", "-7", "9"),
    (
        "function [7:0] f(input [3:0] x); casez (x) 4'b1???: f = 1; default: f = 3; endcase endfunction
        localparam P = f(9); assign y = f(a) + P;",
        "a[3] ? 2 : 4",
        "a[3] ? 4 : 6",
    ),
    (
        "reg [7:0] m [0:3]; integer i; assign y = m[a[1:0]];
        initial begin for (i = 0; i < 4; i = i + 1) m[i] = 0; $readmemh(\"words.hex\", m); end",
        "a[1:0] + 1",
        "0",
    ),
    (
        "parameter F = \"words.hex\"; reg [7:0] m [0:3]; initial $readmemh(F, m); assign y = m[a[1:0]];",
        "a[1:0] + 1",
        "0",
    ),
    ("specify specparam S = 3; endspecify assign y = a[0] ? S : 0;", "a[0] * 3", "a[0] * 7"),
    (
        "reg [7:0] m [4:7]; initial begin m[4] = 1; m[5] = 1; m[6] = 1; m[7] = 2; end assign y = m[a[2:0]];",
        "a[2] ? 1 + &a[1:0] : 0",
        "1",
    ),
];

#[test]
fn constants_ports_and_first_values_are_as_the_language_has_them() {
    for (code, right, wrong) in MISREAD {
        for ending in ["v", "sv"] {
            for (value, verdict) in [(right, "equivalent"), (wrong, "different")] {
                println!("{code}, as .{ending}");
                expect(run_as(ending, design, code, &format!("assign y = {value};")), verdict);
            }
        }
    }
}

#[test]
fn a_write_goes_to_the_bits_and_the_word_that_it_names() {
    let ram = |range, write| {
        format!(
            "reg {range} m [0:3]; wire signed [1:0] s = a; assign y = m[a[1:0]];
            always @(posedge clk) if (a[3]) m[a[1:0]] <= 0; else {write} <= a[2];"
        )
    };
    let cases = [
        (ram("[0:1]", "m[a[1:0]][0]"), ram("[1:0]", "m[a[1:0]][1]"), ram("[1:0]", "m[a[1:0]][0]")),
        (
            ram("[1:0]", "m[s + s - s]"),
            ram("[1:0]", "if (!a[1]) m[a[0]]"),
            ram("[1:0]", "m[a[1:0]]"),
        ),
        (ram("[1:0]", "m[s]"), ram("[1:0]", "if (!a[1]) m[a[0]]"), ram("[1:0]", "m[a[1:0]]")),
    ];
    for (code, right, wrong) in cases {
        for ending in ["v", "sv"] {
            expect(run_as(ending, design, &code, &right), "equivalent");
            expect(run_as(ending, design, &code, &wrong), "different");
        }
    }
}

#[test]
fn an_x_stays_one_in_a_wide_word_a_condition_and_an_index() {
    let codes = [
        "wire [39:0] word = 'bx; assign y = {word[39], a};",
        "reg r; always @* if (a > 2'bx) r = 1; else r = 0; assign y = {r, a};",
        "wire [1:0] z = 0; assign y = {z[a[4] +: 1], a};",
    ];
    for (code, ending) in codes.into_iter().flat_map(|code| [(code, "v"), (code, "sv")]) {
        let work = TempDir::new().unwrap();
        fs::write(work.path().join("gold.v"), design("assign y = a;")).unwrap();
        fs::write(work.path().join(format!("gate.{ending}")), design(code)).unwrap();
        expect(
            flitforge(&work, &format!("equiv gold.v gate.{ending} --json --waves w.vcd")),
            "different",
        );
    }
}

#[test]
fn a_register_that_only_its_reset_assigns_has_that_value() {
    let blocks = [
        "always @(posedge clk or posedge a[0]) if (a[0]) r <= 5;",
        "always @(posedge clk or posedge a[0]) if (a[0]) r <= 5; else if (0) r <= a;",
        "reg t; always @(posedge clk or posedge a[0]) begin
            if (a[0]) begin : clear for (int i = 0; i < 8; i++) r[i] <= i == 0 || i == 2; t <= 0; end
            else t <= a[1];
        end",
    ];
    for block in blocks {
        let gold = format!(
            "reg [7:0] r; wire set = a[0]; {} assign y = {{r[3:0], a}};",
            block.replace("a[0]", "set")
        );
        for (value, verdict) in [(5, "equivalent"), (4, "different")] {
            expect(run_as("sv", design, &gold, &format!("assign y = {{4'd{value}, a}};")), verdict);
        }
    }
}

#[test]
fn an_edit_beside_a_generated_parameter_is_read_twice() {
    // `read_verilog` takes the shift at the width of one bit, and so adds nothing.
    let edits = [
        ("sw_port_registers.v", ".REGISTER(7'd", ".REGISTER(1'b1 << 6 | 6'd"),
        ("sw_port_registers.v", "endmodule", "wire signed spare = 0; endmodule"),
        ("sw_counter.v", "endmodule", "wire signed spare = 0; endmodule"),
    ];
    for ((file, old, new), verdict) in
        edits.into_iter().zip(["different", "equivalent", "equivalent"])
    {
        let work = TempDir::new().unwrap();
        for folder in ["gold", "gate"] {
            flitforge(&work, &format!("generate {} --out {folder}", crate::SMALL)).expect(0);
        }
        let path = work.path().join("gate").join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap().replacen(old, new, 1)).unwrap();
        let run = flitforge(&work, "equiv gold gate --effort 10 --json --waves w.vcd");
        let assumptions = expect(run, verdict)["assumptions"].to_string();
        assert!(!assumptions.contains("could not confirm"), "{file}: {assumptions}");
    }
}

#[test]
fn a_misread_edit_to_a_generated_folder_is_found() {
    let work = TempDir::new().unwrap();
    let set_mask = |value: &str| {
        flitforge(&work, "generate --block arbiter --ports 4 --out edited").expect(0);
        let path = work.path().join("edited/sw_arbiter.v");
        let text = fs::read_to_string(&path).unwrap();
        let (ports, rest) = text.split_once(");").unwrap();
        let names =
            Vec::from_iter(ports.lines().filter(|it| it.contains("put wire")).map(|line| {
                line.split("//")
                    .next()
                    .unwrap()
                    .trim_end()
                    .trim_end_matches(',')
                    .rsplit(' ')
                    .next()
                    .unwrap()
            }));
        let pins = names.join(", ").replace("rst", "rst | stuck");
        let inner = ports.replace("module sw_arbiter", "module inner");
        let wrapper = format!(
            "{ports}); wire stuck; mask #({value}) mask(stuck); inner inner({pins}); endmodule
            module mask #(parameter [7:0] P = 0)(output y); assign y = P[5]; endmodule"
        );
        fs::write(path, format!("{wrapper}\n{inner});{rest}")).unwrap();
    };
    flitforge(&work, "generate --block arbiter --ports 4 --out generated").expect(0);
    for (value, verdict) in [("1'b1 << 4", "equivalent"), ("1'b1 << 5", "different")] {
        set_mask(value);
        expect(flitforge(&work, "equiv generated edited --json --waves w.vcd"), verdict);
        fs::remove_dir_all(work.path().join("edited")).unwrap();
    }
}

#[test]
fn a_design_that_only_one_reader_takes_is_reported_as_such() {
    // `read_slang` takes no wire that was never declared.
    let code = design("parameter P = 1; wire unused = undeclared; assign y = a + P;");
    let report = expect(run(&code, &code, "").1, "equivalent");
    assert!(report["assumptions"].to_string().contains("could not confirm"), "{report}");
    let code = code.replace("undeclared", "0");
    let report = expect(run(&code, &code, "").1, "equivalent");
    assert!(!report["assumptions"].to_string().contains("could not confirm"), "{report}");
}

#[test]
fn what_only_the_wrong_reader_can_read_is_not_equivalent() {
    // `read_slang` takes `bit` for a keyword.
    let (code, _, wrong) = MISREAD[5];
    let run =
        run_as("v", design, &format!("wire bit = a[0]; {code}"), &format!("assign y = {wrong};"));
    let report = expect(run, "inconclusive");
    assert!(report["reason"].to_string().contains("filled array at gold.v:3"), "{report}");
}

#[test]
fn a_side_effect_is_refused_only_where_it_may_be_left_out() {
    let with =
        |code| format!("logic [7:0] r; logic b; always @(a) begin r = 0; {code} end assign y = r;");
    for code in ["b = a[0] ? r++ == 0 : 0;", "b = a[0] && (r++ == 0);"] {
        run_as("sv", design, &with(code), "assign y = 1;")
            .expect_error(&["gold.sv:2", "side effect"]);
    }
    expect(
        run_as("sv", design, &with("if (a[0] && a[1]) r++;"), "assign y = &a[1:0];"),
        "equivalent",
    );
}

#[test]
fn what_neither_reader_gets_right_is_refused() {
    let negative =
        "reg m [-2:1]; always @(posedge clk) m[$signed(a[1:0])] <= a[2]; assign y = m[0];";
    let report = expect(run_as("v", design, negative, negative), "inconclusive");
    assert!(report["reason"].to_string().contains("negative indices"), "{report}");
    let grid =
        "reg [7:0] m [0:1][0:1]; initial $readmemh(\"words.hex\", m); assign y = m[a[1]][a[0]];";
    run_as("sv", design, grid, "assign y = 0;").expect_error(&["gold.sv:2", "several dimensions"]);
    let endless = design("top again(clk, a, y);");
    run(&endless, &endless, "--top top").1.expect_error(&["gold.v:2", "part of itself"]);

    let array = "module top(input a [0:1], output y); assign y = a[0]; endmodule";
    let split = "module top(input \\a[0] , \\a[1] , output y); assign y = \\a[1] ; endmodule";
    run(array, split, "").1.expect_error(&["the array `a`", "either end"]);
}

#[test]
fn a_black_boxs_parameter_has_a_width_and_a_sign() {
    let with = |kind, value| {
        design(&format!(
            "part #(.P({value})) u(a, y); endmodule
            (* blackbox *) module part #(parameter {kind} P = 0)(input [3:0] a, output [7:0] y);"
        ))
    };
    let cases = [
        ("", "4'hf", "4'b1111", "equivalent"),
        ("[7:0]", "4'hf", "15", "equivalent"),
        ("", "4'hf", "8'hf", "inconclusive"),
        ("[7:0]", "4'hf", "4'shf", "inconclusive"),
    ];
    for (kind, gold, gate, verdict) in cases {
        expect(run(&with(kind, gold), &with(kind, gate), "").1, verdict);
    }
}
