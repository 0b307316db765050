// One output of a plane, with the longest packets and a FIFO that fills. The proof `crossbar` has
// neither, since its inputs are small. Any one flit that crosses is watched until it leaves.
//
// Assumed:
// - A packet starts only while the output is free, from an input that exists: see `scheduler`.
// - That input reads at most 17 flits of it, since the ingress admits no longer packet.
// Left out: ECC.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    // Ways to depart from the longest packets into a stalled output.
    input wire pauses, ends_early, out_tready, skips_flit,
    input wire [$clog2(`PORTS)-1:0] any_sender,
    input wire [`PORTS-1:0] any_busy,
    input wire [127:0] flit,
    input wire poison
);
    localparam N = `PORTS, DEPTH = `OUTPUT_FLITS, LEVEL_BITS = $clog2(DEPTH + 1), LONGEST = 17;

    wire rst, started;
    power_up power_up (.*);

    // A flit is read in each cycle from the one after the start, and crosses a cycle later.
    reg reading, crossing, crossing_last;
    reg [$clog2(N)-1:0] read_from;
    reg [4:0] index;
    wire free, start = free && !pauses;
    wire [$clog2(N)-1:0] sender = any_sender < N ? any_sender : 0;
    wire continues = reading && !ends_early && index < LONGEST - 1;
    wire [N-1:0] senders = reading << read_from;
    wire [N-1:0] busy_inputs = continues ? any_busy | senders : any_busy & ~senders;
    always @(posedge clk) begin
        {reading, crossing} <= rst ? 0 : {start || continues, reading};
        crossing_last <= !continues;
        index <= continues ? index + 1 : 0;
        if (start) read_from <= sender;
    end

    wire out_tvalid, out_tlast, out_tuser;
    wire [127:0] out_tdata;
    sw_output_buffer dut (.source(), .upset(), .health(), .*);

    // The flits that have crossed and not left, and those of them that are ahead of the watched.
    reg [LEVEL_BITS-1:0] owed, ahead;
    reg is_watching;
    reg [129:0] watched;
    wire leaves = out_tvalid && out_tready;
    always @(posedge clk) begin
        owed <= rst ? 0 : owed + crossing - leaves;
        if (is_watching) begin
            is_watching <= !(leaves && ahead == 0);
            ahead <= ahead - leaves;
        end else begin
            is_watching <= crossing && !skips_flit;
            ahead <= owed - leaves;
            watched <= {poison, crossing_last, flit};
        end
        if (rst) is_watching <= 0;
    end

    localparam FIFO = "dut.u_fifo_beats";
    (* probe = "dut.reading" *) wire its_reading;
    (* probe = "dut.reading_input" *) wire [$clog2(N)-1:0] its_read_from;
    (* probe = "dut.crossing" *) wire its_crossing;
    (* probe = "dut.crossing_last" *) wire its_crossing_last;
    (* probe = "dut.arrived" *) wire arrived;
    (* probe = "dut.arrived_beat" *) wire [129:0] arrived_beat;
    (* probe = "dut.committed" *) wire [LEVEL_BITS-1:0] committed;
    (* probe = {FIFO, ".u_words_ram.words"} *) wire [DEPTH-1:0][129:0] beats;

    wire offers_same = {out_tuser, out_tlast, out_tdata} == watched;
    wire [DEPTH-1:0] words, is_same;
    for (genvar at = 0; at < DEPTH; at++) assign words[at] = beats[at] == watched;
    wire [LEVEL_BITS-1:0] level;
    wire is_sound;
    (* probes = FIFO *)
    fifo_view #(DEPTH, 1, DEPTH) fifo (.head(offers_same), .entries(is_same), .offers(), .*);

    wire is_followed = {its_reading, its_crossing} == {reading, crossing}
        && (!crossing || its_crossing_last == crossing_last)
        && (!reading || (its_read_from == read_from && read_from < N && index < LONGEST));
    wire has_room = committed == 32'(owed) + crossing + reading
        && 32'(committed) + (reading ? LONGEST - 1 - index : 0) <= DEPTH;

    always @* if (started) begin
        assert (is_sound && is_followed && has_room && (!is_watching || ahead < owed));
        all_held: assert (owed == 32'(level) + arrived && (owed != 0 || !out_tvalid));
        if (is_watching) assert (ahead < level ? is_same[ahead] : arrived_beat == watched);
        no_overflow: assert (!arrived || level < DEPTH);
        if (is_watching && ahead == 0 && out_tvalid) flits_in_order: assert (offers_same);

        full: cover (level == DEPTH && is_watching);
    end
endmodule
