// The two streams that leave a port keep the contract of a sender, until `connect` ends a cut-off.
// The neighbour, software, the walker and all that comes in are free, and so are injected errors.
//
// Assumed: the planes' streams into the port keep the same contract, and no flip-flop flips.
// Left out: what the flits say, and that `tvalid` never waits for `tready`.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    // By class.
    input wire [1:0] plane_pauses, neighbour_stalls,
    input wire [1:0][129:0] any_flit
);
    wire rst, started;
    power_up power_up (.*);

    wire [1:0] plane_valid, plane_ready, in_ready, out_valid;
    wire [1:0] out_ready = ~neighbour_stalls;
    wire [129:0] plane_flit[2], out_flit[2];
`define STREAM(NAME, VALID, READY, FLIT) \
    .NAME``_tvalid(VALID), .NAME``_tready(READY), \
    .NAME``_tdata(FLIT[127:0]), .NAME``_tlast(FLIT[128]), .NAME``_tuser(FLIT[129])

    // An input that is not named here is free.
    sw_port dut (
        .clk, .rst, .req_in_tready(in_ready[0]), .rsp_in_tready(in_ready[1]),
        `STREAM(req_from_plane, plane_valid[0], plane_ready[0], plane_flit[0]),
        `STREAM(rsp_from_plane, plane_valid[1], plane_ready[1], plane_flit[1]),
        `STREAM(req_out, out_valid[0], out_ready[0], out_flit[0]),
        `STREAM(rsp_out, out_valid[1], out_ready[1], out_flit[1]));

`ifdef UNSUPERVISED
    localparam IS_SUPERVISED = 0;
    wire is_cut_off = 0, connects = 0;
`else
    localparam IS_SUPERVISED = 1;
    // As `PORT_STATUS` shows it.
    (* probe = "dut.u_border.u_supervisor.cut_off" *) wire is_cut_off;
    (* probe = "dut.u_border.u_supervisor.connects" *) wire connects;
`endif

`ifdef WITH_ECC
    (* probes = "dut.u_refusals.u_waiting" *) steady_head #(36) of_refusals (.*);
    (* probe = "dut.stops" *) wire stops;
    always @* if (started) assume (!stops);
`endif

    reg [1:0] was_stalled;
    reg just_connected;
    always @(posedge clk) begin
        was_stalled <= rst ? 0 : out_valid & ~out_ready;
        just_connected <= !rst && connects;
    end

    wire [1:0] adds_other_than_zeros;
    for (genvar each = 0; each < 2; each++) begin : stream
        reg plane_waits;
        reg [129:0] last_from_plane;
        assign plane_valid[each] = plane_waits || !plane_pauses[each];
        assign plane_flit[each] = plane_waits ? last_from_plane : any_flit[each];
        always @(posedge clk) begin
            plane_waits <= !rst && plane_valid[each] && !plane_ready[each];
            last_from_plane <= plane_flit[each];
        end

        // `connect` follows a reset of the neighbour.
        wire [129:0] flit = out_flit[each];
        stream_contract contract (
            .clk, .rst(rst || connects), .tvalid(out_valid[each]), .tready(out_ready[each]),
            .tdata(flit[127:0]), .tlast(flit[128]), .tuser(flit[129]));

        wire is_new = out_valid[each] && !was_stalled[each];
        assign adds_other_than_zeros[each] = is_new && (flit[127:0] != 0 || flit[128] != flit[129]);
    end

    wire shows_stale_data =
        (!out_valid[0] && out_flit[0] != 0) || (!out_valid[1] && out_flit[1] != 0);

    always @* if (started) begin
        deaf_when_cut_off: assert (!is_cut_off || in_ready == 0);
        only_a_remnant: assert (!is_cut_off || adds_other_than_zeros == 0);
        remnants_dropped: assert (!just_connected || out_valid == 0);
        zero_when_idle: assert (!IS_SUPERVISED || !shows_stale_data);

        both_taken_after_stall: cover (&(was_stalled & out_valid & out_ready));
        held_in_cut_off: cover (!IS_SUPERVISED || (is_cut_off && was_stalled != 0));
        dropped: cover (!IS_SUPERVISED || (just_connected && was_stalled != 0));
    end
endmodule

// A FIFO's head, after its correction, stays until the next load. A solver sees this at once only
// when it is asked nothing else.
module steady_head #(parameter WIDTH = 1) (
    input wire clk
);
    (* probe = "u_words_codec.read" *) wire loads;
    (* probe = "offering" *) wire offers;
    (* probe = "u_words_codec.read_data" *) wire [WIDTH-1:0] head;
    (* probe = "u_words_codec.failed" *) wire failed;
    reg stays = 0;
    reg [WIDTH:0] earlier;
    always @(posedge clk) {stays, earlier} <= {!loads, failed, head};
    always @* if (stays && offers) assert ({failed, head} == earlier);
endmodule
