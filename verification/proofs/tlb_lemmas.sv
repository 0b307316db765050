// Why a TLB is right about the watched page: so is every copy of its entries, on the way from the
// memory to the RAMs and in them, unless a sweep is about to erase it.
`default_nettype none

module tlb_lemmas (
    input wire started,
    input watched_t watched,
    input wire [2:0] waiting,
    input wire [STAGES-1:0][LOOKUP_BITS-1:0] lookups,
    // Of the page that the last stage holds, and of the oldest lookup's needs.
    input wire is_right, has_rights,
    input wire axi_arvalid, is_reading,
    input wire [43:0] axi_araddr, read_address,
    input wire [7:0] axi_arid, axi_rid,
    input wire [63:0] axi_rdata
);
    localparam IDLE = 0, ASKING = 1, WAITING = 2, ENDED = 3;
    (* probe = "u_tlb.occupied" *) wire [STAGES-1:0] occupied;
    (* probe = "u_tlb.stages_0" *) wire [LOOKUP_BITS-1:0] loading;
    (* probe = "u_tlb.stages_1" *) wire [LOOKUP_BITS-1:0] comparing;
    (* probe = "u_tlb.stages_2" *) wire [LOOKUP_BITS-1:0] answering;
    (* probe = "u_tlb.rotations" *) wire [1:0] rotations;
    (* probe = "u_tlb.is_stale" *) wire must_rotate;
    (* probe = "u_tlb.sweeping" *) wire sweeping;
    (* probe = "u_tlb.hit" *) wire hit;
    (* probe = "u_tlb.is_denied" *) wire is_denied;
    (* probe = "u_tlb.walking" *) wire walking;
    (* probe = "u_tlb.doubts_large" *) wire doubts_large;
    (* probe = "u_tlb.u_walk.step" *) wire [1:0] walk;
    (* probe = "u_tlb.u_walk.is_second" *) wire is_second;
    (* probe = "u_tlb.u_walk.reading" *) wire awaits_reply;
    (* probe = "u_tlb.u_walk.last_entry" *) wire [40:0] last_entry;
    (* probe = "u_tlb.u_walk.asking" *) wire asks;
    (* probe = "u_tlb.u_walk.place" *) wire [41:0] place;
    (* probe = "u_walker.chosen" *) wire is_chosen;
    (* probe = "u_walker.chosen_number" *) wire chosen_client;
    (* probe = "u_walker.granted" *) wire is_granted;
    (* probe = "u_walker.answered" *) wire is_answering;
    (* probe = "u_walker.answer" *) wire [40:0] answer;

    // The stages have the waiting lookups in their order, but for a rotation that is under way.
    wire [2*STAGES-1:0] twice_occupied = {2{occupied}};
    wire [2*STAGES-1:0][LOOKUP_BITS-1:0] twice_staged = {2{answering, comparing, loading}};
    reg [2:0] found;
    reg are_in_order;
    always @* begin
        {found, are_in_order} = 1;
        for (int turned = 0; turned < STAGES; turned++)
            for (int at = turned + STAGES - 1; at >= turned; at--)
                if (rotations == (STAGES - turned) % STAGES && twice_occupied[at]) begin
                    are_in_order &= twice_staged[at] == lookups[found]
                        && twice_staged[at][25:18] < `TENANTS;
                    found++;
                end
    end
    // The stages whose lookups have read their entries since those last changed.
    wire [STAGES-1:0] are_current = must_rotate ? 0 : occupied & (3'b111 >> rotations);

    // Which of the watched entries the walk reads.
    wire [25:0] key = answering[25:0];
    wire shares_first = key[25:9] == {watched.tenant, watched.page[17:9]};
    wire shares_second = key == {watched.tenant, watched.page};

    // A walk that an invalidation has not restarted may be wrong, where that can do no harm.
    wire large_may_be_wrong = watched.large_is_stale || doubts_large;
    wire small_may_be_wrong = watched.small_is_stale || !shares_second;

    function automatic is_right_address(input [43:0] address);
        is_right_address = is_second
            ? !shares_second || watched.small_is_stale
                || (watched.has_second && address == watched.second_address)
            : !shares_first || (small_may_be_wrong && large_may_be_wrong)
                || address == watched.first_address;
    endfunction

    function automatic is_true(input [36:0] entry, input as_second);
        reg is_leaf, is_good;
        {is_leaf, is_good} = {entry[36], entry[0]};
        if (!is_good) is_true = 1;
        else if (as_second) is_true = is_leaf && (!shares_second || watched.small_is_stale
            || (watched.is_small && entry == watched.second));
        else is_true = !shares_first || entry == watched.first
            || (is_leaf ? large_may_be_wrong : small_may_be_wrong);
    endfunction

    entry_t replied, answered, kept;
    assign replied = decoded(axi_rdata, is_second);
    assign answered = {answer[40:5], answer[4:0] == 0};
    assign kept = {last_entry[40:5], last_entry[4:0] == 0};

    wire has_read = walk == WAITING || (walk == ASKING && is_granted);
    always @* if (started) begin
        assert (watched.tenant < `TENANTS && rotations < STAGES && found == waiting && are_in_order);
        assert (walking == (walk != IDLE) && (!walking || (occupied[2] && rotations == 0))
            && (!sweeping || occupied == 0 || must_rotate));
        assert ((walk != WAITING || awaits_reply) && (!asks || (walk == ASKING && !awaits_reply))
            && (!is_granted || (axi_arvalid && !is_chosen && (asks || walk != ASKING)))
            && 2'd0 + axi_arvalid + is_reading + is_answering == 2'd0 + awaits_reply + is_granted
            && !(awaits_reply && is_granted) && !(is_chosen && chosen_client)
            && (axi_arvalid ? axi_arid[6:0] : is_reading ? axi_rid[6:0] : 0) == 0);
        if (asks) assert (place[41] == is_second && is_right_address({place[31:0], place[40:32], 3'd0}));
        if (has_read) begin
            if (axi_arvalid) assert (axi_arid[7] == is_second && is_right_address(axi_araddr));
            if (is_reading) assert (axi_rid[7] == is_second && is_right_address(read_address)
                && is_true(replied, is_second));
            if (is_answering) assert (is_true(answered, is_second));
        end
        if (walk == ASKING && is_second)
            assert (kept.is_good && !kept.is_leaf && is_true(kept, 0));
        if (walk == ENDED && kept.is_good) assert (kept.is_leaf && is_true(kept, is_second));
        if (are_current[2] && hit && shares_second && !watched.large_is_stale && !watched.small_is_stale)
            assert (!walking && is_right && (is_denied || has_rights));
    end

    (* probes = "u_tlb.u_banks_0" *)
    bank_lemmas #(.SETS(`TLB_SETS), .WITHIN(0)) of_small (
        .is_stale(watched.small_is_stale), .is_mapped(watched.is_small), .leaf(watched.second), .*);
    (* probes = "u_tlb.u_banks_1" *)
    bank_lemmas #(.SETS(`TLB_LARGE_SETS), .WITHIN(9)) of_large (
        .is_stale(watched.large_is_stale), .is_mapped(watched.is_large), .leaf(watched.first), .*);
