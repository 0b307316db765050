// Each slot of an input's buffer has a role, and each pointer leads to the slot with the right one.
`default_nettype none
import plane::*;

// A pointer is a slot, and above that whether its flit is the last.
module pointer_check (
    input wire [SLOTS-1:0][ROLE_BITS-1:0] roles,
    input wire [SLOT_BITS:0] pointer,
    input wire [PLACE_BITS-1:0] place,
    input wire [COUNT_BITS-1:0] rank, index,
    output wire is_right
);
    wire [SLOTS-1:0] fits;
    for (genvar s = 0; s < SLOTS; s++) assign fits[s] =
        pointer[SLOT_BITS-1:0] == s && roles[s] == {place, rank, index, pointer[SLOT_BITS]};
    assign is_right = |fits;
endmodule

// From `kept_at` on, the ring has the slots of the entering packet and then the free ones.
module free_list_lemmas (
    input wire [SLOTS-1:0][PLACE_BITS-1:0] places,
    input wire [SLOTS-1:0][COUNT_BITS-1:0] indices,
    input wire [COUNT_BITS-1:0] written,
    output wire holds
);
    (* probe = "count" *) wire [COUNT_BITS-1:0] count;
    (* probe = "tentative" *) wire [4:0] tentative;
    (* probe = "take_at" *) wire [SLOT_BITS-1:0] take_at;
    (* probe = "kept_at" *) wire [SLOT_BITS-1:0] kept_at;
    (* probe = "give_at_current" *) wire [SLOT_BITS-1:0] give_at;
    (* probe = "lapped" *) wire lapped;
    (* probe = "kept_lapped" *) wire kept_lapped;
    (* probe = "slot" *) wire [SLOT_BITS-1:0] offered;
    (* probe = "u_ring_words_ram.words" *) wire [SLOTS-1:0][SLOT_BITS-1:0] ring;

    wire [COUNT_BITS:0] listed = count + written;
    wire [COUNT_BITS:0] take_end = kept_at + written, give_end = kept_at + listed;

    // By position in the ring.
    reg [SLOTS-1:0][SLOT_BITS-1:0] slot;
    reg [SLOTS-1:0] is_listed;
    reg [COUNT_BITS-1:0] offset, free_slots, writing_slots;
    reg has_roles, are_distinct, offers_next;
    always @* begin
        {has_roles, are_distinct, offers_next} = '1;
        {free_slots, writing_slots} = 0;
        for (int at = 0; at < SLOTS; at++) begin
            offset = at >= kept_at ? at - kept_at : at + SLOTS - kept_at;
            slot[at] = !kept_lapped && at >= kept_at ? at : ring[at];
            is_listed[at] = offset < listed;
            has_roles &= !is_listed[at] || slot[at] < SLOTS;
            for (int s = 0; s < SLOTS; s++) if (is_listed[at] && slot[at] == s) has_roles &=
                offset < written ? places[s] == WRITING && indices[s] == offset : places[s] == FREE;
            for (int other = 0; other < at; other++)
                if (is_listed[at] && is_listed[other]) are_distinct &= slot[other] != slot[at];
            if (is_listed[at] && offset == written) offers_next &= offered == slot[at];
            free_slots += places[at] == FREE;
            writing_slots += places[at] == WRITING;
        end
    end

    wire has_positions = kept_at < SLOTS
        && take_at == (take_end < SLOTS ? take_end : take_end - SLOTS)
        && give_at == (give_end < SLOTS ? give_end : give_end - SLOTS)
        && lapped == (kept_lapped || take_end >= SLOTS) && (kept_lapped || give_end >= SLOTS);
    wire has_counts = tentative == written && written <= LONGEST && listed <= SLOTS
        && count == free_slots && written == writing_slots;
    assign holds = has_positions && has_counts && has_roles && are_distinct && offers_next;
endmodule

// Each unicast queue is a list of its packets' first slots, less the one being linked.
module queue_lemmas (
    input wire [SLOTS-1:0][ROLE_BITS-1:0] roles,
    input wire [N:0][COUNT_BITS-1:0] packets,
    output wire holds
);
    localparam RAM = "_ram.words", TABLE = "_words_ram.words";
    (* probe = "nonempty" *) wire [N-1:0] nonempty;
    (* probe = "unpopped" *) wire [N-1:0] unpopped;
    (* probe = "linking" *) wire linking;
    (* probe = "link_queue" *) wire [PORT_BITS-1:0] link_queue;
    (* probe = "link_packet" *) wire [SLOT_BITS:0] link_packet;
    (* probe = "popping" *) wire popping;
    (* probe = "popping_queue" *) wire [PORT_BITS-1:0] popping_queue;
    (* probe = "popping_first" *) wire popping_first;
    (* probe = "popping_again" *) wire popping_again;
    (* probe = "popped" *) wire [SLOT_BITS:0] popped;
    (* probe = "advancing" *) wire advancing;
    (* probe = "advance_queue" *) wire [PORT_BITS-1:0] advance_queue;
    (* probe = "u_successors_ram.read_data" *) wire [SLOT_BITS:0] successor_read;
    (* probe = "tails_for_push_read_data" *) wire [SLOT_BITS-1:0] tail_for_push;
    (* probe = "tails_for_pop_read_data" *) wire [SLOT_BITS-1:0] tail_for_pop;
    (* probe = {"u_successors", RAM} *) wire [SLOTS-1:0][SLOT_BITS:0] successors;
    (* probe = {"u_first_heads", RAM} *) wire [N-1:0][SLOT_BITS:0] first_heads;
    (* probe = {"u_later_heads", TABLE} *) wire [N-1:0][SLOT_BITS:0] later_heads;
    (* probe = {"u_tails_for_push", TABLE} *) wire [N-1:0][SLOT_BITS-1:0] tails;
    (* probe = {"u_tails_for_pop", TABLE} *) wire [N-1:0][SLOT_BITS-1:0] tails_again;
    localparam [COUNT_BITS-1:0] FIRST = 0;

    wire [N-1:0][COUNT_BITS-1:0] linked;
    wire [N-1:0] has_ends;
    for (genvar q = 0; q < N; q++) begin : queue
        wire links = linking && link_queue == q, pops = popping && popping_queue == q;
        assign linked[q] = packets[q] - links;
        wire [PLACE_BITS-1:0] place = q;
        wire [COUNT_BITS-1:0] tail_rank = linked[q] - 1;
        wire [SLOT_BITS:0] head = pops ? popped : unpopped[q] ? first_heads[q]
            : advancing && advance_queue == q ? successor_read : later_heads[q];
        wire has_head, has_newest, has_short_tail, has_long_tail;
        pointer_check of_head (roles, head, place, FIRST, FIRST, has_head);
        pointer_check of_newest (roles, link_packet, place, linked[q], FIRST, has_newest);
        pointer_check of_short (roles, {1'b1, tails[q]}, place, tail_rank, FIRST, has_short_tail);
        pointer_check of_long (roles, {1'b0, tails[q]}, place, tail_rank, FIRST, has_long_tail);
        assign has_ends[q] = nonempty[q] == (linked[q] != 0)
            && (!links || (packets[q] != 0 && has_newest))
            && (!pops || (nonempty[q] && tail_for_pop == tails[q] && popping_first == unpopped[q]
                && popping_again == (advancing && advance_queue == q)))
            && (!nonempty[q] || (has_head && (has_short_tail || has_long_tail)
                && tails_again[q] == tails[q] && (!links || tail_for_push == tails[q])));
    end

    wire [SLOTS-1:0] is_chained;
    for (genvar s = 0; s < SLOTS; s++) begin : slot
        wire [PLACE_BITS-1:0] place;
        wire [COUNT_BITS-1:0] rank, index, next_rank = rank + 1;
        wire [N-1:0] is_followed;
        wire has_successor;
        assign {place, rank, index} = roles[s] >> 1;
        for (genvar q = 0; q < N; q++) assign is_followed[q] = place == q && next_rank < linked[q];
        pointer_check of_successor (roles, successors[s], place, next_rank, FIRST, has_successor);
        assign is_chained[s] = index != 0 || is_followed == 0 || has_successor;
    end

    assign holds = (!linking || link_queue < N) && (!popping || popping_queue < N)
        && &has_ends && &is_chained;
endmodule

// The multicast queue has a pointer for each packet, and a mask and a stamp for each ticket.
module multicast_lemmas (
    input plane::watched_t watched,
    input wire [SLOTS-1:0][ROLE_BITS-1:0] roles,
    input wire [COUNT_BITS-1:0] packets, unticketed,
    output wire [4:0] tickets,
    // By rank: a copy for the watched output has yet to start, and the stamp is the watched one.
    output wire [MOST_MULTICAST-1:0] owes_target, has_stamp,
    output wire holds
);
    localparam DEPTH = MULTICAST_PACKETS, MOST = MOST_MULTICAST, RAM = ".u_words_ram.words";
    (* probe = "has_ticket" *) wire has_ticket;
    (* probe = "remaining" *) wire [N-1:0] remaining;
    (* probe = "started" *) wire starting;
    (* probe = "pointers_head" *) wire [SLOT_BITS:0] pointer_head;
    (* probe = "masks_head" *) wire [N-1:0] mask_head;
    (* probe = "stamps_head" *) wire [19:0] stamp_head;
    (* probe = {"u_pointers", RAM} *) wire [DEPTH-1:0][SLOT_BITS:0] pointer_words;
    (* probe = {"u_masks", RAM} *) wire [DEPTH-1:0][N-1:0] mask_words;
    (* probe = {"u_stamps", RAM} *) wire [DEPTH-1:0][19:0] stamp_words;

    wire [N-1:0] target = 1 << watched.target;
    wire [DEPTH-1:0] naming_words, watched_words;
    for (genvar at = 0; at < DEPTH; at++) begin : word
        assign naming_words[at] = |(mask_words[at] & target);
        assign watched_words[at] = stamp_words[at] == watched.stamp;
    end

    wire [MOST-1:0][SLOT_BITS:0] pointers;
    wire [MOST-1:0] names_target, is_pointed_to;
    wire [4:0] level, masks, stamps;
    wire offers_pointer, offers_mask, offers_stamp;
    wire [2:0] is_sound;
    (* probes = "u_pointers" *) fifo_view #(DEPTH, SLOT_BITS + 1, MOST) of_pointers (
        pointer_words, pointer_head, pointers, level, offers_pointer, is_sound[0]);
    (* probes = "u_masks" *) fifo_view #(DEPTH, 1, MOST) of_masks (
        naming_words, |(mask_head & target), names_target, masks, offers_mask, is_sound[1]);
    (* probes = "u_stamps" *) fifo_view #(DEPTH, 1, MOST) of_stamps (
        watched_words, stamp_head == watched.stamp, has_stamp, stamps, offers_stamp, is_sound[2]);

    assign tickets = masks + has_ticket;
    wire [MOST-1:0] will_send = has_ticket ? {names_target, |(remaining & target)} : names_target;
    for (genvar r = 0; r < MOST; r++) begin : rank
        wire is_right;
        pointer_check of_packet (
            roles, pointers[r], PLACE_BITS'(MULTICAST), COUNT_BITS'(r), COUNT_BITS'(0), is_right);
        assign is_pointed_to[r] = r >= level || is_right;
        assign owes_target[r] = r < tickets && will_send[r];
    end

    wire are_in_step = level == packets && level == 32'(tickets) + unticketed
        && stamps == tickets && offers_stamp == (has_ticket || offers_mask)
        && (!offers_stamp || offers_pointer) && (has_ticket || (remaining == 0 && !starting));
    assign holds = &is_sound && are_in_step && &is_pointed_to;
endmodule
