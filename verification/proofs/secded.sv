// The codes that protect the memories: any data is encoded, stored with up to two bits flipped,
// and decoded. Nothing is assumed. The memories themselves, and what a block does about a word
// that has failed, are left out.
`default_nettype none

`define SIGNALS(W, CHECKS) \
    localparam STORED = W + CHECKS; \
    wire [W-1:0] written = data[W-1:0], read; \
    wire [STORED-1:0] coded, flips, stored = coded ^ flips; \
    wire [STORED-W-1:0] syndrome; \
    wire corrected, failed;

// Each width has a codec of its own, with the width in its name. Software injects no error.
`define WORD(W) \
    if (1) begin : width_``W \
        `SIGNALS(W, $clog2(W + $clog2(W) + 1) + 1) \
        sw_codec_``W codec ( \
            .clk, .upset(25'd0), .write(1'b1), .write_data(written), .coded, \
            .stored, .needed(1'b1), .stored_syndrome(syndrome), .uncorrected(stored[W-1:0]), \
            .syndrome, .in_use(1'b1), .read_data(read), .corrected, .failed); \
        errors_in_word #(W, STORED, 1) errors (.*); \
    end

`define POINTER(W, CHECKS) \
    if (1) begin : pointer_``W \
        `SIGNALS(W, CHECKS) \
        sw_pointer_code_``W code ( \
            .write_data(written), .read_data(read), .stored_syndrome(syndrome), .*); \
        errors_in_word #(W, STORED, 0) errors (.*); \
    end

module harness (
    input wire clk,
    input wire [129:0] data,
    // The places of the flipped bits, which may be equal or beyond the word. With constants here
    // the data cancels out of the syndrome, which a SAT solver is very slow to see.
    (* split *) input wire [`PLACE_BITS-1:0] first,
    (* split *) input wire [`PLACE_BITS-1:0] second
);
`ifdef NARROW
    `WORD(4) `WORD(8) `WORD(9) `WORD(10) `WORD(14) `WORD(15) `WORD(18) `WORD(20) `WORD(24)
    `WORD(27) `WORD(30) `WORD(31) `WORD(36) `WORD(40) `WORD(41) `WORD(44)
    `POINTER(10, 6) `POINTER(15, 7)
`elsif WIDE
    `WORD(61) `WORD(64) `WORD(82) `WORD(128) `WORD(129) `WORD(130)
`elsif ONLY_IN_GEN4
    `WORD(72) `WORD(76)
`endif
endmodule

module errors_in_word #(parameter WIDTH = 1, STORED = 1, FAILS_TO_ZERO = 1) (
    input wire [`PLACE_BITS-1:0] first, second,
    output wire [STORED-1:0] flips,
    input wire [WIDTH-1:0] written, read,
    input wire corrected, failed
);
    assign flips = 1 << first | 1 << second;
    wire [1:0] errors = (first < STORED) + (second < STORED && second != first);

    always @* begin
        // The places reach every bit, and one beyond.
        assert (STORED < 1 << `PLACE_BITS);
        if (errors == 0) clean_word_passes: assert (read == written && !corrected && !failed);
        if (errors == 1) one_error_corrected: assert (read == written && corrected && !failed);
        if (errors == 2)
            two_errors_detected: assert ((read == 0 || !FAILS_TO_ZERO) && !corrected && failed);

        no_error: cover (errors == 0 && read != 0);
        one_error: cover (errors == 1 && first < WIDTH);
        two_errors: cover (errors == 2 && written != 0);
    end
endmodule
