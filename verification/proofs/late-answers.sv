// A home with two slots, whose stamp is only the slot's number: it comes round at every second
// request. One member is watched. It answers each copy at most once, after any time and in any
// order, and forgets them all when software says that it was reset. Requests, time-outs, tables and
// all other members' answers are free.
//
// Assumed: `BOOT` stays 0, and a tenant with requests has a partition. A member's reset finds none
// of its answers on the way, and loses the copies that are.
// Left out: ECC, ports that go down, the data, and that a response ever comes.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    input wire any_member, pauses, continues, is_foreign, any_tenant, any_slot,
    input wire [127:0] any_flit, any_request
);
    wire rst, started;
    power_up power_up (.*);

    reg watched;
    always @(posedge clk) if (!started) watched <= any_member;

    // By tenant, and then by slot: the copies that the member holds, and those of them whose
    // request has had its response.
    reg [1:0][1:0] holds, is_late;

    reg is_mid_answer;
    wire is_tenant = `TENANTS > 0 && any_tenant;
    wire offers = !pauses && (is_mid_answer || is_foreign || holds[is_tenant][any_slot]);
    wire answers = offers && !is_mid_answer && !is_foreign;
    reg [127:0] answer, request;
    always @* begin
        answer = any_flit;
        answer[43] = 1;
        if (is_foreign) answer[18:9] = !watched;
        else {answer[89:82], answer[56:47], answer[38:29], answer[18:9]} =
            {7'd0, is_tenant, 10'd0, 9'd0, any_slot, 9'd0, watched};
        request = any_request;
        request[89:83] = 0;
    end
    always @(posedge clk) is_mid_answer <= !rst && (offers ? continues : is_mid_answer);

    // An input that is not named here is free.
    wire is_ticket;
    wire [1:0] outputs;
    wire [19:0] stamp;
    sw_engine dut (
        .clk, .rst, .number(7'd0), .flit(request), .roll_gone(2'd0), .roll_leaving(2'd0),
        .from_plane_tvalid(offers), .from_plane_tdata(answer), .from_plane_tlast(!continues),
        .multicast_ticket(is_ticket), .multicast_outputs(outputs), .multicast_stamp(stamp));

    (* probe = "dut.u_opener.opening_valid" *) wire opens;
    (* probe = "dut.u_opener.opening_members" *) wire [1:0] members;
    (* probe = "dut.u_opener.opening_addressing" *) wire [29:0] addressing;
    (* probe = "dut.u_closer.responds" *) wire responds;
    (* probe = "dut.u_closer.released" *) wire is_released;
    (* probe = "dut.u_closer.shunned" *) wire is_shunned;
    (* probe = "dut.u_collector.record" *) wire joins;
    (* probe = "dut.u_collector.stray" *) wire strays;
    (* probe = "dut.u_tally.viewed" *) wire joined_slot;
    (* probe = "dut.u_debts.reset_member" *) wire [1:0] reset_members;
    (* probe = "dut.u_debts.u_owed.positive" *) wire [1:0] suspects;
    (* probe = "dut.u_settings.boot" *) wire [7:0] boot;

    // The requests, by slot.
    reg newest, oldest;
    reg [1:0] asks_member, tenants;
    wire is_reset = reset_members[watched];
    wire slot = stamp[0];
    wire gets_copy = is_ticket && outputs != 0 && asks_member[slot] && !is_reset;
    always @(posedge clk) begin
        if (answers) {holds[is_tenant][any_slot], is_late[is_tenant][any_slot]} <= 0;
        if (gets_copy) holds[tenants[slot]][slot] <= 1;
        for (int tenant = 0; tenant < 2; tenant++)
            if (responds && holds[tenant][oldest] && !(answers && is_tenant == tenant && any_slot == oldest))
                is_late[tenant][oldest] <= 1;
        if (is_reset) {holds, is_late, asks_member} <= 0;
        if (opens) {asks_member[newest], tenants[newest]} <= {members[watched], `TENANTS > 0 && addressing[22]};
        {newest, oldest} <= {newest ^ opens, oldest ^ is_released};
        if (rst) {holds, is_late, asks_member, newest, oldest} <= 0;
    end

    // The latest answer, and how many cycles the home may yet take over the member's.
    reg is_members, is_stale, its_tenant, its_slot;
    reg [2:0] settling;
    always @(posedge clk) begin
        if (responds && its_slot == oldest) is_stale <= 1;
        if (offers && !is_mid_answer) begin
            {is_members, its_tenant, its_slot} <= {answers, is_tenant, any_slot};
            is_stale <= is_late[is_tenant][any_slot] || (responds && any_slot == oldest);
        end
        settling <= {settling[1:0], answers || (is_members && is_mid_answer)};
        if (rst) {is_members, settling} <= 0;
    end
    wire is_settled = settling == 0;

    always @* if (started) assume (boot == 0 && (!is_reset || (is_settled && !answers)));
`ifdef ISOLATES
    (* probe = "dut.u_tenancies_0.housed" *) wire [1:0] housed;
    reg has_opened;
    always @(posedge clk) has_opened <= !rst && (has_opened || opens);
    always @* if (started && (opens || has_opened)) assume (&housed);
    (* probe = "dut.u_tenancies_0.emptied" *) wire is_emptied;
    always @* if (started) assume (!is_emptied);
`endif

    reg was_suspect, was_shunned;
    always @(posedge clk) begin
        was_suspect <= !rst && !is_reset && (was_suspect || suspects[watched]);
        was_shunned <= !rst && (was_shunned || is_shunned);
    end

    always @* if (started) begin
        if (gets_copy) fresh_stamp: assert (!holds[tenants[slot]][slot]);
        if (joins && is_members) own_request:
            assert (!is_stale && joined_slot == its_slot && tenants[its_slot] == its_tenant);
        if (holds == 0 && is_settled) caught_up: assert (!suspects[watched]);

        refused: cover (was_shunned && suspects[watched]);
        late_answer: cover (strays && is_members && is_stale);
        asked_again: cover (was_suspect && gets_copy && !suspects[watched]);
    end
endmodule