endmodule

// The low WITHIN bits of a page's number lie within a page of this bank.
module bank_lemmas #(parameter SETS = 1, WITHIN = 0) (
    input wire started, is_stale, is_mapped,
    input watched_t watched,
    input entry_t leaf,
    input wire [STAGES-1:0] are_current,
    input wire [LOOKUP_BITS-1:0] loading, comparing
);
    localparam WAYS = `TLB_WAYS, SET_BITS = SETS > 1 ? $clog2(SETS) : 1;
    localparam TENANT_BITS = $clog2(`TENANTS), TAG_SHIFT = WITHIN + $clog2(SETS);
    localparam NAME_BITS = 18 - TAG_SHIFT + TENANT_BITS + 1, WIDTH = 21 - WITHIN + NAME_BITS;

    localparam SCANNING = 0, LOADING = 1, COMPARING = 2, ERASING = 3;
    (* probe = "sweep" *) wire [ERASING:0] sweep;
    (* probe = "scan_at_current" *) wire [SET_BITS-1:0] scan_at;
    (* probe = "swept_0" *) wire [SET_BITS-1:0] load_at;
    (* probe = "swept_1" *) wire [SET_BITS-1:0] compare_at;
    (* probe = "swept_2" *) wire [SET_BITS-1:0] erase_at;
    (* probe = "invalidation" *) wire [27:0] invalidation;
    wire all_tenants = invalidation[27], all_pages = invalidation[26];

    wire [17:0] page = watched.page;
    wire [SET_BITS-1:0] set = (page >> WITHIN) & (SETS - 1);
    wire loads_set = are_current[0] && loading[17:WITHIN] == page[17:WITHIN];
    wire compares_set = are_current[1] && comparing[17:WITHIN] == page[17:WITHIN];
    wire [NAME_BITS-1:0] name = {page[17:TAG_SHIFT], watched.tenant[TENANT_BITS-1:0], 1'b1};
    wire [20-WITHIN:0] mapping = {leaf.frame[26:9+WITHIN], leaf.rights};
    wire is_named = (all_tenants || invalidation[25:18] == watched.tenant)
        && (all_pages || invalidation[17:WITHIN] == page[17:WITHIN]);

    function automatic is_true(input [WIDTH-1:0] word);
        is_true = word[NAME_BITS-1:0] != name || is_stale
            || (is_mapped && word == {mapping, name});
    endfunction

    wire [WAYS-1:0] stores_right, shows_right;
    for (genvar way = 0; way < WAYS; way++) begin
        wire [SETS*WIDTH-1:0] words;
        wire [WIDTH-1:0] word = words[set*WIDTH+:WIDTH], read, loaded;
        wire erases;
        way_probes #(way, SETS, WIDTH) probes (.*);
        wire will_be_compared = (sweep[SCANNING] && scan_at <= set)
            || (sweep[LOADING] && load_at == set && read == word)
            || (sweep[COMPARING] && compare_at == set && loaded == word);
        assign stores_right[way] = is_true(word) || (is_named && will_be_compared)
            || (sweep[ERASING] && erases && erase_at == set);
        assign shows_right[way] = (!loads_set || is_true(read)) && (!compares_set || is_true(loaded));
    end

    always @* if (started) begin
        assert (scan_at < SETS && ((sweep[SCANNING] && all_pages) || scan_at == 0));
        assert (&stores_right);
        assert (&shows_right);
    end
endmodule

module way_probes #(parameter WAY = 0, SETS = 1, WIDTH = 1) (
    output wire [SETS*WIDTH-1:0] words,
    output wire [WIDTH-1:0] read, loaded,
    output wire erases
);
    localparam PATH = $sformatf("u_ways_%0d.", WAY), RAM = {PATH, "u_entries_store_ram"};
    (* probe = {RAM, ".words"} *) wire [SETS*WIDTH-1:0] all_words;
    (* probe = {RAM, ".read_data"} *) wire [WIDTH-1:0] read_data;
    (* probe = {PATH, "entries_loaded"} *) wire [WIDTH-1:0] loaded_data;
    (* probe = {PATH, "erasing"} *) wire erasing;
    assign words = all_words, read = read_data, loaded = loaded_data, erases = erasing;
endmodule
