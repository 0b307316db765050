// The counts of the watched class, and why what the far end reports of them can be trusted.
`default_nettype none

typedef struct packed {
    // Of the near end. Its positions count both classes.
    count_t sent, position, acknowledged, limit, spent;
    // Of the far end: the position that it needs, its own limit, and the flits of accepted packets.
    count_t needed, granted;
    logic [FILL_BITS - 1:0] buffered;
} counts_t;

// The flit that is followed from user to user.
typedef struct packed {
    logic is_under_way;
    // The flits of its class that must be delivered before it.
    logic [FILL_BITS:0] ahead;
    count_t position;
    role_t role;
    // The bits that are followed, and their values.
    logic [127:0] mask, data;
} watched_t;

// For each age from 1, the flits of the watched class that are no older.
typedef logic [DEPTH * FILL_BITS - 1:0] tally_t;

module class_counts (
    input wire watches_responses, far_has_begun, has_popped,
    input wire [FILL_BITS - 1:0] buffered,
    output counts_t counts
);
    (* probe = "near.dut.u_replay.sent" *) wire [11:0] sent;
    (* probe = "near.dut.u_replay.position" *) wire [11:0] position;
    (* probe = "near.dut.u_replay.acknowledged" *) wire [11:0] acknowledged;
    (* probe = "near.dut.u_credits_0.limit" *) wire [11:0] request_limit;
    (* probe = "near.dut.u_credits_1.limit" *) wire [11:0] response_limit;
    (* probe = "near.dut.u_credits_0.spent" *) wire [11:0] requests_spent;
    (* probe = "near.dut.u_credits_1.spent" *) wire [11:0] responses_spent;
    (* probe = "far.dut.u_receiver.needed" *) wire [11:0] needed;
    (* probe = "far.dut.limits_0" *) wire [11:0] requests_granted;
    (* probe = "far.dut.limits_1" *) wire [11:0] responses_granted;

    // Until the far end begins, all credit is yet to be returned.
    wire [11:0] granted = !far_has_begun ? DEPTH
        : (watches_responses ? responses_granted : requests_granted) + has_popped;
    assign counts = {
        sent, position, acknowledged,
        watches_responses ? {response_limit, responses_spent} : {request_limit, requests_spent},
        needed, granted, buffered};
endmodule

// Kept in registers, since a step of a sum over the history would be hard to solve.
module class_tally (
    input wire clk, rst, watches_responses, takes,
    input user_t near_user,
    input history_t history,
    output tally_t tally,
    output wire is_right
);
    wire [(DEPTH + 1) * FILL_BITS - 1:0] from_zero = {tally, FILL_BITS'(0)};
    wire [DEPTH - 1:0] adds_up;
    for (genvar at = 0; at < DEPTH; at++) begin : each_age
        role_t role;
        assign role = history[at * ROLE_BITS +: ROLE_BITS];
        wire [FILL_BITS - 1:0] newer = from_zero[at * FILL_BITS +: FILL_BITS];
        reg [FILL_BITS - 1:0] count;
        always @(posedge clk) count <= rst ? 0 : near_user.role.is_flit ? newer + takes : count;
        assign tally[at * FILL_BITS +: FILL_BITS] = count;
        assign adds_up[at] = count <= at + 1
            && count == newer + (role.is_flit && role.is_response == watches_responses);
    end
    assign is_right = &adds_up;
endmodule

// What the far end has said is, on its way back, only a little out of date. So the near end holds
// no credit that it should not, and forgets only whole packets that were accepted.
module report_lemmas (
    input wire is_claimed, watches_responses, near_has_begun, far_has_begun, has_popped,
    input user_t near_user,
    input traffic_t traffic_back,
    input history_t history,
    input counts_t counts,
    input wire [FILL_BITS - 1:0] outstanding
);
    (* probe = "near.dut.receiver_heard" *) wire [3:0] heard;
    (* probe = "near.dut.receiver_news" *) wire [39:0] news;
    (* probe = "near.dut.u_sender.remaining" *) wire [4:0] remaining;
    (* probe = "near.dut.u_credits_0.enough" *) wire may_request;
    (* probe = "near.dut.u_credits_1.enough" *) wire may_respond;

    // For each word under way, and last for the news that the near end has drawn from one.
    wire [STAGES:0] has_acknowledged, has_limit, is_acknowledged_right, is_limit_right;
    wire [STAGES * 12 + 11:0] acknowledged, limit;
    for (genvar at = 0; at < STAGES; at++) begin : each_word
        tag_t tag;
        assign tag = traffic_back.tags[at * TAG_BITS +: TAG_BITS];
        wire [127:0] word = traffic_back.words[at * 128 +: 128];
        wire reports = traffic_back.is_sound[at] && !tag.role.is_body;
        wire is_header = tag.role.is_flit, says_up = word[5:4] == UP;
        wire [1:0] topic = tag.turn + 2'd1;
        wire [11:0] value = word[93:82];
        assign has_acknowledged[at] = reports && (is_header ? topic == 1 : says_up);
        assign has_limit[at] = reports && (is_header ? topic == 2 + watches_responses : says_up);
        assign acknowledged[at * 12 +: 12] = is_header ? value : word[31:20];
        assign limit[at * 12 +: 12] =
            is_header ? value : watches_responses ? word[55:44] : word[43:32];
    end
    assign {has_acknowledged[STAGES], acknowledged[STAGES * 12 +: 12]} = {heard[1], news[15:4]};
    assign {has_limit[STAGES], limit[STAGES * 12 +: 12]} =
        watches_responses ? {heard[3], news[39:28]} : {heard[2], news[27:16]};

    wire [11:0] unaccepted = counts.sent - counts.needed;
    for (genvar at = 0; at <= STAGES; at++) begin : each_report
        wire [11:0] age = counts.sent - acknowledged[at * 12 +: 12];
        wire [11:0] lag = counts.granted - limit[at * 12 +: 12];
        wire [4:0] owed;
        recall of_report (.history, .age, .owed);
        assign is_acknowledged_right[at] = !has_acknowledged[at]
            || (age >= unaccepted && age <= DEPTH + at + 1 && owed == 0);
        assign is_limit_right[at] = !has_limit[at] || (has_popped <= lag && lag <= at + 1 + has_popped);
    end

    wire [4:0] owed_at_acknowledged, owed_at_position;
    recall of_acknowledged (
        .history, .age(12'(counts.sent - counts.acknowledged)), .owed(owed_at_acknowledged));
    recall of_position (
        .history, .age(12'(counts.sent - counts.position)), .owed(owed_at_position));
    wire starts_at_zero = (near_has_begun || {counts.limit, counts.spent} == 0)
        && (far_has_begun || {counts.needed, counts.buffered, has_popped} == 0);
    wire [11:0] held = counts.limit - counts.spent;
    wire may_begin = watches_responses ? may_respond : may_request;
    wire [4:0] promised = watches_responses ? near_user.response_owed : near_user.request_owed;

    always @* if (is_claimed) begin
        assert (&is_acknowledged_right && &is_limit_right);
        assert (starts_at_zero && owed_at_acknowledged == 0 && remaining == owed_at_position);
        assert (12'(counts.granted - counts.spent) + outstanding == DEPTH
            && held >= promised && held <= DEPTH && (!may_begin || held > LONGEST_BODY)
            && (!has_popped || counts.granted != counts.limit));
    end
endmodule
