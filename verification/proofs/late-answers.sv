// A home with two slots, whose stamp is only the slot's number: it comes round at every second
// request. One member is watched. It answers each copy at most once, after any time and in any
// order, and forgets them all when software says that it was reset. Requests, time-outs, tables and
// all other members' answers are free.
//
// Assumed: `BOOT` stays 0, and no tenant's partition is emptied. A member's reset finds none
// of its answers on the way, and loses the copies that have been made. No request lacks lines,
// which two slots cannot use up.
// Left out: ECC, ports that go down, the data, and that a response ever comes.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    input wire any_member, any_tenant, other_slot,
    // Ways to depart from a stream of multicasts that the member answers in fits.
    input wire changes_pace, continues, is_foreign, pauses, garbles, stalls, meddles,
    input wire [61:0] any_access,
    input wire [127:0] any_flit, any_request
);
    wire rst, started;
    power_up power_up (.*);

    reg watched;
    always @(posedge clk) if (!started) watched <= any_member;

    // By tenant, and then by slot: the copies that the member holds, and those of them whose
    // request has had its response.
    reg [3:0] holds, is_late;

    reg [5:0] cycle;
    always @(posedge clk) cycle <= rst ? 0 : cycle + 1;
    wire speaks = cycle[5] != changes_pace, any_slot = cycle[0] != other_slot;
    reg is_mid_answer;
    wire is_tenant = `TENANTS > 0 && any_tenant;
    wire offers = speaks && (is_mid_answer || is_foreign || holds[{is_tenant, any_slot}]);
    wire answers = offers && !is_mid_answer && !is_foreign;
    reg [127:0] answer;
    always @* begin
        answer = any_flit;
        answer[43] = 1;
        if (is_foreign) answer[18:9] = !watched;
        else {answer[89:82], answer[56:47], answer[38:29], answer[18:9]} =
            {7'd0, is_tenant, 10'd0, 9'd0, any_slot, 9'd0, watched};
    end
    always @(posedge clk) is_mid_answer <= !rst && (offers ? continues : is_mid_answer);

    // Random accesses would hardly ever set a group up. These do, in the first cycles.
    localparam GROUP_TIMEOUT = 35, PORT_LIST = 66, MEMBER = 67, GROUP = 68, PARTITION = 74;
    function automatic [61:0] write(input [6:0] register, input [11:0] entry, input [31:0] data);
        write = {2'b01, 9'd0, register, entry, data};
    endfunction
    reg [2:0] step;
    reg [61:0] planned;
    always @(posedge clk) step <= rst ? 0 : step + (step != 7);
    always @* case (step)
        0: planned = write(GROUP, 0, 1 << watched);
        1: planned = write(MEMBER, watched, 1 << 10);
        2: planned = write(PORT_LIST, 0, 1 << 8);
        3: planned = write(PARTITION, 0, 1);
        4: planned = write(PARTITION, 4, 1);
        5: planned = write(GROUP_TIMEOUT, 0, 4);
        default: planned = 0;
    endcase

    // An input that is not named here is free.
    wire gives_ticket;
    wire [21:0] ticket;
    sw_engine dut (
        .clk, .rst, .number(7'd0), .roll_gone(2'd0),
        .access(meddles ? any_access : planned), .rsp_out_tready(!stalls),
        .port_is_header(!pauses), .port_queued(meddles ? any_request[127] : step == 7 && !pauses),
        .port_flit(garbles ? any_request : 128'd6),
        .from_plane_tvalid(offers), .from_plane_tdata(answer), .from_plane_tlast(!continues),
        .multicast_ticket(gives_ticket), .multicast_outputs(ticket[21:20]),
        .multicast_stamp(ticket[19:0]));

    // A copy counts as made in the cycle before its ticket.
    (* probe = "dut.u_walker.done" *) wire is_ticket;
    (* probe = "dut.u_walker.outputs" *) wire [1:0] outputs;
    (* probe = "dut.u_walker.stamp" *) wire [19:0] stamp;
    reg was_ticket;
    reg [21:0] made;
    always @(posedge clk) {was_ticket, made} <= {!rst && is_ticket, outputs, stamp};
    always @* if (started) assert (gives_ticket == was_ticket && (!was_ticket || ticket == made));

    (* probe = "dut.u_opener.opening_valid" *) wire opens;
    (* probe = "dut.u_opener.opening_members" *) wire [1:0] members;
    (* probe = "dut.u_opener.opening_addressing" *) wire [29:0] addressing;
    (* probe = "dut.u_closer.responds" *) wire responds;
    (* probe = "dut.u_closer.released" *) wire is_released;
    (* probe = "dut.u_opener.opening_is_rationed" *) wire lacks_lines;
    (* probe = "dut.u_closer.last_outcome" *) wire [2:0] outcome;
    (* probe = "dut.u_collector.record" *) wire joins;
    (* probe = "dut.u_collector.stray" *) wire strays;
    (* probe = "dut.u_tally.slots_2" *) wire joined_slot;
    (* probe = "dut.u_debts.reset_member" *) wire [1:0] reset_members;
    (* probe = "dut.u_debts.u_owed.positive" *) wire [1:0] suspects;
    (* probe = "dut.u_settings.boot" *) wire [7:0] boot;

    // The requests, by slot.
    reg newest, oldest;
    reg [1:0] asks_member, tenants, is_walked;
    wire is_reset = reset_members[watched];
    wire slot = stamp[0];
    wire gets_copy = is_ticket && outputs != 0 && asks_member[slot];
    wire [3:0] given = answers ? 4'd1 << {is_tenant, any_slot} : 0;
    wire [3:0] taken = gets_copy ? 4'd1 << {tenants[slot], slot} : 0;
    wire [3:0] ended = responds ? 4'b0101 << oldest : 0;
    wire [1:0] opened = opens ? 2'd1 << newest : 0;
    always @(posedge clk) begin
        holds <= rst ? 0 : (is_reset ? 0 : holds & ~given) | taken;
        is_late <= rst || is_reset ? 0 : (is_late | holds & ended) & ~given;
        is_walked <= is_walked & ~opened | (is_ticket ? 2'd1 << slot : 0);
        asks_member <= asks_member & ~opened & ~(is_reset ? is_walked : 0) | (members[watched] ? opened : 0);
        tenants <= tenants & ~opened | (`TENANTS > 0 && addressing[22] ? opened : 0);
        {newest, oldest} <= rst ? 0 : {newest ^ opens, oldest ^ is_released};
    end

    // What came from the plane in each of the last cycles, as the collector will judge it.
    passage_t entering, loading, matching, judging;
    function automatic [PASSAGE_BITS-1:0] aged(input passage_t passage);
        aged = passage | (responds && passage.slot == oldest);
    endfunction
    always @* begin
        entering = loading;
        if (!is_mid_answer) {entering.is_members, entering.tenant, entering.slot, entering.is_stale} =
            {answers, is_tenant, any_slot, is_late[{is_tenant, any_slot}]};
        {entering.continues, entering.ends} = {is_mid_answer, offers && !continues};
    end
    reg has_judged;
    always @(posedge clk) begin
        {loading, matching, judging} <= rst ? 0 : {aged(entering), aged(loading), aged(matching)};
        has_judged <= !rst && judging.ends && judging.is_members;
    end
    // Each answer that is on its way: by its last flit, or else as the one that is still entering.
    wire [3:0][PASSAGE_BITS-1:0] passages = {judging, matching, loading, loading};
    wire [3:0] are_members = {judging.ends, matching.ends, loading.ends, is_mid_answer}
        & {judging.is_members, matching.is_members, {2{loading.is_members}}};
    // A stray pays in the cycle after it is judged.
    wire is_settled = are_members == 0 && !has_judged;

    always @* if (started) begin
        assume (boot == 0 && (!opens || (addressing[29:23] == 0 && !lacks_lines)));
        assume (!is_reset || (is_settled && !answers));
    end
`ifdef ISOLATES
    (* probe = "dut.u_tenancies.housed" *) wire [1:0] housed;
    (* probe = "dut.u_tenancies.emptied" *) wire is_emptied;
    (* probe = "dut.u_debts.has_timed_out" *) wire has_timed_out;
    always @* if (started) assume (!is_emptied && (!has_timed_out || &housed));
`endif

    (* probes = "dut" *) engine_lemmas lemmas (.*);

    reg was_suspect, was_shunned;
    always @(posedge clk) begin
        was_suspect <= !rst && !is_reset && (was_suspect || suspects[watched]);
        was_shunned <= !rst && (was_shunned || outcome[1]);
    end

    always @* if (started) begin
        if (gets_copy) fresh_stamp: assert (!holds[{tenants[slot], slot}]);
        if (joins && judging.is_members) own_request: assert (!judging.is_stale
            && joined_slot == judging.slot && tenants[joined_slot] == judging.tenant);
        if (holds == 0 && is_settled) caught_up: assert (!suspects[watched]);

        refused: cover (was_shunned && suspects[watched]);
        late_answer: cover (strays && judging.is_members && judging.is_stale);
        asked_again: cover (was_suspect && gets_copy && !suspects[watched]);
    end
endmodule
