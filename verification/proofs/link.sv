// Two link layers and a cable each way that may lose or corrupt any word. Both users send and stall
// at will, and either end may be cut off, kept down or given another time-out and tries in any
// cycle. One class, which may be either, is followed from the near end to the far end. The ends are
// alike, so the same holds the other way. No count is bounded, so it holds through every wrap.
//
// Assumed:
// - Corruption is detected: a receiver's CRC check fails if a word that it covers was corrupted.
//   That is the only `assume`, in `cable`.
// - A cable delays each word by `CABLE` cycles. A lost word is a cycle without `rx_valid`.
// - Users send well-formed packets without a gap, as `packet_source` makes them.
// - Both ends and the cables are reset together.
//
// The claim lasts through a link's going down. It ends when an end starts again from there, which
// forgets packets by design, and begins anew at a reset.
//
// Left out: FEC, ECC, what the CRC computes, a header's `link` bits, data bits that are not in
// `WATCHED_BITS`, and that a packet ever arrives.
`default_nettype none

module harness (
    input wire clk,
    input wire [1:0] resets,
    input wire skips
);
    wire rst, started;
    power_up power_up (.again(&resets), .*);

    pins_t near_tx, near_rx, far_tx, far_rx;
    user_t near_user, far_user;
    flight_t flight_out, flight_back;
    link_end near (.tx(near_tx), .rx(near_rx), .user(near_user), .*);
    link_end far (.tx(far_tx), .rx(far_rx), .user(far_user), .*);
    (* probes = "far.dut" *) cable cable_out (.tx(near_tx), .rx(far_rx), .flight(flight_out), .*);
    (* probes = "near.dut" *) cable cable_back (
        .tx(far_tx), .rx(near_rx), .flight(flight_back), .*);

    (* probe = "near.dut.lifecycle_restart" *) wire near_begins;
    (* probe = "far.dut.lifecycle_restart" *) wire far_begins;
    reg near_has_begun, far_has_begun, is_over;
    always @(posedge clk) begin
        near_has_begun <= !rst && (near_has_begun || near_begins);
        far_has_begun <= !rst && (far_has_begun || far_begins);
        is_over <= !rst
            && (is_over || (near_has_begun && near_begins) || (far_has_begun && far_begins));
    end
    wire is_claimed = started && !is_over;

    reg watches_responses;
    always @(posedge clk) watches_responses <= watches_responses;
    wire takes = near_user.role.is_flit && near_user.role.is_response == watches_responses;
    wire delivers = watches_responses ? far_user.gets_response : far_user.gets_request;
    beat_t delivered;
    assign delivered = watches_responses ? far_user.response : far_user.request;
    buffer_t requests, responses, buffer;
    (* probes = "far.dut.u_buffers_0" *) buffer_probes request_buffer (.buffer(requests));
    (* probes = "far.dut.u_buffers_1" *) buffer_probes response_buffer (.buffer(responses));
    assign buffer = watches_responses ? responses : requests;
    counts_t counts;
    class_counts class_counts (.buffered(buffer.kept), .has_popped(buffer.has_popped), .*);

    // One flit at a time is watched, which may be any. It must come out after those ahead of it.
    reg [FILL_BITS:0] outstanding, ahead;
    reg is_watching;
    count_t position;
    role_t role;
    reg [127:0] data;
    wire delivers_watched = delivers && is_watching && ahead == 0;
    always @(posedge clk) begin
        outstanding <= rst ? 0 : outstanding + takes - delivers;
        is_watching <= !rst && (is_watching ? !delivers_watched : takes && !skips);
        ahead <= (is_watching ? ahead : outstanding) - delivers;
        if (!is_watching) {position, role, data} <= {counts.sent, near_user.role, near_user.data};
    end
    wire [127:0] mask = (`WATCHED_BITS) & {{46{role.is_body}}, {82{1'b1}}};
    watched_t promised;
    assign promised = {is_watching, ahead, position, role, mask, data & mask};
    wire offers_promised = (delivered.tdata & mask) == promised.data
        && delivered.tlast == (role.left == 0) && delivered.tuser == role.poison;

    // The flits of the class that the near end has sent and the far end has yet to accept.
    wire [FILL_BITS - 1:0] in_flight;
    link_lemmas lemmas (.undelivered(outstanding), .*);

    (* probe = "near.dut.u_sender.is_lost" *) wire finds_no_header;
    (* probe = "near.dut.u_sender.resend" *) wire resends;
    (* probe = "far.dut.u_receiver.wanted" *) wire has_flit_to_store;
    (* probe = "far.dut.u_receiver.is_response" *) wire stores_response;
    (* probe = "far.dut.u_receiver.is_full" *) wire is_full;
    wire stores = has_flit_to_store && stores_response == watches_responses;
    wire [11:0] held = counts.limit - counts.spent, returning = counts.granted - counts.limit;
    wire [11:0] unaccepted = counts.sent - counts.needed;
    wire [11:0] unacknowledged = counts.sent - counts.acknowledged;
    wire [11:0] to_resend = counts.sent - counts.position;

    reg has_replayed, has_wrapped;
    always @(posedge clk) begin
        has_replayed <= is_watching && (has_replayed || (resends && counts.position == position));
        has_wrapped <= !rst && (has_wrapped || &counts.sent);
    end

    always @* if (is_claimed) begin
        // The sum has 32 bits, so no part can make up for another by being negative.
        credits_conserved: assert (held + in_flight + counts.buffered + returning == DEPTH);
        if (stores) never_overflows: assert (!is_full);
        kept_until_accepted: assert (unaccepted <= unacknowledged && unacknowledged <= DEPTH);
        replays_from_header: assert (!finds_no_header);
        if (delivers) only_once: assert (outstanding != 0);
        if (delivers_watched) in_order: assert (offers_promised);

        credit_everywhere: cover (held != 0 && in_flight != 0 && counts.buffered != 0
            && returning != 0);
        buffer_full: cover (counts.buffered == DEPTH);
        corrupted_flit_stored: cover (stores && flight_out.is_tainted);
        replay_begun: cover (resends);
        repeat_sent: cover (resends && to_resend > unaccepted);
`ifdef THROUGH_WRAP
        // A flit whose position was used once before.
        watched_delivered: cover (delivers_watched && has_wrapped && position < DEPTH);
`else
        watched_delivered: cover (delivers_watched && has_replayed);
`endif
    end
endmodule
