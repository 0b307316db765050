// Why the flits of the watched class get from user to user: the far end accepts only the packet
// that it needs, each copy of the watched flit is right, and its buffer is a queue.
`default_nettype none

// The receiver fills the buffer only with the packet that it needs, which the sender still has.
module acceptance_lemmas (
    input wire is_claimed, watches_responses, is_tainted,
    input traffic_t traffic,
    input history_t history,
    input replay_t replay,
    input tally_t tally,
    input counts_t counts,
    input watched_t watched,
    // `used` counts the flits in the buffer, with those of a packet that is not yet accepted.
    input wire [FILL_BITS - 1:0] outstanding, used,
    output wire [FILL_BITS - 1:0] in_flight,
    // Of the flit that the receiver holds for the buffer, and else zero.
    output role_t coming
);
    (* probe = "far.dut.u_receiver.has_dropped" *) wire has_dropped;
    (* probe = "far.dut.u_receiver.wanted" *) wire is_wanted;
    (* probe = "far.dut.u_receiver.held" *) wire [SLOT_BITS - 1:0] held_bits;
    (* probe = "far.dut.u_receiver.holds_response" *) wire holds_response;

    tag_t seen;
    slot_t held, stored;
    assign seen = traffic.seen, held = held_bits;
    assign coming = is_wanted && holds_response == watches_responses ? seen.role : 0;
    wire [11:0] unaccepted = counts.sent - counts.needed, seen_age = counts.sent - seen.position;
    wire [11:0] watched_age = counts.sent - watched.position;

    wire [4:0] owed_at_needed;
    role_t recorded;
    wire [FILL_BITS - 1:0] from_seen, from_watched;
    recall of_needed (.history, .age(unaccepted), .owed(owed_at_needed));
    recall of_watched (.history, .age(watched_age), .role(recorded));
    entry_at #(FILL_BITS) at_needed (.entries(tally), .at(unaccepted), .entry(in_flight));
    entry_at #(FILL_BITS) at_seen (.entries(tally), .at(seen_age), .entry(from_seen));
    entry_at #(FILL_BITS) at_watched (.entries(tally), .at(watched_age), .entry(from_watched));
    entry_at #(SLOT_BITS, 0) in_replay (
        .entries(replay.slots), .at(12'(back(replay.write_at, watched_age))), .entry(stored));

    wire [STAGES - 1:0] is_copy_right;
    for (genvar at = 0; at < STAGES; at++) begin : each_word
        tag_t tag;
        assign tag = traffic.tags[at * TAG_BITS +: TAG_BITS];
        wire is_copy = traffic.is_sound[at] && tag.role.is_flit && tag.position == watched.position;
        assign is_copy_right[at] =
            !is_copy || (traffic.words[at * 128 +: 128] & watched.mask) == watched.data;
    end

    wire holds_seen = seen.role.is_flit && seen_age <= unaccepted
        && holds_response == seen.role.is_response && held.is_header == !seen.role.is_body
        && shape_fits(held.flit[8:0], seen.role);
    wire is_watched_counted = watched_age <= unaccepted && watched.role == recorded
        && recorded.is_flit && recorded.is_response == watches_responses
        && outstanding == 12'(from_watched + watched.ahead);
    wire [127:0] loaded = replay.loaded, read = replay.read;
    wire is_watched_intact = (stored.flit & watched.mask) == watched.data && &is_copy_right
        && (replay.loaded_age != watched_age || (loaded & watched.mask) == watched.data)
        && (replay.read_age != watched_age || (read & watched.mask) == watched.data);
    wire is_watched_next = coming.is_flit && watched.ahead == used;
    wire holds_watched = seen.position == watched.position
        && (is_tainted || (held.flit & watched.mask) == watched.data);

    always @* if (is_claimed) begin
        assert (unaccepted <= DEPTH && owed_at_needed == 0 && (!is_wanted || holds_seen)
            && !(is_wanted && has_dropped)
            && (coming.is_flit || used == counts.buffered));
        assert (outstanding == 12'(in_flight + counts.buffered)
            && (!is_wanted || outstanding == 12'(from_seen + used)));
        if (watched.is_under_way && watched.ahead >= counts.buffered) begin
            assert (is_watched_counted);
            assert (is_watched_intact && (!is_watched_next || holds_watched));
        end
    end
endmodule

// A receive buffer, as it will be once the last cycle's verdict and pop have taken effect.
typedef struct packed {
    logic pushes, has_read, is_offering, poisoned, has_popped, is_leaving, is_sound;
    // The `firm` flits were kept before that verdict, and only they may be read.
    logic [FILL_BITS - 1:0] firm, kept, used;
    logic [INDEX_BITS - 1:0] firm_at, kept_at, write_at, read_at;
    logic [4:0] remaining;
    logic [SLOT_BITS - 1:0] read, offered;
    logic [DEPTH * SLOT_BITS - 1:0] slots;
} buffer_t;

module buffer_probes (output buffer_t buffer);
    (* probe = "push" *) wire pushes;
    (* probe = "keep" *) wire keeps;
    (* probe = "undo" *) wire undoes;
    (* probe = "fetched" *) wire has_read;
    (* probe = "offering" *) wire is_offering;
    (* probe = "has_popped" *) wire has_popped;
    (* probe = "u_leaving.is_full" *) wire is_leaving;
    (* probe = "u_salvage.poisoned" *) wire poisoned;
    (* probe = "kept" *) wire [FILL_BITS - 1:0] was_kept;
    (* probe = "used" *) wire [FILL_BITS - 1:0] was_used;
    (* probe = "kept_at" *) wire [INDEX_BITS - 1:0] firm_at;
    (* probe = "u_write_at.current" *) wire [INDEX_BITS - 1:0] written_to;
    (* probe = "read_at_current" *) wire [INDEX_BITS - 1:0] read_at;
    (* probe = "u_salvage.remaining" *) wire [4:0] remaining;
    (* probe = "u_slots_store_ram.read_data" *) wire [SLOT_BITS - 1:0] read;
    (* probe = "slots_loaded" *) wire [SLOT_BITS - 1:0] offered;
    (* probe = "u_slots_store_ram.words" *) wire [DEPTH * SLOT_BITS - 1:0] slots;

    wire [FILL_BITS - 1:0] firm = was_kept - has_popped, written = was_used - has_popped;
    wire is_sound = !(keeps && undoes) && has_popped <= was_kept
        && (undoes || (was_kept <= was_used && was_used <= DEPTH));
    assign buffer = {
        pushes, has_read, is_offering, poisoned, has_popped, is_leaving, is_sound,
        firm, keeps ? written : firm, undoes ? firm : written,
        firm_at, keeps ? written_to : firm_at, undoes ? firm_at : written_to, read_at,
        remaining, read, offered, slots};
endmodule

// A receive buffer holds whole packets and then the start of one, and gives them out as they are.
module buffer_lemmas (
    input wire clk, is_claimed, is_tainted,
    input buffer_t buffer,
    input role_t coming,
    input watched_t watched
);
    wire [FILL_BITS - 1:0] kept = buffer.kept, used = buffer.used;
    wire [FILL_BITS - 1:0] fetched = buffer.has_read + buffer.is_offering;
    wire [INDEX_BITS - 1:0] write_at = buffer.write_at, kept_at = buffer.kept_at;
    wire [INDEX_BITS - 1:0] head_at = back(buffer.read_at, fetched);

    reg [DEPTH * ROLE_BITS - 1:0] roles;
    wire [DEPTH - 1:0] is_framed;
    for (genvar at = 0; at < DEPTH; at++) begin : each_slot
        localparam [INDEX_BITS - 1:0] HERE = at, NEXT = (at + 1) % DEPTH;
        always @(posedge clk)
            if (buffer.pushes && write_at == HERE) roles[at * ROLE_BITS +: ROLE_BITS] <= coming;
        role_t role, next;
        assign role = roles[at * ROLE_BITS +: ROLE_BITS];
        assign next = write_at == NEXT ? coming : roles[NEXT * ROLE_BITS +: ROLE_BITS];
        wire fits;
        slot_fits check (.slot(buffer.slots[at * SLOT_BITS +: SLOT_BITS]), .role, .fits);
        wire is_used = used != 0 && (head_at < write_at
            ? head_at <= HERE && HERE < write_at : head_at <= HERE || HERE < write_at);
        wire is_last_kept = (kept != 0 && kept_at == NEXT) || (buffer.firm != 0 && buffer.firm_at == NEXT);
        assign is_framed[at] = !is_used || (role.is_flit && is_possible(role) && fits
            && owed_before(next) == role.left && (!is_last_kept || role.left == 0));
    end

    role_t first, head, of_read;
    wire offered_fits, read_fits;
    entry_at #(ROLE_BITS, 0) at_read (
        .entries(roles), .at(12'(back(buffer.read_at, 1))), .entry(of_read));
    slot_fits check_read (.slot(buffer.read), .role(of_read), .fits(read_fits));
    entry_at #(ROLE_BITS, 0) at_head (.entries(roles), .at(12'(head_at)), .entry(first));
    assign head = used == 0 ? coming : first;
    slot_fits check_offered (.slot(buffer.offered), .role(head), .fits(offered_fits));

    reg [INDEX_BITS - 1:0] watched_at;
    always @(posedge clk) if (watched.ahead >= used) watched_at <= write_at;
    role_t stored_role;
    slot_t stored;
    entry_at #(ROLE_BITS, 0) in_roles (.entries(roles), .at(12'(watched_at)), .entry(stored_role));
    entry_at #(SLOT_BITS, 0) in_slots (
        .entries(buffer.slots), .at(12'(watched_at)), .entry(stored));
    wire has_watched = watched.is_under_way && watched.ahead < used;
    wire is_in_place = watched_at < DEPTH && head_at == back(watched_at, watched.ahead);
    // A corrupted flit stays in the buffer until its checkpoint.
    wire may_be_corrupt = watched.ahead >= kept && is_tainted;
    wire offers_watched = buffer.is_offering && watched.ahead == 0;
    wire has_read_watched = buffer.has_read && watched.ahead == buffer.is_offering;
    wire [127:0] read = buffer.read, offered = buffer.offered;
    wire is_intact = stored_role == watched.role
        && (may_be_corrupt || (stored.flit & watched.mask) == watched.data)
        && (!offers_watched || (offered & watched.mask) == watched.data)
        && (!has_read_watched || (read & watched.mask) == watched.data);

    always @* if (is_claimed) begin
        assert (buffer.is_sound && fetched <= buffer.firm && kept <= used && used <= DEPTH
            && buffer.firm_at < DEPTH && head_at == back(buffer.firm_at, buffer.firm)
            && buffer.read_at < DEPTH && kept_at < DEPTH && write_at < DEPTH
            && head_at == back(kept_at, kept) && head_at == back(write_at, used)
            && (!has_watched || is_in_place));
        if (has_watched) assert (is_intact);
        assert (&is_framed);
        assert (buffer.remaining == owed_before(head) && !buffer.poisoned
            && (buffer.is_offering ? offered_fits : buffer.remaining == 0)
            && (buffer.has_read ? read_fits : !buffer.is_offering || head.left == 0));
    end
endmodule
