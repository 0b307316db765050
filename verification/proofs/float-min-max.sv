// The ALU's minimum and maximum of floats, and the integer operations that share their logic, in
// any one element of any two words. `float-min-max.smt2` says what they must give. Left out are
// reserved codes, bitwise operations on floats, and the float `add`, which is the adders' job.
`default_nettype none

// `a`, `b` and `c` are that element of `total`, `operand` and `result`, moved to the top of a word
// and with zeros below. There, an integer of any width adds and compares as one of 64 bits.
module harness (
    input wire [3:0] operation,
    input wire [3:0] data_type,
    input wire first,
    input wire [63:0] total,
    input wire [63:0] operand,
    input wire [2:0] watched_byte,
    output wire [63:0] a, b, c, ones,
    output wire is_built
);
    wire [63:0] result;
    sw_elementwise dut (.enable(1'b1), .*);

    reg [6:0] bits;
    always @*
        case (data_type)
            0, 1, 12, 13: bits = 8;  // i8, u8, e4m3, e5m2
            2, 3, 8, 9: bits = 16;  // i16, u16, f16, bf16
            4, 5, 10: bits = 32;  // i32, u32, f32
            default: bits = 64;  // i64, u64, f64
        endcase

    wire [5:0] bits_above = {~watched_byte, 3'd0} & -bits;
    assign ones = ~({64{1'b1}} >> bits);
    assign a = (total << bits_above) & ones;
    assign b = (operand << bits_above) & ones;
    assign c = (result << bits_above) & ones;
    assign is_built = data_type < `TYPES;
endmodule
