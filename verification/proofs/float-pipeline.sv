// The ALU's pipelined adder gives what the plain one does, two cycles later, or zero if it was not
// enabled. Nothing is assumed: not of the operands, the state at power-up, or the reset.
`default_nettype none

module harness (
    input wire clk,
    input wire rst,
    input wire enable,
    input wire [`BITS-1:0] a,
    input wire [`BITS-1:0] b
);
    wire [`BITS-1:0] sum, plain_sum;
    `ADDER dut (.*);
    sw_float_adder plain (.a, .b, .sum(plain_sum));

    reg [`BITS-1:0] expected_next, expected;
    reg [1:0] is_filled = 0;
    always @(posedge clk) begin
        {expected, expected_next} <= {expected_next, enable ? plain_sum : `BITS'd0};
        is_filled <= {is_filled[0], 1'b1};
    end

    always @*
        if (is_filled[1]) begin
            same_sum: assert (sum == expected);
            back_to_back: cover (sum != expected_next && expected_next != plain_sum);
        end
endmodule
