// Why no late answer joins: the home's count of the watched member's debts is exact, and so a
// request whose stamp that member still holds is on its way to being refused.
`default_nettype none

// One cycle of the stream of answers, and whose answer that is part of.
typedef struct packed {
    logic continues, ends;
    logic is_members, tenant, slot;
    // Its request has had its response.
    logic is_stale;
} passage_t;
localparam PASSAGE_BITS = 6;

module engine_lemmas (
    input wire started, watched, newest, oldest,
    input wire [3:0] holds, is_late,
    input wire [1:0] asks_member, tenants, is_walked,
    input wire is_mid_answer, has_judged,
    input passage_t judging,
    input wire [3:0][PASSAGE_BITS-1:0] passages,
    input wire [3:0] are_members
);
    localparam OK = 0, COUNTING = 3, RATIONING = 6;

    // The slots.
    (* probe = "u_opener.slots_held" *) wire [1:0] held;
    (* probe = "u_opener.sequence_1" *) wire [9:0] next_sequence;
    (* probe = "u_opener.step" *) wire [2:0] opener_step;
    (* probe = "u_opener.unsupported" *) wire is_unsupported;
    (* probe = "u_opener.members" *) wire [1:0] next_members;
    (* probe = "u_rationer.giving" *) wire gives_lines;
    (* probe = "u_rationer.waiting_members" *) wire [13:0] unbooked;
    (* probe = "u_closer.current_era" *) wire [1:0] era;
    (* probe = "u_closer.is_active" *) wire is_active;
    (* probe = "u_closer.asked" *) wire [1:0] oldest_members;
    (* probe = "u_closer.booking" *) wire [60:0] oldest_booking;
    (* probe = "u_closer.verdict" *) wire [3:0] oldest_verdict;
    (* probe = "u_collector.u_expectations_store_ram.words" *) wire [1:0][40:0] expectations;
    (* probe = "u_collector.u_asked_store_ram.words" *) wire [1:0][1:0] asked;
    wire [1:0][1:0] members;
    wire [1:0][60:0] bookings;
    wire [1:0][3:0] verdicts;
    wire [1:0] members_level, bookings_level, verdicts_level, members_shown, bookings_shown;
    wire head_slot = oldest ^ is_active;
    (* probes = "u_closer.u_members" *) slot_fifo #(2) of_members (
        .words(members), .level(members_level), .shown(members_shown), .*);
    (* probes = "u_closer.u_bookings" *) slot_fifo #(61) of_bookings (
        .words(bookings), .level(bookings_level), .shown(bookings_shown), .*);
    (* probes = "u_closer.u_verdicts" *) slot_fifo #(4) of_verdicts (
        .words(verdicts), .level(verdicts_level), .shown(), .*);
    wire [2:0] ticketed = verdicts_level + is_active;

    // The slots of the first `count` requests.
    function automatic [1:0] first(input [1:0] count);
        first = count == 0 ? 0 : count == 1 ? 2'd1 << oldest : 3;
    endfunction
    wire [1:0] in_use = first(held), has_ticket = first(ticketed);

    // The walker's stages, each with the slot that it works on.
    localparam VISITS = 7, VALID = 0, SUSPECT = 2, LAST = 3, RATIONED = 4;
    (* probe = "u_walker.active" *) wire is_walking;
    (* probe = "u_walker.remaining" *) wire [1:0] remaining;
    (* probe = "u_walker.is_last" *) wire visits_last;
    (* probe = "u_walker.walks_rationed" *) wire walks_rationed;
    (* probe = "u_walker.tenant" *) wire [7:0] walking_tenant;
    (* probe = "u_walker.walking_stamp" *) wire [19:0] walking_stamp;
    (* probe = "u_walker.is_under_way" *) wire is_under_way;
    (* probe = "u_walker.met_suspect" *) wire met_suspect;
    wire [VISITS-1:0][39:0] visits;
    for (genvar at = 0; at < VISITS; at++) visit_probe #(at) probe (.visit(visits[at]));
    wire [39:0] ending = visits[VISITS-1];
    reg [3:0] walked;
    reg [1:0] will_be_refused;
    reg [39:0] visit;
    reg walking_slot, are_visits_sound;
    always @* begin
        {walked, walking_slot, are_visits_sound} = {4'(ticketed), oldest ^ ticketed[0], 1'b1};
        will_be_refused =
            2'(met_suspect && (is_under_way || (ending[VALID] && ending[LAST]))) << walking_slot;
        for (int at = VISITS - 1; at >= 0; at--) begin
            visit = visits[at];
            if (visit[VALID]) begin
                are_visits_sound &= visit[29:20] == walking_slot && !visit[RATIONED] && walked < held;
                will_be_refused |= 2'(visit[SUSPECT] && at < VISITS - 1) << walking_slot;
                walked += visit[LAST];
                walking_slot ^= visit[LAST];
            end
        end
        will_be_refused |= 2'(is_walking && remaining[watched]) << walking_slot;
    end

    // Who has answered, and how the oldest request stands.
    (* probe = "u_tally.oldest" *) wire tally_oldest;
    (* probe = "u_tally.slots_2" *) wire viewed;
    (* probe = "u_tally.answered" *) wire [1:0] viewed_answers;
    (* probe = "u_tally.waiting" *) wire [1:0] waiting;
    (* probe = "u_tally.has_entry" *) wire [1:0] has_entry;
    (* probe = "u_tally.u_for_answers_store_ram.words" *) wire [1:0][5:0] entries;
    (* probe = "u_tally.u_for_oldest_store_ram.words" *) wire [1:0][5:0] same_entries;
    (* probe = "u_tally.recording" *) wire is_recording;
    (* probe = "u_tally.recorded_slot" *) wire recorded_slot;
    (* probe = "u_tally.recorded" *) wire [5:0] recorded;
    (* probe = "u_tally.oldest_answered" *) wire [1:0] oldest_answers;
    (* probe = "u_closer.is_informed" *) wire is_informed;
    (* probe = "u_closer.beat" *) wire [4:0] beat;
    (* probe = "u_closer.is_last" *) wire is_last_pass;
    (* probe = "u_closer.responded" *) wire has_responded;
    (* probe = "u_closer.last_missing" *) wire [1:0] last_missing;
    (* probe = "u_closer.last_tenant" *) wire [7:0] last_tenant;
    // By slot: the answers in the RAM, and with the one that is being written.
    wire [1:0][1:0] stored_answers, all_answers;

    // The answers that are on their way, by tenant and slot.
    (* probe = "u_outlet.u_arriving.is_free" *) wire takes_flits;
    (* probe = "u_outlet.mid_packet" *) wire is_mid_packet;
    (* probe = "u_outlet.mid_answer" *) wire is_answer;
    (* probe = "u_collector.answer_member" *) wire [1:0] answering;
    (* probe = "u_collector.wanted" *) wire is_wanted;
    (* probe = "u_collector.pledge" *) wire [15:0] pledge;
    (* probe = "u_collector.payment" *) wire [15:0] payment;
    reg [3:0] fresh_on_the_way, stale;
    reg are_single;
    passage_t passage;
    always @* begin
        {fresh_on_the_way, stale, are_single} = {4'd0, is_late, 1'b1};
        for (int at = 0; at < 4; at++) begin
            passage = passages[at];
            for (int own = 0; own < 4; own++)
                if (are_members[at] && {passage.tenant, passage.slot} == own) begin
                    are_single &= !(passage.is_stale ? stale[own] : fresh_on_the_way[own]);
                    if (passage.is_stale) stale[own] = 1;
                    else fresh_on_the_way[own] = 1;
                end
        end
    end
    wire judged_member = judging.is_members == watched;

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
        assign stored_answers[each] = has_entry[each] ? entries[each][1:0] : 0;
        assign all_answers[each] =
            is_recording && recorded_slot == each ? recorded[1:0] : stored_answers[each];
        assign slot_is_sound[each] =
            waiting[each] == (has_copies && !(has_responded && oldest == each))
            && (!has_entry[each] || entries[each] == same_entries[each])
            && (!in_use[each] || (
                asks_member[each] == (members[each][watched] && !is_graced)
                && is_walked[each] == has_ticket[each] && asked[each] == members[each]
                && expectations[each][19:0] == each << 10
                && (`TENANTS > 0 ? expectations[each][40:33] == tenants[each] : !tenants[each])
                && bookings[each][58:51] == tenants[each]
                && !(bookings[each][59] && members[each] != 0)));

        wire [3:0] here = 4'b0101 << each;
        wire [3:0] fresh = holds & ~is_late;
        wire has_answered = all_answers[each][watched];
        wire is_awaited = waiting[each] && asks_member[each];
        assign copies_are_sound[each] =
            ((fresh | fresh_on_the_way) & here & ~(4'(is_awaited) << own)) == 0
            && (!is_awaited
                || (2'd0 + fresh[own] + fresh_on_the_way[own] + has_answered == 1 && !stale[own]))
            && !(is_graced && ((holds | fresh_on_the_way | stale) & here) != 0)
            && !(in_use[each] && !has_ticket[each] && asks_member[each] && stale[own]
                && !will_be_refused[each]);
    end
    for (genvar each = 0; each < 2; each++) begin : by_tenant
        assign due[each] = 3'd0 + stale[2*each] + stale[2*each+1]
            + (pays && payment[8] == each) - (incurs && last_tenant[0] == each);
        assign tenant_is_sound[each] = due[each] == 0 || mixed[watched] || debtors[watched] == each;
    end

    // The induction is deep enough to follow a header through the collector, and a fetch of the tally.
    always @* if (started) begin
        assert (held <= 2 && next_sequence == newest && tally_oldest == oldest && era == 0
            && newest == (oldest ^ held[0]) && opener_step < RATIONING && !gives_lines && !unbooked[0]
            && !(opener_step >= COUNTING && is_unsupported && next_members != 0)
            && takes_flits && is_mid_packet == is_mid_answer && (is_answer || !is_mid_packet));
        assert (3'(members_level) + is_active == held && bookings_level == members_level
            && members_shown == bookings_shown && walked + is_walking == held && are_visits_sound
            && (!is_walking || (walking_stamp[9:0] == walking_slot && !walks_rationed
                && walking_tenant == tenants[walking_slot] && visits_last == (remaining != 3)))
            && (!is_active || {oldest_members, oldest_booking, oldest_verdict}
                == {members[oldest], bookings[oldest], verdicts[oldest]}));
        assert (&slot_is_sound && (!is_recording || (waiting[recorded_slot]
            && (stored_answers[recorded_slot] & ~recorded[1:0]) == 0)));
        assert ((has_ticket[oldest] || oldest_answers == 0) && (!waiting[oldest] || (is_informed
                ? oldest_answers == stored_answers[oldest]
                : (oldest_answers & ~stored_answers[oldest]) == 0))
            && (beat == 0 && !has_responded || is_informed)
            && (beat == 0 || !is_last_pass || has_responded) && (!has_responded || is_last_pass));
        if (judging.continues) assert (answering == 1 << judged_member && pledge[7:1] == judged_member
            && (!is_wanted || (waiting[viewed] && viewed_answers == all_answers[viewed]))
            && (!judging.is_members || (viewed == judging.slot && pledge[0]
                && pledge[15:8] == judging.tenant && is_wanted != judging.is_stale)));
        assert ((is_late & ~holds) == 0 && are_single && &copies_are_sound
            && (`TENANTS > 0 || (holds[3:2] | stale[3:2]) == 0));
        assert (grace <= ticketed + has_released && (!pays || (has_judged && payment[15:9] == 0))
            && (!has_timed_out || (has_released && last_tenant < (`TENANTS > 0 ? 2 : 1)))
            && (!incurs || stale[{last_tenant[0], !oldest}] || (pays && payment[15:8] == last_tenant)));
        assert (owed == due[0] + due[1] && &tenant_is_sound);
    end
endmodule

module visit_probe #(parameter STAGE = 0) (output wire [39:0] visit);
    (* probe = $sformatf("u_walker.visits_%0d", STAGE) *) wire [39:0] stage;
    assign visit = stage;
endmodule

// A FIFO of two words, each of which belongs to the slot of its number.
module slot_fifo #(parameter WIDTH = 1) (
    input wire started, head_slot,
    output wire [1:0][WIDTH-1:0] words,
    output wire [1:0] level, shown
);
    (* probe = "u_words_store_ram.words" *) wire [1:0][WIDTH-1:0] stored;
    (* probe = "u_words_store_ram.read_data" *) wire [WIDTH-1:0] read;
    (* probe = "head" *) wire [WIDTH-1:0] head;
    (* probe = "held" *) wire [1:0] held;
    (* probe = "fetched" *) wire fetched;
    (* probe = "offering" *) wire offering;
    (* probe = "read_at_current" *) wire read_at;
    (* probe = "write_at_current" *) wire write_at;
    assign words = stored, level = held, shown = {fetched, offering};

    always @* if (started) assert (read_at == (head_slot ^ offering ^ fetched)
        && write_at == (head_slot ^ held[0]) && 2'(offering) + fetched <= held
        && (!offering || head == stored[head_slot]) && (!fetched || read == stored[!read_at]));
endmodule
