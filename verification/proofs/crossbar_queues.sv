// An input's queues: where the RAMs and registers say that each packet is.
`default_nettype none
import plane::*;

// A number whose bits are spread over words with a bit for each queue.
module sliced #(parameter PATH = "", BITS = 1) (output wire [N-1:0][BITS-1:0] numbers);
    for (genvar b = 0; b < BITS; b++) begin : each_bit
        wire [N-1:0] word;
        slice_probe #($sformatf("%s_%0d", PATH, b)) probe (.word);
        for (genvar q = 0; q < N; q++) assign numbers[q][b] = word[q];
    end
endmodule

module slice_probe #(parameter PATH = "") (output wire [N-1:0] word);
    (* probe = PATH *) wire [N-1:0] probed;
    assign word = probed;
endmodule

// A unicast queue is dealt onto LISTS lists. Each has a head and a tail, and each packet's last slot
// links to the next packet of its list.
module queue_lemmas (
    input wire started,
    input wire [SLOTS-1:0][ROLE_BITS-1:0] roles,
    input wire [N:0][COUNT_BITS-1:0] packets,
    input wire [SLOTS-1:0][POINTER_BITS-1:0] links,
    input wire continuing, continues_copy,
    // From the accepter.
    input wire [N-1:0] asked, accepted, for_unicast, with_second, with_third
);
    localparam LIST_BITS = PORT_BITS + 2;
    (* probe = "joining" *) wire joining;
    (* probe = "joined_list" *) wire [LIST_BITS-1:0] joined_list;
    (* probe = "pushed" *) wire [POINTER_BITS-1:0] pushed;
    (* probe = "pushed_end" *) wire [SLOT_BITS-1:0] pushed_end;
    (* probe = "chains" *) wire chains;
    (* probe = "chained_to" *) wire [SLOT_BITS-1:0] chained_to;
    (* probe = "popping" *) wire popping;
    (* probe = "popped_list" *) wire [LIST_BITS-1:0] popped_list;
    (* probe = "has_ended" *) wire has_ended;
    (* probe = "has_successor" *) wire has_successor;
    (* probe = "successor" *) wire [POINTER_BITS-1:0] successor;
    (* probe = "read_list" *) wire [LIST_BITS-1:0] read_list;
    (* probe = "advancing" *) wire advancing;
    (* probe = "advanced_list" *) wire [LIST_BITS-1:0] advanced_list;
    (* probe = "new_head" *) wire [POINTER_BITS-1:0] new_head;
    (* probe = "u_tails_store_ram.read_data" *) wire [SLOT_BITS-1:0] tail_read;
    (* probe = "u_tails_store_ram.words" *) wire [N*LISTS-1:0][SLOT_BITS-1:0] tails;
    (* probe = "u_first_heads_store_ram.words" *) wire [N*LISTS-1:0][POINTER_BITS-1:0] first_heads;
    (* probe = "u_later_heads_store_ram.words" *) wire [N*LISTS-1:0][POINTER_BITS-1:0] later_heads;
    (* probe = "u_backlog.was_taken" *) wire [N-1:0] was_taken;
    wire [N-1:0][COUNT_BITS-1:0] counts;
    wire [N-1:0][1:0] entry_turns, exit_turns;
    wire [N-1:0][LISTS-1:0] spans_low, spans_high, joined_as_head;
    sliced #("u_backlog.u_counts.planes", COUNT_BITS) of_counts (counts);
    sliced #("u_backlog.entry_turns", 2) of_entries (entry_turns);
    sliced #("u_backlog.exit_turns", 2) of_exits (exit_turns);
    sliced #("u_backlog.spans_low", LISTS) of_low (spans_low);
    sliced #("u_backlog.spans_high", LISTS) of_high (spans_high);
    sliced #("u_backlog.joined_as_head", LISTS) of_joined (joined_as_head);

    // The link of the packet that is being read, which has yet to be read itself.
    reg [POINTER_BITS-1:0] last_link;
    plane::role_t each;
    always @* begin
        last_link = 0;
        for (int s = 0; s < SLOTS; s++) begin
            each = roles[s];
            if (each.place == DRAINING && each.index + 1 == each.length) last_link = links[s];
        end
    end
    plane::role_t newest, chained;
    role_of of_newest (.slot(pushed_end), .role(newest), .*);
    role_of of_chained (.slot(chained_to), .role(chained), .*);

    wire [N-1:0] has_counts, has_newest, has_requests;
    wire [N*LISTS-1:0] has_head, has_tail;
    for (genvar q = 0; q < N; q++) begin : queue
        wire [PLACE_BITS-1:0] place = q;
        wire [1:0] first_turn = exit_turns[q] - was_taken[q], next_turn = exit_turns[q];
        wire joins = joining && joined_list >> 2 == q, pops = popping && popped_list >> 2 == q;
        assign has_counts[q] = packets[q] == 32'(counts[q]) + joins && was_taken[q] == pops
            && entry_turns[q] == 2'(first_turn + packets[q])
            && (!pops || (counts[q] != 0 && popped_list[1:0] == first_turn));

        wire is_pushed;
        packet_check of_pushed (.pointer(pushed), .rank(counts[q]), .is_right(is_pushed), .*);
        assign has_newest[q] = !joins || (is_pushed && joined_list[1:0] == 2'(entry_turns[q] - 1)
            && newest.place == q && newest.rank == counts[q] && newest.index + 1 == newest.length);

        wire [1:0] next_span = {spans_high[q][next_turn], spans_low[q][next_turn]};
        assign has_requests[q] = (counts[q] == 0 || asked[q] || accepted[q]) && (!for_unicast[q]
            || (next_span != 0 && with_second[q] == next_span[1] && with_third[q] == &next_span));

        for (genvar turn = 0; turn < LISTS; turn++) begin : list
            localparam LIST = q * LISTS + turn;
            wire [1:0] rank = turn - first_turn, span = {spans_high[q][turn], spans_low[q][turn]};
            wire is_occupied = rank < counts[q];
            // The head is still on its way from the link of the packet that was last taken.
            wire is_linked = has_successor && read_list == LIST;
            wire is_advancing = advancing && advanced_list == LIST;
            wire [POINTER_BITS-1:0] head = is_linked ? (continuing ? last_link : successor)
                : is_advancing ? new_head
                : joined_as_head[q][turn] ? first_heads[LIST] : later_heads[LIST];
            wire is_head;
            packet_check of_head (.pointer(head), .rank(COUNT_BITS'(rank)), .is_right(is_head), .*);
            assign has_head[LIST] = (!is_occupied || is_head) && (is_linked || is_advancing
                ? is_occupied && span == 0 && rank >= 3 - is_advancing && !(is_linked && is_advancing)
                : span == (is_occupied ? span_of(head[4:0]) : 0));

            plane::role_t tail;
            role_of of_tail (.slot(tails[LIST]), .role(tail), .*);
            assign has_tail[LIST] = !is_occupied || (tail.place == q && tail.index + 1 == tail.length
                && tail.rank % LISTS == rank && tail.rank < counts[q] && counts[q] <= tail.rank + LISTS
                && (!(joining && joined_list == LIST) || tail_read == tails[LIST]));
        end
    end

    wire [SLOTS-1:0] is_chained;
    for (genvar s = 0; s < SLOTS; s++) begin : slot
        plane::role_t role;
        assign role = roles[s];
        wire [N-1:0] is_followed;
        wire has_link;
        for (genvar q = 0; q < N; q++)
            assign is_followed[q] = role.place == q && role.rank + LISTS < counts[q];
        packet_check of_link (
            .pointer(links[s]), .place(role.place), .rank(COUNT_BITS'(role.rank + LISTS)),
            .is_right(has_link), .*);
        assign is_chained[s] = role.index + 1 != role.length || is_followed == 0 || has_link;
    end

    always @* if (started) begin
        assert (&has_counts && (!joining || joined_list >> 2 < N) && (!popping || popped_list >> 2 < N)
            && (!has_successor || (read_list >> 2 < N && (continuing ? !continues_copy : has_ended)))
            && (!advancing || advanced_list >> 2 < N));
        assert (&has_newest && &has_tail
            && (!chains || (chained.place < N && chained.index + 1 == chained.length)));
        assert (&is_chained);
        assert (&has_head);
        assert (&has_requests);
    end
endmodule

// The multicast queue has a pointer for each packet, and a mask and a stamp for each ticket.
module multicast_lemmas (
    input wire started,
    input plane::watched_t watched,
    input wire [SLOTS-1:0][ROLE_BITS-1:0] roles,
    input wire [COUNT_BITS-1:0] packets, unticketed,
    // From the accepter.
    input wire [N-1:0] for_multicast,
    input wire [1:0] multicast_span,
    output wire [4:0] tickets,
    // By rank: a copy for the watched output has yet to start, and the stamp is the watched one.
    output wire [MOST_MULTICAST-1:0] owes_target, has_stamp
);
    localparam DEPTH = MULTICAST_PACKETS, MOST = MOST_MULTICAST, RAM = ".u_words_store_ram";
    (* probe = "level" *) wire [4:0] level;
    (* probe = "has_stored" *) wire has_stored;
    (* probe = "stored_packet" *) wire [POINTER_BITS-1:0] stored_packet;
    (* probe = "has_ticket" *) wire has_ticket;
    (* probe = "first" *) wire [POINTER_BITS-1:0] first;
    (* probe = "stamp" *) wire [19:0] stamp;
    (* probe = "remaining" *) wire [N-1:0] remaining;
    (* probe = "started" *) wire starting;
    (* probe = "stamping" *) wire [1:0] stamping;
    (* probe = "started_stamp" *) wire [19:0] started_stamp;
    (* probe = "heads_head" *) wire [POINTER_BITS-1:0] pointer_head;
    (* probe = "masks_head" *) wire [N-1:0] mask_head;
    (* probe = "stamps_head" *) wire [19:0] stamp_head;
    (* probe = {"u_heads", RAM, ".read_data"} *) wire [POINTER_BITS-1:0] pointer_read;
    (* probe = {"u_masks", RAM, ".read_data"} *) wire [N-1:0] mask_read;
    (* probe = {"u_stamps", RAM, ".read_data"} *) wire [19:0] stamp_read;
    (* probe = {"u_heads", RAM, ".words"} *) wire [DEPTH-1:0][POINTER_BITS-1:0] pointer_words;
    (* probe = {"u_masks", RAM, ".words"} *) wire [DEPTH-1:0][N-1:0] mask_words;
    (* probe = {"u_stamps", RAM, ".words"} *) wire [DEPTH-1:0][19:0] stamp_words;

    wire [N-1:0] target = 1 << watched.target;
    wire [DEPTH-1:0] naming_words, watched_words;
    for (genvar at = 0; at < DEPTH; at++) begin : word
        assign naming_words[at] = |(mask_words[at] & target);
        assign watched_words[at] = stamp_words[at] == watched.stamp;
    end

    wire [MOST-1:0][POINTER_BITS-1:0] queued_pointers;
    wire [MOST-1:0] names_target, queued_stamps, is_pointed_to;
    wire [4:0] heads, masks, stamps;
    wire [1:0] head_stages, mask_stages, stamp_stages;
    wire [2:0] is_sound;
    (* probes = "u_heads" *) fifo_view #(DEPTH, POINTER_BITS, MOST) of_heads (
        pointer_words, pointer_read, pointer_head, queued_pointers, heads, head_stages, is_sound[0]);
    (* probes = "u_masks" *) fifo_view #(DEPTH, 1, MOST) of_masks (
        naming_words, |(mask_read & target), |(mask_head & target),
        names_target, masks, mask_stages, is_sound[1]);
    (* probes = "u_stamps" *) fifo_view #(DEPTH, 1, MOST) of_stamps (
        watched_words, stamp_read == watched.stamp, stamp_head == watched.stamp,
        queued_stamps, stamps, stamp_stages, is_sound[2]);

    assign tickets = masks + has_ticket;
    assign has_stamp = has_ticket ? {queued_stamps, stamp == watched.stamp} : queued_stamps;
    wire [MOST-1:0] will_send = has_ticket ? {names_target, |(remaining & target)} : names_target;
    wire [MOST-1:0][POINTER_BITS-1:0] pointers = has_ticket ? {queued_pointers, first} : queued_pointers;
    for (genvar r = 0; r < MOST; r++) begin : rank
        wire is_right;
        packet_check of_packet (
            .pointer(has_stored && r + 1 == level ? stored_packet : pointers[r]),
            .place(PLACE_BITS'(MULTICAST)), .rank(COUNT_BITS'(r)), .*);
        assign is_pointed_to[r] = r >= level || is_right;
        assign owes_target[r] = r < tickets && will_send[r];
    end

    // A packet's pointer is never behind its ticket.
    wire are_in_step = level == packets && level == 32'(tickets) + unticketed
        && level == 32'(heads) + has_ticket + has_stored && masks <= heads
        && {stamps, stamp_stages} == {masks, mask_stages}
        && (!mask_stages[0] || head_stages[0]) && (!mask_stages[1] || head_stages >= 1 + 2 * mask_stages[0]);
    wire has_requests = (for_multicast & ~remaining) == 0
        && (has_ticket ? multicast_span == span_of(first[4:0]) : remaining == 0 && !starting)
        && (!(starting && stamping[0]) || stamp == started_stamp);
    always @* if (started) begin
        assert (&is_sound && are_in_step && has_requests);
        assert (&is_pointed_to);
    end
endmodule
