// An output is one queue of flits, from the cycle after their read at an input to its pins.
`default_nettype none
import plane::*;

module output_lemmas #(parameter PORT = 0) (
    input wire clk, started,
    input plane::watched_t watched,
    input wire [N-1:0][READER_BITS-1:0] readers,
    input wire [COUNT_BITS-1:0] taken,
    input wire [ORIGIN_BITS-1:0] taken_from,
    output reg [ORIGIN_BITS-1:0] origin,
    output wire [N-1:0] listens_to,
    output reg [OWED_BITS-1:0] held_packets,
    output wire is_empty
);
    localparam DEPTH = `OUTPUT_FLITS, LEVEL_BITS = $clog2(DEPTH + 1), MOST = MOST_AT_OUTPUT;
    localparam PATH = $sformatf("dut.u_outputs_%0d", PORT), FIFO = {PATH, ".u_fifo_beats"};
    (* probe = {PATH, ".granter_sender"} *) wire [N-1:0] sender;
    (* probe = {PATH, ".u_granter.held"} *) wire [LEVEL_BITS-1:0] held;
    (* probe = {PATH, ".reads"} *) wire [WAY:0] reads;
    (* probe = {PATH, ".lasts"} *) wire [WAY:0] lasts;
    (* probe = {PATH, ".senders_0"} *) wire [PORT_BITS-1:0] first_sender;
    (* probe = {PATH, ".senders_1"} *) wire [PORT_BITS-1:0] second_sender;
    (* probe = {PATH, ".senders_2"} *) wire [PORT_BITS-1:0] third_sender;
    (* probe = {PATH, ".fifo_tail"} *) wire [BEAT_BITS-1:0] crossed_beat;
    (* probe = {PATH, ".u_leaving.is_full"} *) wire offers;
    (* probe = {PATH, ".u_leaving.beat"} *) wire [BEAT_BITS-1:0] offered_beat;
    (* probe = {FIFO, ".pop"} *) wire pops;
    (* probe = {FIFO, ".head"} *) wire [BEAT_BITS-1:0] head_beat;
    (* probe = {FIFO, ".u_words_store_ram.read_data"} *) wire [BEAT_BITS-1:0] read_beat;
    (* probe = {FIFO, ".u_words_store_ram.words"} *) wire [DEPTH-1:0][BEAT_BITS-1:0] beats;
    assign listens_to = sender, is_empty = held == 0 && sender == 0 && !offers;

    // What matters of a beat.
    localparam IS_LAST = 0, IS_EXPECTED = 1;
    function automatic [1:0] summary(input [BEAT_BITS-1:0] beat);
        summary = {is_same(beat, watched.expected), beat[LAST]};
    endfunction
    wire [DEPTH-1:0][1:0] words;
    for (genvar at = 0; at < DEPTH; at++) assign words[at] = summary(beats[at]);
    wire [1:0] of_head = summary(head_beat), of_read = summary(read_beat);
    wire [1:0] of_offered = summary(offered_beat), of_crossed = summary(crossed_beat);

    wire [MOST-1:0][1:0] stored;
    wire [LEVEL_BITS-1:0] level;
    wire is_sound, is_exclusive, grants_with_room;
    (* probes = FIFO *)
    fifo_view #(DEPTH, 2, MOST) fifo (.read(of_read), .head(of_head), .entries(stored), .stages(), .*);
    (* probes = {PATH, ".u_granter"} *) granter_lemmas #(SPARE) granter (.*);

    plane::reader_t reader;
    reg [ORIGIN_BITS-1:0] read_origin;
    always @* begin
        {reader, read_origin} = 0;
        for (int i = 0; i < N; i++) if (sender[i]) {reader, read_origin} = {readers[i], ORIGIN_BITS'(i)};
        read_origin[PORT_BITS] = reader.reads_copy;
    end

    // The origin of each flit: on its way here, and in the FIFO.
    reg [WAY:0][ORIGIN_BITS-1:0] coming;
    reg [MOST-1:0][ORIGIN_BITS-1:0] queued, pushed;
    always @* begin
        pushed = queued;
        for (int k = 0; k < MOST; k++) if (level == k) pushed[k] = coming[WAY];
    end
    always @(posedge clk) begin
        coming <= {coming, read_origin};
        queued <= pops ? pushed >> ORIGIN_BITS : pushed;
        if (pops) origin <= queued[0];
    end

    // Those on their way are still in their inputs' registers.
    wire [WAY-1:0][PORT_BITS-1:0] senders = {third_sender, second_sender, first_sender};
    wire [WAY-1:0][1:0] at_inputs;
    wire [WAY-1:0] is_followed;
    for (genvar age = 0; age < WAY; age++) begin : on_the_way
        wire [READER_BITS-1:0] of_sender = readers[senders[age]];
        wire [128:0] flit = of_sender[age*129+:129];
        assign at_inputs[age] = summary({flit[128], lasts[age], flit[127:0]});
        assign is_followed[age] = !reads[age]
            || (senders[age] == PORT_BITS'(coming[age]) && (age == WAY - 1 || of_sender[WAY*129+age]));
    end

    // The whole queue, with gaps, from its newest flit.
    localparam PLACES = WAY + 1 + MOST + 1;
    wire [PLACES-1:0] is_there;
    wire [PLACES-1:0][1:0] summaries;
    wire [PLACES-1:0][ORIGIN_BITS-1:0] origins;
    assign {is_there[WAY:0], summaries[WAY:0], origins[WAY:0]} = {reads, of_crossed, at_inputs, coming};
    for (genvar k = 0; k < MOST; k++) assign
        {is_there[WAY+MOST-k], summaries[WAY+MOST-k], origins[WAY+MOST-k]} = {k < level, stored[k], queued[k]};
    assign {is_there[PLACES-1], summaries[PLACES-1], origins[PLACES-1]} = {offers, of_offered, origin};

    // Does to each flit what the pins will, when its turn comes.
    reg [COUNT_BITS-1:0] index;
    reg [ORIGIN_BITS-1:0] previous;
    reg is_framed, has_watched, is_of_flow;
    always @* begin
        {index, previous, held_packets} = {taken, taken_from, OWED_BITS'(0)};
        {is_framed, has_watched, is_of_flow} = '1;
        for (int k = PLACES - 1; k >= 0; k--) if (is_there[k]) begin
            is_of_flow = origins[k] == {watched.is_copy, watched.source};
            is_framed &= index < LONGEST && origins[k][PORT_BITS-1:0] < N
                && (index == 0 || origins[k] == previous);
            if (is_of_flow && held_packets == watched.ahead && index == watched.index)
                has_watched &= summaries[k][IS_EXPECTED];
            held_packets += is_of_flow && summaries[k][IS_LAST];
            index = summaries[k][IS_LAST] ? 0 : index + 1;
            previous = origins[k];
        end
    end

    wire has_counts = held <= MOST && held == 32'(level) + reads[0] + reads[1] + reads[2] + reads[3]
        && (sender == 0 || held <= SPARE + reader.index);
    wire has_sender = index == reader.index && (index == 0 || previous == read_origin);
    always @* if (started) begin
        assert (is_exclusive && &is_followed);
        assert (is_sound && has_counts && grants_with_room);
        assert (has_sender && is_framed);
        assert (has_watched || watched.stage != OWED || watched.target != PORT);
    end
endmodule
