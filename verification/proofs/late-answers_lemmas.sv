// Why no late answer joins: the home's count of the watched member's debts is exact, and so a
// request whose stamp that member still holds is on its way to being refused.
`default_nettype none

module engine_lemmas (
    input wire started, watched, newest, oldest,
    input wire [3:0] holds, is_late,
    input wire [1:0] asks_member, tenants, is_walked,
    input wire is_mid_answer, had_flit, is_open, was_open,
    input wire is_members, is_stale, its_tenant, its_slot
);
    localparam OK = 0, COUNTING = 2;

    // The slots.
    (* probe = "u_opener.slots_held" *) wire [1:0] held;
    (* probe = "u_opener.sequence_1" *) wire [9:0] next_sequence;
    (* probe = "u_opener.step" *) wire [1:0] opener_step;
    (* probe = "u_opener.unsupported" *) wire is_unsupported;
    (* probe = "u_opener.members" *) wire [1:0] next_members;
    (* probe = "u_intake.valid" *) wire has_request;
    (* probe = "u_closer.current_era" *) wire [1:0] era;
    (* probe = "u_collector.u_expectations_ram.words" *) wire [1:0][42:0] expectations;
    (* probe = "u_collector.u_asked_ram.words" *) wire [1:0][1:0] asked;
    wire [1:0][1:0] members;
    wire [1:0][62:0] bookings;
    wire [1:0][3:0] verdicts;
    wire [1:0] members_level, bookings_level, ticketed;
    wire has_members, has_booking, has_verdict;
    (* probes = "u_closer.u_members" *) slot_fifo #(2) of_members (
        .words(members), .level(members_level), .offers(has_members), .*);
    (* probes = "u_closer.u_bookings" *) slot_fifo #(63) of_bookings (
        .words(bookings), .level(bookings_level), .offers(has_booking), .*);
    (* probes = "u_closer.u_verdicts" *) slot_fifo #(4) of_verdicts (
        .words(verdicts), .level(ticketed), .offers(has_verdict), .*);

    // The slots of the first `count` requests.
    function automatic [1:0] first(input [1:0] count);
        first = count == 0 ? 0 : count == 1 ? 2'd1 << oldest : 3;
    endfunction
    wire [1:0] in_use = first(held), has_ticket = first(ticketed);

    // The walker's three stages, each with the slot that it works on.
    (* probe = "u_walker.active" *) wire is_walking;
    (* probe = "u_walker.remaining" *) wire [1:0] remaining;
    (* probe = "u_walker.tenant" *) wire [7:0] walking_tenant;
    (* probe = "u_walker.walking_stamp" *) wire [19:0] walking_stamp;
    (* probe = "u_walker.picking" *) wire [11:0] picking;
    (* probe = "u_walker.picking_stamp" *) wire [19:0] picking_stamp;
    (* probe = "u_walker.picked" *) wire [11:0] picked;
    (* probe = "u_walker.picked_stamp" *) wire [19:0] picked_stamp;
    (* probe = "u_walker.met_suspect" *) wire met_suspect;
    localparam VALID = 0, SUSPECT = 2, LAST = 3;
    wire picked_ends = picked[VALID] && picked[LAST], picking_ends = picking[VALID] && picking[LAST];
    wire picked_slot = oldest ^ ticketed[0];
    wire picking_slot = picked_slot ^ picked_ends;
    wire walking_slot = picking_slot ^ picking_ends;
    wire [1:0] will_be_refused = 2'(is_walking && remaining[watched]) << walking_slot
        | 2'(picking[VALID] && picking[SUSPECT]) << picking_slot
        | 2'((picked[VALID] && picked[SUSPECT]) || met_suspect) << picked_slot;

    // Who has answered, and how the oldest request stands.
    (* probe = "u_tally.oldest" *) wire tally_oldest;
    (* probe = "u_tally.viewed" *) wire viewed;
    (* probe = "u_tally.waiting" *) wire [1:0] waiting;
    (* probe = "u_tally.has_entry" *) wire [1:0] has_entry;
    (* probe = "u_tally.u_for_answers_words_ram.words" *) wire [1:0][5:0] entries;
    (* probe = "u_tally.u_for_oldest_words_ram.words" *) wire [1:0][5:0] same_entries;
    (* probe = "u_tally.for_answers_read_data" *) wire [5:0] viewed_entry;
    (* probe = "u_tally.for_oldest_read_data" *) wire [5:0] oldest_entry;
    (* probe = "u_closer.beat" *) wire [4:0] beat;
    (* probe = "u_closer.is_last" *) wire is_last_pass;
    (* probe = "u_closer.responded" *) wire has_responded;
    (* probe = "u_closer.is_same" *) wire is_same;
    (* probe = "u_closer.is_complete" *) wire is_complete;
    (* probe = "u_closer.has_expired" *) wire has_expired;
    (* probe = "u_closer.last_missing" *) wire [1:0] last_missing;
    (* probe = "u_closer.last_tenant" *) wire [7:0] last_tenant;
    wire [1:0] missing = members[oldest] & ~(has_entry[oldest] ? entries[oldest][1:0] : 2'd0);

    // The answer that is open.
    (* probe = "u_outlet.mid_packet" *) wire is_mid_packet;
    (* probe = "u_outlet.mid_answer" *) wire is_answer;
    (* probe = "u_collector.has_flit" *) wire has_flit;
    (* probe = "u_collector.has_header" *) wire has_header;
    (* probe = "u_collector.current" *) wire [129:0] flit;
    (* probe = "u_collector.answer_member" *) wire answering;
    (* probe = "u_collector.wanted" *) wire is_wanted;
    (* probe = "u_collector.pledge" *) wire [15:0] pledge;
    (* probe = "u_collector.payment" *) wire [15:0] payment;
    (* probe = "u_collector.u_expectations_ram.read_data" *) wire [42:0] expectation;
    (* probe = "u_collector.u_asked_ram.read_data" *) wire [1:0] viewed_asked;
    wire [3:0] on_the_way = is_open && is_members ? 4'd1 << {its_tenant, its_slot} : 0;
    wire [3:0] stale_on_the_way = is_stale ? on_the_way : 0;
    wire [3:0] stale = is_late | stale_on_the_way;

    // The debts.
    (* probe = "u_debts.u_owed.planes_0" *) wire [1:0] owed_0;
    (* probe = "u_debts.u_owed.planes_1" *) wire [1:0] owed_1;
    (* probe = "u_debts.u_owed.planes_2" *) wire [1:0] owed_2;
    (* probe = "u_debts.u_grace.planes_0" *) wire [1:0] grace_0;
    (* probe = "u_debts.u_grace.planes_1" *) wire [1:0] grace_1;
    (* probe = "u_debts.u_debtors.planes_0" *) wire [1:0] debtors;
    (* probe = "u_debts.mixed" *) wire [1:0] mixed;
    (* probe = "u_debts.has_released" *) wire has_released;
    (* probe = "u_debts.has_timed_out" *) wire has_timed_out;
    wire [2:0] owed = {owed_2[watched], owed_1[watched], owed_0[watched]};
    wire [1:0] grace = {grace_1[watched], grace_0[watched]};
    wire [1:0] graced = grace - (has_released && grace != 0);
    wire incurs = has_timed_out && last_missing[watched] && grace == 0;
    wire pays = payment[0] && payment[7:1] == watched;
    // What `owed` must hold, by tenant.
    wire [1:0][2:0] due;

    wire [1:0] slot_is_sound, copies_are_sound, tenant_is_sound;
    for (genvar each = 0; each < 2; each++) begin : by_slot
        wire [1:0] own = {tenants[each], 1'(each)};
        wire has_copies = has_ticket[each] && verdicts[each] == OK;
        wire is_graced = first(graced) >> each & 1;
        assign slot_is_sound[each] =
            waiting[each] == (has_copies && !(has_responded && oldest == each))
            && (!has_entry[each] || (has_copies && entries[each] == same_entries[each]))
            && (!in_use[each] || (
                asks_member[each] == (members[each][watched] && !is_graced)
                && is_walked[each] == has_ticket[each] && asked[each] == members[each]
                && expectations[each][19:0] == each << 10
                && (`TENANTS > 0 ? expectations[each][42:35] == tenants[each] : !tenants[each])
                && bookings[each][60:53] == tenants[each]
                && !(bookings[each][61] && members[each] != 0)));

        wire [3:0] here = 4'b0101 << each;
        wire [3:0] fresh = holds & ~is_late & here;
        wire [3:0] fresh_on_the_way = on_the_way & ~stale_on_the_way & here;
        wire has_answered = has_entry[each] && entries[each][watched];
        wire is_awaited = waiting[each] && asks_member[each];
        assign copies_are_sound[each] =
            ((fresh | fresh_on_the_way) & ~(4'(is_awaited) << own)) == 0
            && (!is_awaited
                || (2'd0 + fresh[own] + fresh_on_the_way[own] + has_answered == 1 && !stale[own]))
            && !(is_graced && ((holds | on_the_way) & here) != 0)
            && !(in_use[each] && !has_ticket[each] && asks_member[each] && stale[own]
                && !will_be_refused[each]);
    end
    for (genvar each = 0; each < 2; each++) begin : by_tenant
        assign due[each] = 3'd0 + is_late[2*each] + is_late[2*each+1] + |stale_on_the_way[2*each+:2]
            + (pays && payment[8] == each) - (incurs && last_tenant[0] == each);
        assign tenant_is_sound[each] = due[each] == 0 || mixed[watched] || debtors[watched] == each;
    end

    always @* if (started) begin
        assert (held <= 2 && next_sequence == newest && tally_oldest == oldest && era == 0
            && newest == (oldest ^ held[0]) && (opener_step == 0 || has_request)
            && !(opener_step >= COUNTING && is_unsupported && next_members != 0));
        assert (members_level == held && bookings_level == held && has_members == has_booking
            && (has_members || !has_verdict)
            && 3'd0 + ticketed + is_walking + picking_ends + picked_ends == held);
        assert ((!is_walking || (walking_stamp[9:0] == walking_slot && walking_tenant == tenants[walking_slot]))
            && (!picking[VALID] || (picking_stamp[9:0] == picking_slot && (picking_ends || is_walking)))
            && (!picked[VALID] || picked_stamp[9:0] == picked_slot));
        assert (&slot_is_sound);
        assert ((!has_entry[oldest] || oldest_entry == entries[oldest])
            && (!(is_open && has_entry[viewed]) || viewed_entry == entries[viewed]));
        assert ((beat == 0 && !has_responded || has_verdict)
            && (beat == 0 || !is_last_pass || has_responded)
            && (!has_responded || (is_last_pass && missing == 0))
            && (is_same || !(is_complete || has_expired))
            && (!is_same || (has_members && last_tenant == tenants[oldest]
                && (missing & ~last_missing) == 0 && is_complete == (last_missing == 0)))
            && (!has_expired || last_missing == missing));
        assert (is_mid_packet == is_mid_answer && (is_answer || !is_mid_packet)
            && has_flit == had_flit && (has_flit ? flit[128] != is_mid_answer : !has_header)
            && (!is_open || (answering == (watched == is_members)
                && (has_header ? flit[18:9] == answering : pledge[7:1] == answering))));
        if (is_open && is_members) assert (viewed == its_slot && (`TENANTS > 0 || !its_tenant)
            && (has_header
                ? flit[56:47] == 0 && flit[38:29] == its_slot && flit[89:82] == its_tenant
                    && (!waiting[viewed]
                        || (expectation == expectations[viewed] && viewed_asked == asked[viewed]))
                : pledge[0] && pledge[15:8] == its_tenant && is_wanted != is_stale));
        assert ((is_late & ~holds) == 0 && (`TENANTS > 0 || (holds[3:2] == 0 && pledge[15:8] == 0))
            && &copies_are_sound);
        assert (grace <= ticketed + has_released && (!has_released || held < 2)
            && (!has_timed_out || (has_released && last_tenant < (`TENANTS > 0 ? 2 : 1)))
            && (!pays || (was_open && payment[15:9] == 0))
            && (!incurs || stale[{last_tenant[0], !oldest}] || (pays && payment[15:8] == last_tenant)));
        assert (owed == due[0] + due[1] && &tenant_is_sound);
    end
endmodule

// A FIFO of two words, each of which belongs to the slot of its number.
module slot_fifo #(parameter WIDTH = 1) (
    input wire started, oldest,
    output wire [1:0][WIDTH-1:0] words,
    output wire [1:0] level,
    output wire offers
);
    (* probe = "u_words_ram.words" *) wire [2*WIDTH-1:0] stored;
    (* probe = "head" *) wire [WIDTH-1:0] head;
    (* probe = "held" *) wire [1:0] held;
    (* probe = "offering" *) wire offering;
    (* probe = "read_at_current" *) wire read_at;
    (* probe = "write_at_current" *) wire write_at;
    assign words = stored, level = held, offers = offering;

    always @* if (started) assert (read_at == (oldest ^ offering) && write_at == (oldest ^ held[0])
        && (!offering || (held != 0 && head == stored[oldest*WIDTH+:WIDTH])));
endmodule
