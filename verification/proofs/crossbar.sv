// A crossbar plane with multicast, from any contents of its RAMs, under any traffic, stalls and
// resets. A flow is the unicast packets, or else the multicast copies, from one input to one
// output. Any one flow is watched, and any one flit in it: if that enters as flit k of the flow's
// packet n, then so it must leave.
//
// Assumed, of each input, as a port's ingress and group engine provide:
// - A flit is written only while `free` is not zero. A discard may come at any time.
// - A packet has at most 17 flits, and a unicast one names an output that exists.
// - A multicast packet is queued only while `level` is below 19.
// - A ticket comes only for a multicast packet that was queued in an earlier cycle and has none.
// Left out: ECC, a plane without multicast, that a waiting packet is ever served, and the order
// between two flows. A packet longer than `input_flits` never gets in. With `few_bits`, only
// three of a flit's 128 bits are compared, and its marks.
`default_nettype none
import plane::*;

module harness (
    input wire clk,
    input wire again,
    // Ways to depart from a flood of unicast packets of two flits.
    input wire [N-1:0] pauses, discards, other_length, diverts, delays_ticket, stalls,
    input wire [N-1:0][PORT_BITS-1:0] any_output,
    input wire [N-1:0][N-1:0] spared_outputs, multicast_held_back,
    input wire [N-1:0][127:0] enqueue_flit,
    input wire [N-1:0] enqueue_poison,
    input wire [N-1:0][19:0] multicast_stamp,
    // What to watch.
    input wire [PORT_BITS-1:0] any_source, any_target,
    input wire any_kind, skips_flit
);
    wire rst, started;
    power_up power_up (.*);

    wire [N-1:0] enqueue_valid, enqueue_last, enqueue_discard, enqueue_awaits_ticket, multicast_ticket;
    wire [N-1:0][PORT_BITS-1:0] enqueue_output;
    wire [N-1:0][COUNT_BITS-1:0] enqueue_free;
    wire [N-1:0][4:0] multicast_level;
    wire [N-1:0][N-1:0] multicast_outputs = ~spared_outputs;
    wire [N-1:0] out_tvalid, out_tlast, out_tuser, out_tready = ~stalls;
    wire [N-1:0][127:0] out_tdata;
    sw_plane dut (
        .multicast_halted(), .multicast_leaves(),
        .injections(), .input_healths(), .output_healths(), .*);

    // By input: the flits of the packet that is entering, and the packets that await a ticket.
    reg [N-1:0][COUNT_BITS-1:0] written, unticketed;
    wire [N-1:0] writes = enqueue_valid & ~enqueue_discard, completes = writes & enqueue_last;
    wire [N-1:0] undoes = enqueue_valid & enqueue_discard;
    for (genvar i = 0; i < N; i++) begin : sender
        wire has_room = enqueue_free[i] != 0 && written[i] < MAX_PACKET_FLITS;
        assign enqueue_valid[i] = !pauses[i] && (discards[i] || has_room);
        assign enqueue_discard[i] = discards[i];
        assign enqueue_last[i] = (written[i] != 0) ^ other_length[i];
        assign enqueue_awaits_ticket[i] = diverts[i] && multicast_level[i] < MULTICAST_PACKETS;
        assign enqueue_output[i] =
            completes[i] && !enqueue_awaits_ticket[i] && any_output[i] >= N ? 0 : any_output[i];
        assign multicast_ticket[i] = unticketed[i] != 0 && !delays_ticket[i];
        always @(posedge clk) begin
            written[i] <= rst || completes[i] || undoes[i] ? 0 : written[i] + writes[i];
            unticketed[i] <= rst ? 0
                : unticketed[i] + (completes[i] && enqueue_awaits_ticket[i]) - multicast_ticket[i];
        end
    end

    // By output. The pins do not say where a flit is from, so the lemmas do. A wrong answer could
    // only break a property, since it is the same whichever flow is watched.
    wire [N-1:0][ORIGIN_BITS-1:0] origin;
    // The flits of the packet that is leaving, and their origin.
    reg [N-1:0][COUNT_BITS-1:0] taken;
    reg [N-1:0][ORIGIN_BITS-1:0] taken_from;
    for (genvar o = 0; o < N; o++) begin : receiver
        always @(posedge clk) begin
            if (out_tvalid[o] && out_tready[o]) begin
                taken[o] <= out_tlast[o] ? 0 : taken[o] + 1;
                taken_from[o] <= origin[o];
            end
            if (rst) taken[o] <= 0;
        end
    end

    plane::watched_t watched;
    wire [OWED_BITS-1:0] owed;
    wire offers_flow, offers_watched;
    ledger ledger (.*);

    wire [N-1:0] output_is_empty, input_is_idle, has_ticket, asks_for_target;
    plane_lemmas lemmas (.*);

    reg [BEAT_BITS-1:0] offered;
    reg [N-1:0] interleaves, leaks;
    always @* begin
        offered = 0;
        for (int p = 0; p < N; p++) begin
            if (watched.target == p) offered = {out_tuser[p], out_tlast[p], out_tdata[p]};
            interleaves[p] = out_tvalid[p]
                && (origin[p][PORT_BITS-1:0] >= N || (taken[p] != 0 && origin[p] != taken_from[p]));
            leaks[p] = input_is_idle[p] && enqueue_free[p] + written[p] != SLOTS;
        end
    end
    wire is_at_input = owed != 0 && output_is_empty[watched.target];

    always @* if (started) begin
        no_interleaving: assert (interleaves == 0);
        no_leak: assert (leaks == 0);
        if (watched.is_copy) begin
            if (offers_flow) no_extra_copy: assert (owed != 0);
            if (offers_watched) copies_in_order: assert (is_same(offered, watched.expected));
            if (is_at_input) no_lost_copy: assert (has_ticket[watched.source]);
        end else begin
            if (offers_flow) no_extra_packet: assert (owed != 0);
            if (offers_watched) packets_in_order: assert (is_same(offered, watched.expected));
            if (is_at_input) no_lost_packet: assert (asks_for_target[watched.source]);
        end

        long_packet: cover (offers_watched && !watched.is_copy && watched.index == 2 && owed > 1);
        long_copy: cover (offers_watched && watched.is_copy && watched.index == 2 && owed > 1);
        packet_waits: cover (is_at_input && !watched.is_copy);
        copy_waits: cover (is_at_input && watched.is_copy);
        copies_at_once: cover (offers_watched && watched.is_copy && watched.index != 0
            && &out_tvalid[1:0] && origin[0] == origin[1] && origin[0][PORT_BITS]);
        contended: cover (watched.target == 0 && asks_for_target[0] && asks_for_target[1]
            && out_tvalid[0] && taken[0] != 0);
        emptied: cover (offers_flow && input_is_idle[watched.source]);
    end
endmodule
