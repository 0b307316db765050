// An output is one queue of flits, from the cycle after their read at an input to its pins.
`default_nettype none
import plane::*;

module output_lemmas #(parameter PORT = 0) (
    input wire clk, started,
    input plane::watched_t watched,
    input wire [N-1:0] reads, reads_copy,
    input wire [N-1:0][COUNT_BITS-1:0] read_index,
    input wire [COUNT_BITS-1:0] taken,
    input wire [ORIGIN_BITS-1:0] taken_from,
    output wire [ORIGIN_BITS-1:0] origin,
    output wire [N-1:0] listens_to,
    output reg [OWED_BITS-1:0] held_packets,
    output wire is_empty
);
    localparam DEPTH = `OUTPUT_FLITS, LEVEL_BITS = $clog2(DEPTH + 1), MOST = MOST_AT_OUTPUT;
    localparam PATH = $sformatf("dut.u_outputs_%0d", PORT), FIFO = {PATH, ".u_fifo_beats"};
    (* probe = {PATH, ".reading"} *) wire reading;
    (* probe = {PATH, ".reading_input"} *) wire [PORT_BITS-1:0] sender;
    (* probe = {PATH, ".continues"} *) wire continues;
    (* probe = {PATH, ".crossing"} *) wire crossing;
    (* probe = {PATH, ".crossing_input"} *) wire [PORT_BITS-1:0] crossing_input;
    (* probe = {PATH, ".flit"} *) wire [127:0] crossing_flit;
    (* probe = {PATH, ".crossing_last"} *) wire crossing_last;
    (* probe = {PATH, ".poison"} *) wire crossing_poison;
    (* probe = {PATH, ".arrived"} *) wire arrived;
    (* probe = {PATH, ".arrived_beat"} *) wire [BEAT_BITS-1:0] arrived_beat;
    (* probe = {PATH, ".committed"} *) wire [LEVEL_BITS-1:0] committed;
    (* probe = {FIFO, ".pop"} *) wire pops;
    (* probe = {FIFO, ".head"} *) wire [BEAT_BITS-1:0] head_beat;
    (* probe = {FIFO, ".u_words_ram.words"} *) wire [DEPTH-1:0][BEAT_BITS-1:0] beats;
    assign listens_to = reading ? 1 << sender : 0, is_empty = committed == 0;

    // What matters of a beat.
    localparam IS_LAST = 0, IS_EXPECTED = 1;
    function automatic [1:0] summary(input [BEAT_BITS-1:0] beat);
        summary = {is_same(beat, watched.expected), beat[LAST]};
    endfunction
    wire [DEPTH-1:0][1:0] words;
    for (genvar at = 0; at < DEPTH; at++) assign words[at] = summary(beats[at]);
    wire [1:0] of_head = summary(head_beat), of_arrived = summary(arrived_beat);
    wire [1:0] of_crossing = summary({crossing_poison, crossing_last, crossing_flit});

    wire [MOST-1:0][1:0] stored, summaries;
    wire [LEVEL_BITS-1:0] level;
    wire is_sound;
    (* probes = FIFO *)
    fifo_view #(DEPTH, 2, MOST) fifo (.head(of_head), .entries(stored), .offers(), .*);
    for (genvar k = 0; k < MOST; k++) assign summaries[k] =
        k < level ? stored[k] : k == level && arrived ? of_arrived : of_crossing;

    // The queue's model, oldest first.
    wire [LEVEL_BITS-1:0] queued = committed - reading;
    wire [ORIGIN_BITS-1:0] read_origin = {reads_copy[sender], sender};
    reg [MOST-1:0][ORIGIN_BITS-1:0] origins, next_origins;
    reg [MOST-1:0] lasts, next_lasts;
    always @* begin
        {next_origins, next_lasts} = {origins, lasts};
        for (int k = 0; k < MOST; k++)
            if (queued == k) {next_origins[k], next_lasts[k]} = {read_origin, !continues};
    end
    always @(posedge clk) begin
        origins <= pops ? next_origins >> ORIGIN_BITS : next_origins;
        lasts <= next_lasts >> pops;
    end
    assign origin = origins[0];

    // Does to each flit what the pins will, when its turn comes.
    reg [COUNT_BITS-1:0] index, sender_index;
    reg [ORIGIN_BITS-1:0] previous;
    reg is_framed, has_marks, has_watched, is_of_flow;
    always @* begin
        {index, previous, held_packets} = {taken, taken_from, OWED_BITS'(0)};
        {is_framed, has_marks, has_watched, is_of_flow} = '1;
        for (int k = 0; k < MOST; k++) if (k < queued) begin
            is_of_flow = origins[k] == {watched.is_copy, watched.source};
            is_framed &= index < LONGEST && origins[k][PORT_BITS-1:0] < N
                && (index == 0 || origins[k] == previous);
            has_marks &= summaries[k][IS_LAST] == lasts[k];
            if (is_of_flow && held_packets == watched.ahead && index == watched.index)
                has_watched &= summaries[k][IS_EXPECTED];
            held_packets += is_of_flow && lasts[k];
            index = lasts[k] ? 0 : index + 1;
            previous = origins[k];
        end
        sender_index = 0;
        for (int i = 0; i < N; i++) if (listens_to[i]) sender_index = read_index[i];
    end

    wire has_counts = committed <= MOST && committed == 32'(level) + arrived + crossing + reading;
    wire has_sender = (!crossing || crossing_input < N)
        && (!reading || (sender < N && reads[sender] && committed <= SPARE + 1 + sender_index))
        && index == sender_index && (index == 0 || previous == read_origin);
    always @* if (started) assert (is_sound && has_counts && has_sender && is_framed && has_marks
        && (has_watched || watched.stage != OWED || watched.target != PORT));
endmodule
