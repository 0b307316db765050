//! Logic that defeats a SAT solver once it is rearranged, as synthesis does.

use super::check;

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
