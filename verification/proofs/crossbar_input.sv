// An input's buffer: the model that gives its slots their roles, and its share of the watched flow.
`default_nettype none
import plane::*;

module input_lemmas #(parameter PORT = 0) (
    input wire clk, rst, started,
    input plane::watched_t watched,
    input wire [OWED_BITS-1:0] owed, at_output,
    input wire [COUNT_BITS-1:0] written, unticketed,
    // The outputs that take the flit which is being read.
    input wire [N-1:0] listeners,
    output plane::reader_t reader,
    output wire is_idle, has_ticket, asks_for_target
);
    localparam INPUT = $sformatf("dut.u_inputs_%0d", PORT), ACCEPTER = {INPUT, ".u_accepter"};
    localparam PATH = {INPUT, ".u_buffer"}, QUEUES = {PATH, ".u_packets"};
    localparam COPIES = {PATH, ".u_multicast_queue"};
    (* probe = {PATH, ".write"} *) wire writes;
    (* probe = {PATH, ".slots_slot"} *) wire [SLOT_BITS-1:0] write_slot;
    (* probe = {PATH, ".enqueue_last"} *) wire writes_last;
    (* probe = {PATH, ".enqueue_output"} *) wire [PORT_BITS-1:0] enqueue_output;
    (* probe = {PATH, ".enqueue_awaits_ticket"} *) wire diverts;
    (* probe = {PATH, ".u_slots.undo"} *) wire undoes;
    (* probe = {PATH, ".mid_packet"} *) wire mid_packet;
    (* probe = {PATH, ".written"} *) wire [4:0] its_written;
    (* probe = {PATH, ".first_written"} *) wire [SLOT_BITS-1:0] first_written;
    (* probe = {PATH, ".last_written"} *) wire [SLOT_BITS-1:0] last_written;
    (* probe = {PATH, ".linking"} *) wire linking;
    (* probe = {PATH, ".linked_to"} *) wire [SLOT_BITS-1:0] linked_to;
    (* probe = {PATH, ".links_write"} *) wire writes_link;
    (* probe = {PATH, ".links_write_address"} *) wire [SLOT_BITS-1:0] link_slot;
    (* probe = {PATH, ".links_write_data"} *) wire [POINTER_BITS-1:0] new_link;
    (* probe = {PATH, ".continuing"} *) wire continuing;
    (* probe = {PATH, ".remaining"} *) wire [4:0] remaining;
    (* probe = {PATH, ".read_slot"} *) wire [SLOT_BITS-1:0] read_slot;
    (* probe = {PATH, ".has_read"} *) wire has_read;
    (* probe = {PATH, ".has_flit"} *) wire has_flit;
    (* probe = {PATH, ".frees"} *) wire frees;
    (* probe = {PATH, ".last_read"} *) wire [SLOT_BITS-1:0] last_read;
    (* probe = {PATH, ".multicast_level"} *) wire [4:0] multicast_level;
    (* probe = {PATH, ".u_links_store_ram.words"} *) wire [SLOTS-1:0][POINTER_BITS-1:0] stored_links;
    (* probe = {PATH, ".u_flits_store_ram.words"} *) wire [SLOTS-1:0][128:0] flits;
    (* probe = {PATH, ".u_flits_store_ram.read_data"} *) wire [128:0] read_flit;
    (* probe = {PATH, ".flits_loaded"} *) wire [128:0] loaded_flit;
    (* probe = {PATH, ".leaving"} *) wire [128:0] leaving_flit;
    (* probe = {QUEUES, ".joining"} *) wire joining;
    (* probe = {QUEUES, ".joined_list"} *) wire [PORT_BITS+1:0] joined_list;
    (* probe = {QUEUES, ".chains"} *) wire chains;
    (* probe = {QUEUES, ".popping"} *) wire starts_packet;
    (* probe = {QUEUES, ".popped_list"} *) wire [PORT_BITS+1:0] popped_list;
    (* probe = {QUEUES, ".popped"} *) wire [POINTER_BITS-1:0] popped;
    (* probe = {COPIES, ".has_stored"} *) wire has_stored;
    (* probe = {COPIES, ".started"} *) wire starts_copy;
    (* probe = {COPIES, ".finished"} *) wire starts_last_copy;
    (* probe = {COPIES, ".keeping"} *) wire keeping;
    (* probe = {COPIES, ".keep"} *) wire keeps;
    (* probe = {COPIES, ".stamping"} *) wire [1:0] stamping;
    (* probe = {COPIES, ".started_stamp"} *) wire [19:0] stamp;
    (* probe = {ACCEPTER, ".busy"} *) wire busy;
    (* probe = {ACCEPTER, ".stays_busy"} *) wire stays_busy;
    (* probe = {ACCEPTER, ".accepted"} *) wire [N-1:0] accepted;
    (* probe = {ACCEPTER, ".for_unicast"} *) wire [N-1:0] for_unicast;
    (* probe = {ACCEPTER, ".for_multicast"} *) wire [N-1:0] for_multicast;
    (* probe = {ACCEPTER, ".with_second"} *) wire [N-1:0] with_second;
    (* probe = {ACCEPTER, ".with_third"} *) wire [N-1:0] with_third;
    (* probe = {ACCEPTER, ".multicast_span_1"} *) wire [1:0] multicast_span;
    wire [N-1:0] asked = for_unicast | for_multicast;

    reg continues_copy;
    reg [COUNT_BITS-1:0] read_index;
    wire reads = starts_packet || starts_copy || continuing;
    wire reads_copy = starts_copy || (continuing && continues_copy);
    always @(posedge clk) begin
        continues_copy <= reads_copy;
        read_index <= !rst && busy ? read_index + 1 : 0;
    end
    wire [PORT_BITS-1:0] popping_queue = popped_list >> 2, joining_queue = joined_list >> 2;
    wire [PLACE_BITS-1:0] read_place =
        starts_packet ? popping_queue : starts_copy || keeping ? MULTICAST : DRAINING;
    wire [128:0] first = stamping[0] ? stamped(read_flit, stamp) : read_flit;
    wire [128:0] second = stamping[1] ? stamped(loaded_flit, stamp) : loaded_flit;
    assign reader = {reads, reads_copy, read_index, has_flit, has_read, leaving_flit, second, first};

    // A packet joins its queue as its last flit is written, and leaves as its first is last read.
    wire joins = writes && writes_last, leaves = starts_packet || starts_last_copy;
    wire [PLACE_BITS-1:0] joined = diverts ? MULTICAST : enqueue_output;
    reg [N:0][COUNT_BITS-1:0] packets, staying;
    reg [COUNT_BITS-1:0] joined_rank;
    always @* begin
        joined_rank = 0;
        for (int q = 0; q <= N; q++) begin
            staying[q] = packets[q] - (leaves && read_place == q);
            if (joined == q) joined_rank = staying[q];
        end
    end
    always @(posedge clk)
        for (int q = 0; q <= N; q++) packets[q] <= rst ? 0 : staying[q] + (joins && joined == q);

    reg [SLOTS-1:0][PLACE_BITS-1:0] places;
    reg [SLOTS-1:0][COUNT_BITS-1:0] ranks, indices, lengths;
    wire [SLOTS-1:0][ROLE_BITS-1:0] roles;
    // With the one that is being written.
    wire [SLOTS-1:0][POINTER_BITS-1:0] links;
    wire [SLOTS-1:0] lasts;
    for (genvar s = 0; s < SLOTS; s++) begin : model
        wire is_written = writes && write_slot == s;
        always @(posedge clk) begin
            if (leaves && places[s] == read_place) begin
                if (ranks[s] == 0) places[s] <= DRAINING;
                else ranks[s] <= ranks[s] - 1;
            end
            if (reads && !keeps && read_slot == s) places[s] <= RETURNING;
            if (is_written) begin
                {places[s], indices[s]} <= {PLACE_BITS'(WRITING), written};
                {ranks[s], lengths[s]} <= 0;
            end
            if (joins && (is_written || places[s] == WRITING))
                {places[s], ranks[s], lengths[s]} <= {joined, joined_rank, COUNT_BITS'(written + 1)};
            if (rst || places[s] == RETURNING || (undoes && places[s] == WRITING)) places[s] <= FREE;
        end
        assign roles[s] = {places[s], ranks[s], indices[s], lengths[s]};
        assign links[s] = writes_link && link_slot == s ? new_link : stored_links[s];
        assign lasts[s] = indices[s] + 1 == lengths[s];
    end

    reg are_in_range, are_distinct, are_counted;
    reg [COUNT_BITS-1:0] headers;
    always @* begin
        are_in_range = !frees || last_read < SLOTS;
        {are_distinct, are_counted} = '1;
        for (int s = 0; s < SLOTS; s++) begin
            are_in_range &= places[s] <= FREE && (places[s] == RETURNING) == (frees && last_read == s);
            if (places[s] == WRITING) are_in_range &= {ranks[s], lengths[s]} == 0 && indices[s] < written;
            if (places[s] < WRITING) are_in_range &= indices[s] < lengths[s] && lengths[s] <= LONGEST;
            if (places[s] == DRAINING)
                are_in_range &= ranks[s] == 0 && continuing && !keeping && indices[s] >= read_index;
            for (int q = 0; q <= N; q++) if (places[s] == q) are_in_range &= ranks[s] < packets[q];
            for (int t = 0; t < s; t++)
                if (places[s] <= WRITING && {places[s], ranks[s]} == {places[t], ranks[t]})
                    are_distinct &= indices[s] != indices[t] && lengths[s] == lengths[t];
        end
        for (int q = 0; q <= N; q++) begin
            headers = 0;
            for (int s = 0; s < SLOTS; s++) headers += places[s] == q && indices[s] == 0;
            are_counted &= packets[q] == headers;
        end
    end

    wire [COUNT_BITS-1:0] newest_index = written - 1;
    wire [SLOTS-1:0] is_linked;
    for (genvar s = 0; s < SLOTS; s++) begin : slot
        wire [POINTER_BITS-1:0] link = links[s];
        plane::role_t next;
        role_of of_link (.slot(link[POINTER_BITS-1:5]), .role(next), .*);
        assign is_linked[s] = next == {places[s], ranks[s], COUNT_BITS'(indices[s] + 1), lengths[s]}
            || places[s] > WRITING || lasts[s] || (places[s] == WRITING && indices[s] == newest_index);
    end

    plane::role_t oldest, newest, linked, read;
    role_of of_oldest (.slot(first_written), .role(oldest), .*);
    role_of of_newest (.slot(last_written), .role(newest), .*);
    role_of of_linked (.slot(linked_to), .role(linked), .*);
    role_of of_read (.slot(read_slot), .role(read), .*);
    // No link is written to a packet that may be read.
    wire [PLACE_BITS-1:0] entrance = joining ? joining_queue : has_stored ? MULTICAST : WRITING;
    wire links_newest = linked.place == entrance && !chains
        && (entrance == WRITING || linked.rank + 1 == packets[entrance]);
    wire has_writer = mid_packet == (written != 0) && 2'(mid_packet) + joining + has_stored <= 1
        && (!linking || links_newest) && (!mid_packet || (its_written == written
            && oldest.place == WRITING && oldest.index == 0
            && newest.place == WRITING && newest.index == newest_index));
    wire has_reader = 2'(starts_packet) + starts_copy + continuing <= 1
        && continuing == (read_index != 0) && (!keeping || (continuing && continues_copy && has_ticket))
        && (!reads ? {listeners, busy} == 0
            : read.place == read_place && read.rank == 0 && read.index == read_index
                && busy == (read_index + 1 < read.length) && stays_busy == (read_index + 2 < read.length))
        && (!continuing || (has_read && remaining == read.length - read_index + 1))
        && (!starts_packet || (listeners == 1 << popping_queue && popped[4:0] == read.length));

    wire has_free_list, asks_as_it_should;
    wire [4:0] tickets;
    wire [MOST_MULTICAST-1:0] owes_target, has_stamp;
    (* probes = {PATH, ".u_slots"} *) free_list_lemmas of_free_list (.holds(has_free_list), .*);
    (* probes = ACCEPTER *) accepter_lemmas of_accepter (.holds(asks_as_it_should));
    (* probes = QUEUES *) queue_lemmas of_queues (.*);
    (* probes = COPIES *) multicast_lemmas of_copies (.packets(packets[MULTICAST]), .*);

    always @* if (started) begin
        assert (are_in_range && are_distinct && are_counted && asks_as_it_should);
        assert (&is_linked && has_writer && has_free_list);
        assert (has_reader);
    end

    // A packet that joins its queue asks from the next cycle.
    wire [N-1:0] asked_for = asked | (N'(joining) << joining_queue);
    assign is_idle = asked_for == 0 && multicast_level == 0 && !reads && !frees;
    assign asks_for_target = asked_for[watched.target], has_ticket = tickets != 0;

    // The flow's packets are at the output, then being read, then in their queue.
    wire is_sending = listeners[watched.target] && reads_copy == watched.is_copy;
    wire is_owed = watched.stage == OWED;
    wire sends_watched = is_owed && is_sending && at_output == watched.ahead;
    reg [OWED_BITS-1:0] counted;
    // By rank.
    reg [SLOTS-1:0] is_watched_packet;
    reg is_of_flow, has_watched_stamp;
    always @* begin
        counted = at_output + (is_sending && !starts_packet);
        has_watched_stamp = !(sends_watched && starts_copy) || has_stamp[0];
        for (int r = 0; r < SLOTS; r++) begin
            is_of_flow = watched.is_copy && |(owes_target >> r & 1);
            for (int q = 0; q < N; q++)
                if (!watched.is_copy && watched.target == q) is_of_flow = r < packets[q];
            is_watched_packet[r] = is_owed && is_of_flow && counted == watched.ahead;
            if (is_watched_packet[r] && watched.is_copy) has_watched_stamp &= |(has_stamp >> r & 1);
            if (watched.stage == AWAITING_TICKET)
                is_watched_packet[r] = r == 32'(tickets) + watched.ahead;
            counted += is_of_flow;
        end
    end

    wire [PLACE_BITS-1:0] watched_queue = watched.is_copy ? MULTICAST : watched.target;
    wire [SLOTS-1:0] has_watched_bits;
    for (genvar s = 0; s < SLOTS; s++) begin : contents
        wire is_in_packet = (places[s] == WRITING && watched.stage == ENTERING)
            || (places[s] == watched_queue && |(is_watched_packet >> ranks[s] & 1))
            || (places[s] == read_place && ranks[s] == 0 && sends_watched);
        assign has_watched_bits[s] = !is_in_packet || indices[s] != watched.index
            || is_same({flits[s][128], lasts[s], flits[s][127:0]}, watched.entered);
    end

    wire is_in_range = watched.stage == ENTERING ? watched.index < written
        : watched.stage == AWAITING_TICKET ? watched.is_copy && watched.ahead < unticketed
        : !is_owed || watched.ahead < owed;
    always @* if (started && watched.source == PORT)
        assert (owed == counted && is_in_range && &has_watched_bits && has_watched_stamp);
endmodule
