// The first SHOWN entries of a FIFO, oldest first. `words`, `read` and `head` stand for its RAM
// and its two registers, or for what matters of them.
`default_nettype none

module fifo_view #(parameter DEPTH = 1, WIDTH = 1, SHOWN = 1) (
    input wire [DEPTH*WIDTH-1:0] words,
    input wire [WIDTH-1:0] read, head,
    output reg [SHOWN*WIDTH-1:0] entries,
    output wire [$clog2(DEPTH+1)-1:0] level,
    // Its registers that hold an entry: {read, head}.
    output wire [1:0] stages,
    output wire is_sound
);
    (* probe = "held" *) wire [$clog2(DEPTH+1)-1:0] held;
    (* probe = "fetched" *) wire fetched;
    (* probe = "offering" *) wire offering;
    (* probe = "read_at_current" *) wire [$clog2(DEPTH)-1:0] read_at;
    (* probe = "write_at_current" *) wire [$clog2(DEPTH)-1:0] write_at;
    assign level = held, stages = {fetched, offering};

    wire [1:0] staged = fetched + offering;
    wire [$clog2(DEPTH)-1:0] oldest = read_at - staged + (read_at < staged ? DEPTH : 0);
    wire [$clog2(DEPTH):0] beyond = oldest + held;
    wire [2*DEPTH*WIDTH-1:0] two_laps = {words, words};
    always @* begin
        entries = 0;
        for (int at = 0; at < DEPTH; at++)
            if (oldest == at) entries = two_laps[at*WIDTH+:SHOWN*WIDTH];
        if (staged != 0) entries[WIDTH-1:0] = offering ? head : read;
        if (staged == 2) entries[WIDTH+:WIDTH] = read;
    end

    assign is_sound = held <= SHOWN && staged <= held && read_at < DEPTH
        && write_at == (beyond < DEPTH ? beyond : beyond - DEPTH);
endmodule
