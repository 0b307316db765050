//! Logic that defeats a SAT solver once it is rearranged, as synthesis does.

use std::fs;

use flitforge_eda::{Deadline, Tool, Toolbox};

use super::{check, expect, run};

#[test]
fn a_regrouped_parity_is_equivalent_unless_it_loses_an_input() {
    let gold = "
    module top(input [127:0] a, output reg y);
        integer i;
        always @* begin y = 0; for (i = 0; i < 128; i = i + 1) y = y ^ a[i]; end
    endmodule";
    let shuffled = ("a[i]", "a[i * 37 % 128]");
    check(gold, &[shuffled], "equivalent");
    check(gold, &[shuffled, ("i < 128", "i < 127")], "different");
}

#[test]
fn a_small_multiplier_of_another_build_is_equivalent_unless_one_product_is_wrong() {
    let gold = "module top(input [9:0] a, b, output [19:0] y); assign y = a * b; endmodule";
    let by_halves = "(b[9:5] * a << 5) + b[4:0] * a";
    check(gold, &[("a * b", by_halves)], "equivalent");
    let wrong_once = format!("{by_halves} + ({{a, b}} == 20'hbadc0)");
    check(gold, &[("a * b", &wrong_once)], "different");
}

#[test]
fn a_wide_multiplier_is_equivalent_to_its_adder_tree_unless_one_product_is_wrong() {
    let yosys = Toolbox::from_env().unwrap().find(Tool::Yosys).unwrap();
    for product in ["a * b + c", "{{13{a[12]}}, a} * {{13{b[12]}}, b}"] {
        let ports = "input signed [12:0] a, b, input signed [25:0] c, output [25:0] y";
        let gold = format!("module top({ports}); assign y = {product}; endmodule");
        let (work, _) = run(&gold, &gold, "");
        let script = "read_verilog gold.v; synth; write_verilog -noattr gate.v";
        yosys.job().in_folder(&work).args(["-q", "-p", script]).run(Deadline::NEVER).unwrap();
        let netlist = fs::read_to_string(work.path().join("gate.v")).unwrap();
        expect(run(&gold, &netlist, "").1, "equivalent");
        let wrong = gold.replace("; endmodule", " + ({a, b} == 26'h2badc0d); endmodule");
        expect(run(&wrong, &netlist, "").1, "different");
    }
}
