// The adder on any two operands; nothing is assumed. `float-add.smt2` says what the sum must be,
// and `float-add-bf16.smt2` does so for a format that SMT solvers lack.
`default_nettype none

module harness (
    input wire [`BITS-1:0] a,
    input wire [`BITS-1:0] b,
    output wire [`BITS-1:0] sum,
    output wire [`BITS-1:0] swapped_sum,
    output reg [15:0] case_number
);
    localparam FRACTION = `PRECISION - 1;

    sw_float_adder dut (.*);
    sw_float_adder swapped (.a(b), .b(a), .sum(swapped_sum));

    // The solver's own adder first normalises subnormals. A case is easy if it fixes that shift
    // of `a`, or else the shift that aligns `b`. Any other numbering would be as sound.
    wire [`EXPONENT-1:0] a_exponent = a[FRACTION+:`EXPONENT], b_exponent = b[FRACTION+:`EXPONENT];
    always @* begin
        case_number = 0;
        for (integer i = 0; i < FRACTION; i++) if (a[i]) case_number = i + 1;
        if (a_exponent != 0)
            case_number = `PRECISION + {a_exponent - b_exponent, b_exponent == 0};
    end
endmodule
