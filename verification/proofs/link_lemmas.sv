// All the lemmas, in the order in which they are solved. Each assertion has a fixed cost, so easy
// ones are joined.
`default_nettype none

module link_lemmas (
    input wire clk, rst, is_claimed, near_has_begun, far_has_begun, watches_responses, takes,
    input user_t near_user, far_user,
    input flight_t flight_out, flight_back,
    input counts_t counts,
    input buffer_t buffer,
    input watched_t promised,
    // The register behind the buffer holds that flit.
    input wire offers_promised,
    input wire [FILL_BITS:0] undelivered,
    output wire [FILL_BITS - 1:0] in_flight
);
    history_t history;
    replay_t replay;
    traffic_t traffic, traffic_back;
    (* probes = "near.dut" *) sender_lemmas near_sender (
        .has_begun(near_has_begun), .user(near_user), .flight(flight_out), .*);
    (* probes = "far.dut" *) sender_lemmas far_sender (
        .has_begun(far_has_begun), .user(far_user), .flight(flight_back), .history(),
        .replay(), .traffic(traffic_back), .*);

    wire far_is_in_step, near_is_in_step, is_tally_right;
    tally_t tally;
    (* probes = "far.dut" *) alignment far_alignment (.traffic, .is_right(far_is_in_step));
    (* probes = "near.dut" *) alignment near_alignment (
        .traffic(traffic_back), .is_right(near_is_in_step));
    class_tally class_tally (.is_right(is_tally_right), .*);
    always @* if (is_claimed) assert (flight_out.is_crc_complete && flight_back.is_crc_complete
        && far_is_in_step && near_is_in_step && is_tally_right);

    // Behind the buffer is a register. To the other lemmas, a flit in that has been delivered.
    watched_t watched;
    wire is_leaving = buffer.is_leaving, is_watched_leaving = is_leaving && promised.ahead == 0;
    wire [FILL_BITS - 1:0] outstanding = undelivered - is_leaving;
    always @* begin
        watched = promised;
        watched.is_under_way = promised.is_under_way && !is_watched_leaving;
        watched.ahead = promised.ahead - is_leaving;
    end

    role_t coming;
    wire is_tainted = flight_out.is_tainted;
    acceptance_lemmas acceptance (.used(buffer.used), .*);
    report_lemmas reports (.has_popped(buffer.has_popped), .*);
    buffer_lemmas queue (.*);
    always @* if (is_claimed) assert (undelivered == 32'(outstanding) + is_leaving
        && (!promised.is_under_way || promised.ahead < undelivered)
        && (!promised.is_under_way || !is_watched_leaving || offers_promised));
endmodule
