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
    output wire reads, reads_copy,
    output reg [COUNT_BITS-1:0] read_index,
    output wire is_idle, has_ticket, asks_for_target
);
    localparam PATH = $sformatf("dut.u_inputs_%0d", PORT), QUEUES = {PATH, ".u_queues"};
    localparam COPIES = {PATH, ".u_multicast_queue"};
    (* probe = {PATH, ".write"} *) wire writes;
    (* probe = {PATH, ".write_pointer"} *) wire [SLOT_BITS:0] write_pointer;
    (* probe = {PATH, ".enqueue_output"} *) wire [PORT_BITS-1:0] enqueue_output;
    (* probe = {PATH, ".multicast_divert"} *) wire diverts;
    (* probe = {PATH, ".u_slots.undo"} *) wire undoes;
    (* probe = {PATH, ".mid_packet"} *) wire mid_packet;
    (* probe = {PATH, ".first_written"} *) wire [SLOT_BITS:0] first_written;
    (* probe = {PATH, ".last_written"} *) wire [SLOT_BITS-1:0] last_written;
    (* probe = {PATH, ".starting"} *) wire starts_packet;
    (* probe = {PATH, ".continuing"} *) wire continuing;
    (* probe = {PATH, ".busy"} *) wire busy;
    (* probe = {PATH, ".read_pointer"} *) wire [SLOT_BITS:0] read_pointer;
    (* probe = {PATH, ".occupied"} *) wire [N-1:0] occupied;
    (* probe = {PATH, ".multicast_level"} *) wire [4:0] multicast_level;
    (* probe = {PATH, ".u_links_ram.words"} *) wire [SLOTS-1:0][SLOT_BITS:0] links;
    (* probe = {PATH, ".u_flits_ram.words"} *) wire [SLOTS-1:0][128:0] flits;
    (* probe = {QUEUES, ".linking"} *) wire linking;
    (* probe = {QUEUES, ".link_queue"} *) wire [PORT_BITS-1:0] link_queue;
    (* probe = {QUEUES, ".popping"} *) wire popping;
    (* probe = {QUEUES, ".popping_queue"} *) wire [PORT_BITS-1:0] popping_queue;
    (* probe = {COPIES, ".started"} *) wire starts_copy;
    (* probe = {COPIES, ".packets_leaves"} *) wire starts_last_copy;
    (* probe = {COPIES, ".keeping"} *) wire keeping;
    (* probe = {COPIES, ".keep"} *) wire keeps;

    reg continues_copy;
    always @(posedge clk) begin
        continues_copy <= reads_copy;
        read_index <= !rst && busy ? read_index + 1 : 0;
    end
    assign reads = starts_packet || starts_copy || continuing;
    assign reads_copy = starts_copy || (continuing && continues_copy);
    wire [PLACE_BITS-1:0] read_place =
        starts_packet ? popping_queue : starts_copy || keeping ? MULTICAST : DRAINING;

    // A packet joins its queue as its last flit is written, and leaves as its first is last read.
    wire joins = writes && write_pointer[SLOT_BITS], leaves = starts_packet || starts_last_copy;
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
    reg [SLOTS-1:0][COUNT_BITS-1:0] ranks, indices;
    reg [SLOTS-1:0] lasts;
    wire [SLOTS-1:0][ROLE_BITS-1:0] roles;
    for (genvar s = 0; s < SLOTS; s++) begin : model
        wire is_written = writes && write_pointer[SLOT_BITS-1:0] == s;
        always @(posedge clk) begin
            if (leaves && places[s] == read_place) begin
                if (ranks[s] == 0) places[s] <= DRAINING;
                else ranks[s] <= ranks[s] - 1;
            end
            if (reads && !keeps && read_pointer[SLOT_BITS-1:0] == s) places[s] <= FREE;
            if (is_written) begin
                {places[s], ranks[s]} <= {PLACE_BITS'(WRITING), COUNT_BITS'(0)};
                {indices[s], lasts[s]} <= {written, write_pointer[SLOT_BITS]};
            end
            if (joins && (is_written || places[s] == WRITING))
                {places[s], ranks[s]} <= {joined, joined_rank};
            if (rst || (undoes && places[s] == WRITING)) places[s] <= FREE;
        end
        assign roles[s] = {places[s], ranks[s], indices[s], lasts[s]};
    end

    reg are_in_range, are_distinct, are_counted;
    reg [COUNT_BITS-1:0] headers;
    always @* begin
        {are_in_range, are_distinct, are_counted} = '1;
        for (int s = 0; s < SLOTS; s++) begin
            if (places[s] != FREE) are_in_range &= places[s] < FREE && indices[s] < LONGEST;
            if (places[s] == WRITING)
                are_in_range &= ranks[s] == 0 && indices[s] < written && !lasts[s];
            if (places[s] == DRAINING)
                are_in_range &= ranks[s] == 0 && continuing && !keeping && indices[s] >= read_index;
            for (int q = 0; q <= N; q++) if (places[s] == q) are_in_range &= ranks[s] < packets[q];
            for (int t = 0; t < s; t++)
                if (places[s] != FREE && {places[s], ranks[s]} == {places[t], ranks[t]})
                    are_distinct &= indices[s] != indices[t]
                        && !(indices[s] < indices[t] ? lasts[s] : lasts[t]);
        end
        for (int q = 0; q <= N; q++) begin
            headers = 0;
            for (int s = 0; s < SLOTS; s++) headers += places[s] == q && indices[s] == 0;
            are_counted &= packets[q] == headers;
        end
    end

    localparam [COUNT_BITS-1:0] FIRST = 0;
    localparam [PLACE_BITS-1:0] ENTRANCE = WRITING;
    wire [COUNT_BITS-1:0] newest = written - 1;
    wire has_first, has_newest, has_next;
    pointer_check of_first (roles, first_written, ENTRANCE, FIRST, FIRST, has_first);
    pointer_check of_newest (roles, {1'b0, last_written}, ENTRANCE, FIRST, newest, has_newest);
    pointer_check of_read (roles, read_pointer, read_place, FIRST, read_index, has_next);
    wire [SLOTS-1:0] is_linked;
    for (genvar s = 0; s < SLOTS; s++) begin : slot
        wire [COUNT_BITS-1:0] next_index = indices[s] + 1;
        wire has_link;
        pointer_check of_link (roles, links[s], places[s], ranks[s], next_index, has_link);
        assign is_linked[s] = has_link || places[s] == FREE || lasts[s]
            || (places[s] == WRITING && indices[s] == newest);
    end

    wire has_writer = mid_packet == (written != 0) && (!mid_packet || (has_first && has_newest));
    wire has_reader = 2'(starts_packet) + starts_copy + continuing <= 1 && (!reads || has_next)
        && popping == starts_packet && (!starts_packet || listeners == 1 << popping_queue)
        && continuing == (read_index != 0) && (!keeping || (continuing && continues_copy));

    wire has_free_list, has_queues, has_copies;
    wire [4:0] tickets;
    wire [MOST_MULTICAST-1:0] owes_target, has_stamp;
    (* probes = {PATH, ".u_slots"} *) free_list_lemmas of_free_list (.holds(has_free_list), .*);
    (* probes = QUEUES *) queue_lemmas of_queues (.holds(has_queues), .*);
    (* probes = COPIES *)
    multicast_lemmas of_copies (.packets(packets[MULTICAST]), .holds(has_copies), .*);

    always @* if (started) assert (are_in_range && are_distinct && are_counted && &is_linked
        && has_writer && has_reader && has_free_list && has_queues && has_copies);

    // A packet that is linked shows in `occupied` from the next cycle.
    wire [N-1:0] asked_for = occupied | (linking << link_queue);
    assign is_idle = asked_for == 0 && multicast_level == 0 && !reads;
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
