// The first SHOWN entries of a FIFO, oldest first. `words` and `head` stand for its RAM and its
// read register, or for what matters of them.
`default_nettype none

module fifo_view #(parameter DEPTH = 1, WIDTH = 1, SHOWN = 1) (
    input wire [DEPTH*WIDTH-1:0] words,
    input wire [WIDTH-1:0] head,
    output reg [SHOWN*WIDTH-1:0] entries,
    output wire [$clog2(DEPTH+1)-1:0] level,
    output wire offers, is_sound
);
    (* probe = "held" *) wire [$clog2(DEPTH+1)-1:0] held;
    (* probe = "offering" *) wire offering;
    (* probe = "read_at_current" *) wire [$clog2(DEPTH)-1:0] read_at;
    (* probe = "write_at_current" *) wire [$clog2(DEPTH)-1:0] write_at;
    assign level = held, offers = offering;

    wire [$clog2(DEPTH)-1:0] oldest = !offering ? read_at : read_at == 0 ? DEPTH - 1 : read_at - 1;
    wire [$clog2(DEPTH):0] beyond = oldest + held;
    wire [2*DEPTH*WIDTH-1:0] two_laps = {words, words};
    always @* begin
        entries = 0;
        for (int at = 0; at < DEPTH; at++)
            if (oldest == at) entries = two_laps[at*WIDTH+:SHOWN*WIDTH];
        if (offering) entries[WIDTH-1:0] = head;
    end

    assign is_sound = held <= SHOWN && (held != 0 || !offering) && read_at < DEPTH
        && write_at == (beyond < DEPTH ? beyond : beyond - DEPTH);
endmodule
