//! Verilog that a simulator and a synthesis tool read in different ways, and Verilog that only seems to be.

use serde_json::Value;

use super::{expect, run, run_as};

/// The design has its body from line 2 on.
fn design(body: &str) -> String {
    format!(
        "module top(input clk, input [1:0] s, input a, input b, output reg y);\n{body}\nendmodule\n"
    )
}

#[track_caller]
fn compare(gold: &str, gate: &str, options: &str, verdict: &str) -> Value {
    println!("{gold}\n{gate}");
    expect(run(&design(gold), &design(gate), options).1, verdict)
}

/// Each is the same as its plain twin for synthesis, and its second line is to blame.
const AMBIGUOUS: [(&str, &str); 11] = [
    ("always @* begin y = a;\n`ifndef SYNTHESIS y = b; `endif\nend", "always @* y = a;"),
    ("always @* begin y = a;\n`ifdef VERILATOR y = b; `endif\nend", "always @* y = a;"),
    (
        "always @* begin y = a; /* pragma translate_off */\nif (b) /* pragma translate_on */ y = 0; end",
        "always @* y = 0;",
    ),
    (
        "always @* begin y = 0;\n(* full_case *) case (s) 0: y = a; 1: y = b; endcase end",
        "always @* y = s[0] ? b : a;",
    ),
    ("always @(a or s[0])\ny = a & s[1];", "always @* y = a & s[1];"),
    ("reg t; always @* begin\ny = t;\nt = a; end", "always @* y = a;"),
    ("function f(input x);\nf = x & b;\nendfunction always @* y = f(a);", "always @* y = a & b;"),
    (
        "reg t;\nalways @(posedge clk) t = a;\nalways @(posedge clk) y <= t;",
        "reg t; always @(posedge clk) begin t <= a; y <= t; end",
    ),
    (
        "reg r; always @(posedge clk) if (b) r <= a; always @*\ny = r === 1'bx ? b : a;",
        "always @* y = a;",
    ),
    ("wire u =\n1'bx; always @* if (u) y = a; else y = b;", "always @* y = a;"),
    (
        "reg q;\nalways @(posedge clk or posedge b) if (b) q <= a; else q <= s[0];\nalways @* y = q;",
        "",
    ),
];

#[test]
fn where_the_readings_differ_the_line_is_named_and_a_flag_takes_one() {
    for (index, (ambiguous, plain)) in AMBIGUOUS.into_iter().enumerate() {
        let plain = if plain.is_empty() { ambiguous } else { plain };
        let report = compare(ambiguous, plain, "", "inconclusive");
        // An `x` in a declaration is named by the line on which that starts.
        let line = if index == 9 { "gold.v:2" } else { "gold.v:3" };
        assert_eq!(report["disagreements"][0]["place"], line, "{report}");
        compare(ambiguous, plain, "--reading synthesis", "equivalent");
        assert_ne!(run(&design(plain), &design(ambiguous), "").1.status, 0, "{ambiguous}");
    }
}

#[test]
fn an_x_in_gold_allows_nothing_where_a_simulator_has_a_value_for_it() {
    let hidden = [
        "always @* begin y = a; (* full_case *) case (u) 0: y = 0; 1: y = 1; endcase end",
        "always @* case (u) 0: y = a; 1: y = b; endcase",
        "reg t; always @* begin y = t ? a : u; t = b; end",
        "reg m [0:1]; always @(posedge clk) m[u] <= a; always @* y = m[0];",
        "reg m [0:1]; always @(posedge clk) m[a] <= 0; always @(posedge clk) m[a] <= s[0] ? 0 : u; always @* y = m[b];",
    ];
    for code in hidden {
        let gold = format!("wire u = s[0] ? b : 1'bx; {code}");
        compare(&gold, &gold, "", "inconclusive");
        compare(&gold, &gold, "--reading synthesis", "equivalent");
    }
}

#[test]
fn an_x_that_goes_through_an_operator_is_stored_as_x() {
    for value in ["1'b0 << {1'bx, a}", "{a, 1'bx} + s", "words[{a, 1'bx}]"] {
        let [gold, gate] = ["1'b0", value].map(|value| {
            format!(
                "reg words [0:3]; reg q = 0; always @* y = q;
                always @(posedge clk) begin words[s] <= 0; q <= b ? {value} : 1'b0; end"
            )
        });
        compare(&gold, &gate, "", "different");
    }
}

#[test]
fn the_simulators_reading_can_be_taken_too() {
    let (ambiguous, plain) = AMBIGUOUS[0];
    compare(ambiguous, "always @* y = b;", "--reading simulation", "equivalent");
    compare(ambiguous, plain, "--reading simulation", "different");
    let (stale, plain) = AMBIGUOUS[4];
    compare(stale, plain, "--reading simulation", "inconclusive");
}

