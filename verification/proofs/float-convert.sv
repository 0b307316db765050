// The ALU's conversions between f32 and the narrower floats, on any input; nothing is assumed.
// `float-convert.smt2` says what lane 0 must give, and every other lane must have the same logic.
// Left out is which converter the ALU enables for a type.
`default_nettype none

`define CONVERT(TYPE, BITS, IS_ALIKE) \
    if (1) begin : TYPE \
        localparam LANES = 64 / BITS; \
        wire [255:0] wide_out; \
        wire [63:0] narrow_out, narrowed; \
        wire [32*LANES-1:0] widened; \
        sw_converter_``TYPE dut (.*); \
        sw_widen_``TYPE widen[LANES-1:0] (.enable(widens), .narrow(narrow_in), .wide(widened)); \
        sw_narrow_``TYPE narrow[LANES-1:0] ( \
            .enable(narrows), .wide(wide_in[32*LANES-1:0]), .narrow(narrowed)); \
        assign from_``TYPE = wide_out[31:0], to_``TYPE = narrow_out[BITS-1:0]; \
        assign IS_ALIKE = wide_out == widened && narrow_out == narrowed; \
    end

module harness (
    input wire [63:0] narrow_in,
    input wire [255:0] wide_in,
    output wire [31:0] from_f16, from_bf16, from_e5m2, from_e4m3,
    output wire [15:0] to_f16, to_bf16,
    output wire [7:0] to_e5m2, to_e4m3,
    output wire [3:0] is_alike
);
    wire widens = 1, narrows = 1;
    `CONVERT(f16, 16, is_alike[0])
    `CONVERT(bf16, 16, is_alike[1])
    `CONVERT(e5m2, 8, is_alike[2])
    `CONVERT(e4m3, 8, is_alike[3])
endmodule
