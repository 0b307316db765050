// The ALU's pipelined adder gives what the plain one does, three cycles later, or zero if it was not
// enabled. Nothing is assumed of the operands or the state at power-up. A reset empties it.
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

    reg [2:0][`BITS-1:0] expected;
    reg [2:0] is_filled = 0;
    always @(posedge clk) begin
        expected <= {expected[1:0], enable ? plain_sum : `BITS'd0};
        is_filled <= rst ? 3'd0 : {is_filled[1:0], 1'b1};
    end

    always @*
        if (is_filled[2]) begin
            same_sum: assert (sum == expected[2]);
            back_to_back: cover (sum != expected[1] && expected[1] != expected[0]);
        end
endmodule
