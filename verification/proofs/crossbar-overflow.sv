// One output of a plane, with the longest packets and a FIFO that fills. The proof `crossbar` has
// neither, since its inputs are small. Any one flit that crosses is watched until it leaves.
//
// Assumed, of each input, as the proofs `scheduler-input` and `crossbar` show:
// - It takes a grant only while it asks and is not busy, and then says how long it stays busy.
// - It asks with `lone` for a packet of one flit, and with `long` for a longer one. If it takes a
//   grant with both, it does not ask in the next cycle.
// Also that a packet has at most 17 flits, since the ingress admits no longer one. Left out: ECC.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    // Ways to depart from the longest packets into a stalled output.
    input wire [`PORTS-1:0] pauses, is_overdue, is_lone, is_pair, ends_early, declines, goes_elsewhere,
    input wire out_tready, skips_flit,
    input wire [127:0] flit,
    input wire poison
);
    localparam N = `PORTS, DEPTH = `OUTPUT_FLITS, LEVEL_BITS = $clog2(DEPTH + 2), LONGEST = 17;

    wire rst, started;
    power_up power_up (.*);

    // By input. A flit is read in each cycle from the one after a grant is taken.
    reg [N-1:0] inputs_accepted, inputs_busy, inputs_stays_busy, rests, reading;
    reg [4:0] index;
    wire [N-1:0] inputs_grant, asks = ~pauses & ~rests;
    wire [N-1:0] inputs_lone = asks & (is_overdue | is_lone), inputs_long = asks & (is_overdue | ~is_lone);
    wire [N-1:0] takes = inputs_grant & asks & ~inputs_busy & ~declines;
    wire [N-1:0] begins_long = (takes | goes_elsewhere & ~inputs_busy) & ~is_lone;
    wire [N-1:0] must_end = ends_early | (index + 3 >= LONGEST ? reading : 0);
    wire continues = |(reading & inputs_busy), is_reading = |reading;
    always @(posedge clk) begin
        {inputs_accepted, rests} <= rst ? 0 : {takes, takes & is_overdue};
        inputs_busy <= rst ? 0 : inputs_stays_busy | begins_long;
        inputs_stays_busy <= rst ? 0 : inputs_stays_busy & ~must_end | begins_long & ~is_pair;
        reading <= rst ? 0 : takes | reading & inputs_busy;
        index <= continues ? index + 1 : 0;
    end

    // For each of the last cycles: a flit was read, and it was a last one. It has crossed after four.
    reg [3:0] reads, lasts;
    always @(posedge clk) {reads, lasts} <= {rst ? 4'd0 : {reads[2:0], is_reading}, lasts[2:0], !continues};
    wire arrives = reads[3];

    wire out_tvalid, out_tlast, out_tuser;
    wire [127:0] out_tdata;
    sw_crossbar_output dut (
        .crosses(), .source(), .injection(), .health(), .column_is_upset(), .upset_inputs(), .*);

    // The flits that have crossed and not left, and those of them that are ahead of the watched.
    reg [LEVEL_BITS-1:0] owed, ahead;
    reg is_watching;
    reg [129:0] watched;
    wire leaves = out_tvalid && out_tready;
    always @(posedge clk) begin
        owed <= rst ? 0 : owed + arrives - leaves;
        if (is_watching) begin
            is_watching <= !(leaves && ahead == 0);
            ahead <= ahead - leaves;
        end else begin
            is_watching <= arrives && !skips_flit;
            ahead <= owed - leaves;
            watched <= {poison, lasts[3], flit};
        end
        if (rst) is_watching <= 0;
    end

    localparam FIFO = "dut.u_fifo_beats", FILL_BITS = $clog2(DEPTH + 1);
    (* probe = "dut.granter_sender" *) wire [N-1:0] sender;
    (* probe = "dut.reads" *) wire [3:0] its_reads;
    (* probe = "dut.lasts" *) wire [3:0] its_lasts;
    (* probe = "dut.u_granter.held" *) wire [FILL_BITS-1:0] held;
    (* probe = {FIFO, ".head"} *) wire [129:0] head_beat;
    (* probe = {FIFO, ".u_words_store_ram.read_data"} *) wire [129:0] read_beat;
    (* probe = {FIFO, ".u_words_store_ram.words"} *) wire [DEPTH-1:0][129:0] beats;

    wire offers_same = {out_tuser, out_tlast, out_tdata} == watched;
    wire [DEPTH-1:0] words, is_same;
    for (genvar at = 0; at < DEPTH; at++) assign words[at] = beats[at] == watched;
    wire [FILL_BITS-1:0] level;
    wire is_sound, is_exclusive, grants_with_room;
    (* probes = FIFO *) fifo_view #(DEPTH, 1, DEPTH) fifo (
        .read(read_beat == watched), .head(head_beat == watched), .entries(is_same), .stages(), .*);
    (* probes = "dut.u_granter" *) granter_lemmas #(DEPTH - LONGEST) granter (.*);

    wire stays = |(reading & inputs_stays_busy);
    wire is_followed = {sender, its_reads, its_lasts & reads} == {reading, reads, lasts & reads}
        && (inputs_stays_busy & ~inputs_busy) == 0
        && (!is_reading || 32'(index) + continues + stays < LONGEST);
    wire has_room = 32'(held) + (is_reading ? LONGEST - index : 0) <= DEPTH;
    wire [2:0] on_the_way = reads[0] + reads[1] + reads[2] + reads[3];

    always @* if (started) begin
        assert (is_followed && is_exclusive);
        assert (grants_with_room && has_room);
        assert (is_sound && held == 32'(level) + on_the_way);
        all_held: assert (owed == 32'(level) + out_tvalid);
        no_overflow: assert (!arrives || level < DEPTH);
        if (is_watching) assert (ahead < owed && (ahead < out_tvalid || is_same[ahead - out_tvalid]));
        if (is_watching && ahead == 0 && out_tvalid) flits_in_order: assert (offers_same);

        full: cover (level == DEPTH && is_watching);
    end
endmodule