#[test]
fn what_reaches_no_output_changes_nothing() {
    let noise = [
        "integer log; initial log = $fopen(\"log\"); always @(posedge clk) $fdisplay(log, \"%t\", $time);",
        "always @(posedge clk) begin assert (a || b) else $error(\"no\"); if (a) $stop; end",
        "no_b: assert property (@(posedge clk) a |-> ##1 b);",
        "// synopsys translate_off\nreal t; event e; initial begin #1.5 t = $realtime; wait (a); end\n// synopsys translate_on",
        "reg t; always @(a) t = a & b;",
        "reg t; always @* casez (s) // synopsys parallel_case\n2'b?1: t = a; 2'b1?: t = b; default: t = 0; endcase",
    ];
    for noise in noise {
        compare(&format!("always @* y = a;\n{noise}"), "always @* y = a;", "", "equivalent");
        compare(&format!("always @* y = a;\n{noise}"), "always @* y = b;", "", "different");
    }
}

#[test]
fn a_guard_sees_a_stale_value_and_the_x_before_a_reset() {
    let stale = "reg t; always @(a) t = a & !b; always @* y = b && t === 1;";
    compare(stale, "always @* y = 0;", "", "inconclusive");
    let [set, kept] = ["if (y !== 1) y <= 1;", ";"]
        .map(|it| format!("always @(posedge clk) if (a) y <= 1; else {it}"));
    compare(&set, &kept, "", "inconclusive");
    let guarded = "module top(input clk, rst, a, output y); reg r;
        always @(posedge clk) r <= !rst & a; assign y = r !== 0; endmodule";
    expect(run(guarded, &guarded.replace("r !== 0", "r"), "").1, "inconclusive");
}

#[test]
fn a_select_that_starts_at_x_gives_x() {
    let [gold, gate] = ["0", "1'bx"].map(|base| design(&format!("always @* y = s[{base} +: 1];")));
    expect(run(&gold, &gate, "").1, "different");
}

#[test]
fn two_arms_of_a_parallel_case_may_do_anything_even_if_they_agree() {
    let plain = "always @* casez (s) 2'b?1: y = a; 2'b1?: y = a; default: y = b; endcase";
    compare(plain, &plain.replace("casez", "(* parallel_case *) casez"), "", "different");
}

