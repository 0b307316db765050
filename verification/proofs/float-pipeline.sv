// The ALU's pipelined adder gives what the plain one does, two cycles later. Nothing is assumed:
// it takes any operands in every cycle, from any state at power-up, and whatever the reset does.
`default_nettype none

module harness (
    input wire clk,
    input wire rst,
    input wire [`BITS-1:0] a,
    input wire [`BITS-1:0] b
);
    wire [`BITS-1:0] sum, plain_sum;
    `ADDER dut (.*);
    sw_float_adder plain (.a, .b, .sum(plain_sum));

    reg [`BITS-1:0] expected_next, expected;
    reg [1:0] is_filled = 0;
    always @(posedge clk) begin
        {expected, expected_next} <= {expected_next, plain_sum};
        is_filled <= {is_filled[0], 1'b1};
    end

    always @*
        if (is_filled[1]) begin
            same_sum: assert (sum == expected);
            back_to_back: cover (sum != expected_next && expected_next != plain_sum);
        end
endmodule
