// Why, in either direction, a receiver never takes one kind of word for another, and knows each
// flit's true position and topic. None of it depends on what the other direction brings.
`default_nettype none

// The words under way in one direction, from the sealer on.
typedef struct packed {
    logic [STAGES * 128 - 1:0] words;
    logic [STAGES - 1:0] is_sound;
    // The tag of the word that the receiver saw last, and those of `words`.
    tag_t seen;
    logic [STAGES * TAG_BITS - 1:0] tags;
} traffic_t;

// A replay buffer, as it will be once the last cycle's flit is written.
typedef struct packed {
    logic [INDEX_BITS - 1:0] write_at;
    // The ages of the flits that it has loaded and read for a replay, or 0.
    count_t loaded_age, read_age;
    logic [SLOT_BITS - 1:0] loaded, read;
    logic [DEPTH * SLOT_BITS - 1:0] slots;
} replay_t;

module replay_probes (output replay_t replay);
    (* probe = "u_replay.has_kept" *) wire writes;
    (* probe = "u_replay.fresh" *) wire [SLOT_BITS - 1:0] fresh;
    (* probe = "u_replay.write_at_current" *) wire [INDEX_BITS - 1:0] write_at;
    (* probe = "u_replay.to_resend" *) wire [11:0] to_resend;
    (* probe = "u_replay.seeking" *) wire [2:0] seeking;
    (* probe = "u_replay.old" *) wire [SLOT_BITS - 1:0] loaded;
    (* probe = "u_replay.u_slots_store_ram.read_data" *) wire [SLOT_BITS - 1:0] read;
    (* probe = "u_replay.u_slots_store_ram.words" *) wire [DEPTH - 1:0][SLOT_BITS - 1:0] words;

    wire [DEPTH - 1:0][SLOT_BITS - 1:0] slots;
    for (genvar at = 0; at < DEPTH; at++)
        assign slots[at] = writes && write_at == at ? fresh : words[at];
    wire [11:0] loaded_age = seeking == 0 ? to_resend : 0;
    wire [11:0] read_age = seeking[1:0] == 0 ? to_resend - (loaded_age != 0) : 0;
    assign replay = {writes ? after(write_at) : write_at, loaded_age, read_age, loaded, read, slots};
endmodule

// The replay buffer holds what the user gave, so each word that is sent fits its tag.
module sender_lemmas (
    input wire clk, rst, is_claimed, has_begun,
    input user_t user,
    input flight_t flight,
    output history_t history,
    output replay_t replay,
    output traffic_t traffic
);
    (* probe = "lifecycle_state" *) wire [1:0] state;
    (* probe = "u_sender.remaining" *) wire [4:0] remaining;
    (* probe = "u_sender.responded" *) wire responded;
    (* probe = "u_sender.poisoned" *) wire poisoned;
    (* probe = "u_sender.topic" *) wire [1:0] topic;
    (* probe = "u_sender.run" *) wire [4:0] run;
    (* probe = "u_sender.must_rewind" *) wire must_rewind;
    (* probe = "u_sender.resend" *) wire resends;
    (* probe = "u_replay.sent" *) wire [11:0] sent;
    (* probe = "u_replay.position" *) wire [11:0] position;
    (* probe = "u_replay.acknowledged" *) wire [11:0] acknowledged;
    (* probe = "u_replay.to_resend" *) wire [11:0] counted_to_resend;
    (* probe = "u_replay.is_behind" *) wire is_behind;
    (* probe = "u_replay.is_roomy" *) wire is_roomy;
    (* probe = "u_replay.has_kept" *) wire has_kept;
    (* probe = "u_replay.seeking" *) wire [2:0] seeking;
    (* probe = "u_replay.write_at_current" *) wire [INDEX_BITS - 1:0] writes_at;
    (* probe = "u_replay.u_read_at.current" *) wire [INDEX_BITS - 1:0] read_at;
    (* probe = "u_sealer.held" *) wire [127:0] sealing;
    (* probe = "u_sealer.holds_checkpoint" *) wire seals_checkpoint;

    replay_probes probes (.replay);
    wire [INDEX_BITS - 1:0] write_at = replay.write_at;
    wire [DEPTH * SLOT_BITS - 1:0] slots = replay.slots;

    wire [11:0] kept = sent - acknowledged, to_resend = sent - position;
    wire [1:0] turn = topic - 2'd1;
    role_t newest, oldest_kept, next_old, chosen;
    recall of_kept (.history, .age(kept), .role(oldest_kept));
    recall of_old (.history, .age(to_resend), .role(next_old));
    assign newest = history[ROLE_BITS - 1:0], chosen = resends ? next_old : user.role;

    reg [(STAGES + 1) * TAG_BITS - 1:0] tags;
    always @(posedge clk) begin
        history <= rst ? 0 : user.role.is_flit ? {history, user.role} : history;
        tags <= rst ? 0 : {tags, turn, position, chosen};
    end
    assign traffic = {flight.words, sealing, flight.is_sound, 1'b1, tags};

    // The history as it lies in the ring, from the last slot down.
    history_t in_ring;
    always @* begin
        in_ring = history;
        for (int digit = 0; digit < INDEX_BITS; digit++)
            if (write_at[digit]) in_ring = {in_ring, in_ring} >> (ROLE_BITS << digit);
    end

    wire [DEPTH - 1:0] is_in_sequence, is_stored;
    for (genvar at = 0; at < DEPTH; at++) begin : each_slot
        role_t role, older, stored;
        assign {older, role} = history >> at * ROLE_BITS;
        assign is_in_sequence[at] = is_possible(role)
            && (at == DEPTH - 1 || (follows(role, older) && (role.is_flit || !older.is_flit)));

        wire fits;
        assign stored = in_ring[(DEPTH - 1 - at) * ROLE_BITS +: ROLE_BITS];
        slot_fits check (.slot(slots[at * SLOT_BITS +: SLOT_BITS]), .role(stored), .fits);
        assign is_stored[at] = !stored.is_flit || fits;
    end
    role_t of_read;
    wire old_fits, read_fits;
    recall at_read (.history, .age(replay.read_age), .role(of_read));
    slot_fits check_old (.slot(replay.loaded), .role(next_old), .fits(old_fits));
    slot_fits check_read (.slot(replay.read), .role(of_read), .fits(read_fits));
    wire [11:0] unread = seeking[1] ? to_resend : replay.read_age - (replay.read_age != 0);
    // The run that follows a rewind outlasts its search.
    wire seeks_in_run = seeking == 0
        || (remaining == 0 && run >= (seeking[0] ? 3 : seeking[1] ? 2 : 1));

    // Ages are bounded, so a position is never taken for one from before a wrap.
    wire [STAGES:0] is_recorded;
    for (genvar at = 0; at <= STAGES; at++) begin : each_tag
        tag_t tag;
        role_t recorded;
        assign tag = tags[at * TAG_BITS +: TAG_BITS];
        wire [11:0] age = sent - tag.position;
        recall of_tag (.history, .age, .role(recorded));
        assign is_recorded[at] = is_possible(tag.role) && tag.turn != 3 && age <= DEPTH + at + 1
            && (!tag.role.is_flit || age > DEPTH || tag.role == recorded);
    end

    wire [STAGES - 1:0] is_consecutive, is_as_tagged;
    for (genvar at = 0; at < STAGES; at++) begin : each_word
        tag_t tag, older;
        assign {older, tag} = tags[at * TAG_BITS +: 2 * TAG_BITS];
        wire [127:0] word = traffic.words[at * 128 +: 128];
        wire word_poisoned = word[95];
        wire [11:0] word_position = word[19:8];
        // Positions jump only between two control words.
        assign is_consecutive[at] = follows(tag.role, older.role)
            && tag.turn == turn_after(older.turn, older.role)
            && (!(tag.role.is_flit || older.role.is_flit)
                || tag.position == 12'(older.position + older.role.is_flit));
        assign is_as_tagged[at] = !traffic.is_sound[at] || (shape_fits(word[8:0], tag.role)
            && (tag.role.is_body || word_poisoned == older.role.poison)
            && (tag.role.is_flit || word_position == tag.position));
    end

    tag_t latest;
    assign latest = tags[TAG_BITS - 1:0];
    wire is_idle = state == DOWN && {sent, position, acknowledged, history} == 0;
    wire follows_user = user.request_owed == (newest.is_response ? 0 : newest.left)
        && user.response_owed == (newest.is_response ? newest.left : 0)
        && (newest.left == 0 || responded == newest.is_response);
    wire has_room = kept + newest.left <= DEPTH && (kept == 0 || oldest_kept.is_flit)
        && (!is_roomy || kept + LONGEST_BODY < DEPTH);
    wire knows_lag = counted_to_resend == to_resend && is_behind == (to_resend != 0)
        && !(has_kept && (is_behind || seeking != 0)) && seeks_in_run;
    // A false acknowledgement could take it back into a packet, but it would not send from there.
    wire is_within_old = remaining == owed_before(next_old)
        && latest.role.is_response == next_old.is_response;
    wire is_in_step = to_resend == 0 ? remaining == newest.left
        : next_old.is_flit && newest.left == 0 && (remaining == 0 || is_within_old);
    wire is_in_run = !latest.role.is_flit && run != 0;
    wire continues_latest = remaining == latest.role.left && poisoned == latest.role.poison
        && seals_checkpoint == !latest.role.is_body && (!must_rewind || run >= 3)
        && turn == turn_after(latest.turn, latest.role)
        && (latest.role.is_body || sealing[127:96] == sequence_of(latest))
        && (is_in_run || position == 12'(latest.position + latest.role.is_flit));

    always @* if (is_claimed) begin
        assert ((has_begun || is_idle) && follows_user && &is_in_sequence && has_room && is_in_step
            && knows_lag && continues_latest && &is_consecutive && &is_as_tagged);
        assert (&is_recorded);
        assert (writes_at < DEPTH && &is_stored);
        assert ((seeking[0] || unread == 0 || read_at == back(write_at, unread))
            && (replay.loaded_age == 0 || old_fits) && (replay.read_age == 0 || read_fits));
    end
endmodule

// An aligned receiver is in step with the tags, and no body is long enough to align another.
module alignment (
    input traffic_t traffic,
    output wire is_right
);
    (* probe = "u_receiver.aligned" *) wire is_aligned;
    (* probe = "u_receiver.streak" *) wire [4:0] streak;
    (* probe = "u_receiver.remaining" *) wire [4:0] remaining;
    (* probe = "u_receiver.position" *) wire [11:0] position;
    (* probe = "u_receiver.topic" *) wire [1:0] topic;
    (* probe = "u_receiver.remainder" *) wire [31:0] remainder;
    (* probe = "u_receiver.wanted" *) wire is_wanted;

    tag_t seen;
    assign seen = traffic.seen;
    wire [11:0] next_checkpoint = seen.position + seen.role.is_flit + seen.role.left;
    // So a span's CRC starts from what its sender's did, whatever the cable does to that span.
    wire is_in_sequence = position == next_checkpoint
        && topic == 2'(turn_after(seen.turn, seen.role) + 2'd1)
        && (seen.role.is_body || remainder == ~sequence_of(seen));
    assign is_right = is_aligned ? remaining == seen.role.left && is_in_sequence
        : remaining == 0 && &remainder && !is_wanted && streak + seen.role.left <= LONGEST_BODY;
endmodule