#[test]
fn a_pragma_that_holds_in_every_state_that_is_reached_is_harmless() {
    let ring = "module top(input clk, rst, a, b, output reg y); reg [1:0] s;
        always @(posedge clk) s <= rst ? 2'b01 : {s[0], s[1]};
        always @* (* parallel_case, full_case *) case (1'b1) s[0]: y = a; s[1]: y = b; endcase
    endmodule";
    expect(run(ring, ring, "").1, "equivalent");
    let overlapping = ring.replace("2'b01", "2'b11");
    expect(run(&overlapping, &overlapping, "").1, "inconclusive");
}

/// Yosys 0.69 lets the earlier assignment win, makes the select one bit wide, takes the X for 0,
/// and lets the counter reach 4.
#[test]
fn what_yosys_misreads_is_read_right() {
    let late = "always @(posedge clk) if (s[0]) y <= 1; else begin if (a) y <= 0; else y <= 1; y <= b; end";
    compare(late, "always @(posedge clk) y <= s[0] | b;", "", "equivalent");
    compare(late, &late.replace("y <= b;", ""), "", "different");
    let select =
        "wire [3:0] v = {a, b, a, b}; wire [1:0] w = v[s % {1'b1, a} +: 2]; always @* y = w[1];";
    compare(select, "always @* y = 0;", "", "different");
    for power in ["wire p = 1'bx ** 3'd5;", "localparam U = 1'bx; wire p = U ** 3'd5;"] {
        let gate = design(&format!("{power} always @* y = a | p;"));
        assert_ne!(run(&design("always @* y = a;"), &gate, "").1.status, 0, "{power}");
    }
    let joined = "reg [1:0] v; reg c; always @* begin v = 0; {v[a], c} = s; y = v[1] ^ c; end";
    compare(joined, "always @* y = a & s[1] ^ s[0];", "", "equivalent");
    compare(joined, "always @* y = s[0];", "", "different");
    let counting =
        "reg [1:0] i; always @* begin y = b; for (i = 3; i > 2 && i < 5; i = i + 1) y = y ^ a; end";
    compare(counting, "always @* y = a ^ b;", "", "equivalent");
    compare(counting, "always @* y = b;", "", "different");
}

/// Each with what it does, and what one of Yosys's readers takes it for.
#[test]
fn indices_and_wildcards_are_read_as_the_language_has_them() {
    let cases = [
        (
            "reg m [0:1]; always @* begin m[0] = 0; m[1] = 0; m[s] = a; y = m[b]; end",
            "a & s == b",
            "a & s[0] == b",
        ),
        (
            "reg [1:0] v; always @* begin v = 0; v[s -: 2] = {a, b}; y = v[0]; end",
            "s == 0 ? a : s == 1 & b",
            "s == 1 & b",
        ),
        ("always @* casez (s) {a, 1'b?}: y = b; default: y = 0; endcase", "b & s[1] == a", "0 & a"),
        ("always @* casez (2'b1?) s: y = b; default: y = 0; endcase", "b & s[1]", "0 & a"),
        ("always @* casex ({a, 1'bx}) s: y = b; default: y = 0; endcase", "b & s[1] == a", "0 & a"),
        ("wire [1:0] v = s[2:1]; always @* y = v[0];", "s[1]", "s[0]"),
        ("always @* begin if (a) y <= 0;y <= b;end", "b", "b & !a"),
    ];
    for (code, right, wrong) in cases {
        for ending in ["v", "sv"] {
            for (value, verdict) in [(right, "equivalent"), (wrong, "different")] {
                println!("{code}, as .{ending}");
                expect(run_as(ending, design, code, &format!("always @* y = {value};")), verdict);
            }
        }
    }
}

#[test]
fn what_a_function_keeps_from_its_last_call_is_no_free_x() {
    for body in ["reg k; begin if (c) k = x; f = k; end", "if (c) f = x;"] {
        let gold = format!("function f(input x, c); {body} endfunction always @* y = f(a, b);");
        for ending in ["v", "sv"] {
            // Where `read_slang` makes a latch of it, the old value shows as a difference.
            let report = run_as(ending, design, &gold, "always @* y = a;").json();
            let is_named = report["reason"].to_string().contains("earlier call");
            assert!(is_named || report["verdict"] == "different", "{report}");
        }
    }
}

#[test]
fn a_ram_with_two_clock_pins_is_understood_if_they_are_one() {
    let with_second = |clock| {
        format!(
            "ram u(clk, {clock}, a, b, s[0], o); always @* y = o; endmodule
            module ram(input one, two, a, b, d, output o); reg m [0:3];
            always @(posedge one) m[{{a, 1'b0}}] <= d; always @(posedge two) m[{{b, 1'b1}}] <= !d;
            assign o = m[{{a, b}}];"
        )
    };
    let (tied, apart) = (with_second("clk"), with_second("s[1]"));
    compare(&tied, &tied.replace("!d", "d ^ 1"), "", "equivalent");
    compare(&tied, &tied.replace("!d", "d"), "", "different");
    assert!(compare(&tied, &apart, "", "inconclusive").to_string().contains("several clocks"));
}

#[test]
fn a_black_box_hides_no_race_on_its_clock() {
    let with_clock = |clock| {
        format!(
            "reg r, late; wire o; always @(posedge clk) r <= a; always @* late <= clk;
            macro u({clock}, r, o); always @* y = o; endmodule
            (* blackbox *) module macro(input c, d, output q);"
        )
    };
    compare(&with_clock("clk"), &with_clock("clk"), "", "equivalent");
    compare(&with_clock("clk"), &with_clock("late"), "", "inconclusive");
}

/// Each with the twin that Yosys takes it for, and the words by which it is named.
#[test]
fn what_only_a_simulator_does_is_never_equivalent() {
    let (flop, wire) = ("always @(posedge clk) y <= a;", "always @* y = a;");
    let pipeline = "reg t; always @(posedge clk) begin t <= a; y <= t; end";
    let stages = "wire t, u; stage p(clk, a, t), q(clk, t, u); always @* y = u; endmodule
        module stage(input c, d, output reg o); always @(posedge c) o = d;";
    let cases = [
        ("always @(posedge clk) begin wait (b); y <= a; end", flop, "waiting"),
        ("always @(posedge clk) y <= @(negedge clk) a;", flop, "waiting"),
        ("always @(posedge clk) begin y <= a; assert (b) else y <= 0; end", flop, "assertion"),
        ("reg t; initial t = a; always @* y = t;", wire, "reads a signal"),
        ("initial begin y = 0; #9 y = 1; end", "initial y = 1;", "delay"),
        ("always @(a || b) y = a & b;", "always @* y = a & b;", "sensitivity"),
        ("always @* y = 1;", "initial y = 1;", "never runs"),
        (
            "reg c, t; always @* c <= clk; always @(posedge clk) t <= a; always @(posedge c) y <= t;",
            pipeline,
            "late",
        ),
        (stages, pipeline, "races"),
        ("always @(posedge clk) begin y <= b; y = a; end", flop, "`=` after `<=`"),
        (
            "reg t [0:1]; always @(posedge clk) begin {t[a], t[b]} <= 2; y <= t[0]; end",
            "reg t [0:1]; always @(posedge clk) begin t[a] <= 1; t[b] <= 0; y <= t[0]; end",
            "may overlap",
        ),
        ("wire t; assign (highz0, strong1) t = a; always @* y = t;", wire, "float"),
        ("always @(posedge clk) y <= a | $time > 9;", flop, "time"),
        (
            "reg [1:0] t; always @* begin t[0] = 1; y = &t; t[1] = a; end",
            wire,
            "before it is assigned",
        ),
        ("bit t; always @* begin t = b ? a : 1'bx; y = t; end", wire, "`x`"),
        ("always_comb unique if (a) y = 1; else if (b) y = 0; else y = 0;", wire, "parallel"),
    ];
    for (code, twin, words) in cases {
        for ending in ["v", "sv"] {
            let report = expect(run_as(ending, design, code, twin), "inconclusive");
            assert!(report["disagreements"].to_string().contains(words), "{code}: {report}");
        }
    }
}
