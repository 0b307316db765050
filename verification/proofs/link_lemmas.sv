// All the lemmas, in the order in which they are solved. Each assertion has a fixed cost, so easy
// ones are joined.
`default_nettype none

module link_lemmas (
    input wire clk, rst, is_claimed, near_has_begun, far_has_begun, watches_responses, takes,
    input user_t near_user, far_user,
    input flight_t flight_out, flight_back,
    input counts_t counts,
    input watched_t watched,
    input wire [FILL_BITS - 1:0] outstanding,
    output wire [FILL_BITS - 1:0] in_flight
);
    history_t history;
    traffic_t traffic, traffic_back;
    (* probes = "near.dut" *) sender_lemmas near_sender (
        .has_begun(near_has_begun), .user(near_user), .flight(flight_out), .*);
    (* probes = "far.dut" *) sender_lemmas far_sender (
        .has_begun(far_has_begun), .user(far_user), .flight(flight_back), .history(),
        .traffic(traffic_back), .*);

    wire far_is_in_step, near_is_in_step, is_tally_right;
    tally_t tally;
    (* probes = "far.dut" *) alignment far_alignment (.traffic, .is_right(far_is_in_step));
    (* probes = "near.dut" *) alignment near_alignment (
        .traffic(traffic_back), .is_right(near_is_in_step));
    class_tally class_tally (.is_right(is_tally_right), .*);
    always @* if (is_claimed) assert (flight_out.is_crc_complete && flight_back.is_crc_complete
        && far_is_in_step && near_is_in_step && is_tally_right);

    buffer_t requests, responses, buffer;
    (* probes = "far.dut.u_buffers_0" *) buffer_probes request_buffer (.buffer(requests));
    (* probes = "far.dut.u_buffers_1" *) buffer_probes response_buffer (.buffer(responses));
    assign buffer = watches_responses ? responses : requests;

    role_t coming;
    wire is_tainted = flight_out.is_tainted;
    acceptance_lemmas acceptance (.used(buffer.used), .*);
    report_lemmas reports (.*);
    buffer_lemmas queue (.*);
endmodule
