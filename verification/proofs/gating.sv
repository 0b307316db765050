// A clock gate is closed only at edges that would change nothing behind it: no flip-flop, and no RAM. So
// by induction a chip with gates holds what one without them does, in every cycle.
//
// The subject has all its clocks running, and says with `misses_edge` that a gate would have held back
// an edge that mattered. Nothing is assumed: every input is free, and the step starts from any state.
`default_nettype none

module harness (
    input wire clk,
    input wire again
);
    wire rst, started, misses_edge, is_awake;
    power_up power_up (.*);
    `TOP dut (.clk, .rst, .misses_edge, .is_awake);

    always @* begin
        no_edge_is_missed: assert (!misses_edge);
        asleep: cover (!is_awake);
    end
endmodule
