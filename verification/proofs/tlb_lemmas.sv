// Why a TLB is right about the watched page: so is every copy of its entries, on the way from the
// memory to the RAMs and in them, unless a sweep is about to erase it.
`default_nettype none

module tlb_lemmas (
    input wire started,
    input watched_t watched,
    input wire is_asking,
    input wire [25:0] asked,
    input wire [2:0] needed,
    input wire axi_arvalid, is_reading,
    input wire [43:0] axi_araddr, read_address,
    input wire [7:0] axi_arid, axi_rid,
    input wire [63:0] axi_rdata
);
    localparam IDLE = 0, COMPARING = 1, WALKING = 2;
    localparam ASKING = 1, WAITING = 2, ENDED = 3;
    (* probe = "u_tlb.step" *) wire [1:0] step;
    (* probe = "u_tlb.key" *) wire [25:0] key;
    (* probe = "u_tlb.needs" *) wire [2:0] needs;
    (* probe = "u_tlb.doubts_large" *) wire doubts_large;
    (* probe = "u_tlb.u_walk.step" *) wire [1:0] walk;
    (* probe = "u_tlb.u_walk.is_second" *) wire is_second;
    (* probe = "u_tlb.u_walk.reading" *) wire awaits_reply;
    (* probe = "u_tlb.u_walk.last_entry" *) wire [40:0] last_entry;
    (* probe = "u_walker.answering" *) wire is_answering;
    (* probe = "u_walker.answered_client" *) wire [6:0] client;
    (* probe = "u_walker.answer" *) wire [40:0] answer;

    // Which of the watched entries the walk reads.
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

    function automatic is_right(input [36:0] entry, input as_second);
        reg is_leaf, is_good;
        {is_leaf, is_good} = {entry[36], entry[0]};
        if (!is_good) is_right = 1;
        else if (as_second) is_right = is_leaf && (!shares_second || watched.small_is_stale
            || (watched.is_small && entry == watched.second));
        else is_right = !shares_first || entry == watched.first
            || (is_leaf ? large_may_be_wrong : small_may_be_wrong);
    endfunction

    entry_t replied, answered, kept;
    assign replied = decoded(axi_rdata, is_second);
    assign answered = {answer[40:5], answer[4:0] == 0};
    assign kept = {last_entry[40:5], last_entry[4:0] == 0};

    always @* if (started) begin
        assert (watched.tenant < `TENANTS && is_asking == (step != IDLE)
            && (!is_asking || ({key, needs} == {asked, needed} && key[25:18] < `TENANTS)));
        assert ((step == WALKING) == (walk != IDLE) && (walk != WAITING || awaits_reply)
            && 2'd0 + axi_arvalid + is_reading + is_answering == awaits_reply
            && (axi_arvalid ? axi_arid[6:0] : is_reading ? axi_rid[6:0] : is_answering ? client : 0)
                == 0);
        if (walk == WAITING) begin
            if (axi_arvalid) assert (axi_arid[7] == is_second && is_right_address(axi_araddr));
            if (is_reading) assert (axi_rid[7] == is_second && is_right_address(read_address)
                && is_right(replied, is_second));
            if (is_answering) assert (is_right(answered, is_second));
        end
        if (walk == ASKING && is_second)
            assert (kept.is_good && !kept.is_leaf && is_right(kept, 0));
        if (walk == ENDED && kept.is_good) assert (kept.is_leaf && is_right(kept, is_second));
    end

    wire is_comparing = step == COMPARING;
    (* probes = "u_tlb.u_banks_0" *)
    bank_lemmas #(.SETS(`TLB_SETS), .WITHIN(0)) of_small (
        .is_stale(watched.small_is_stale), .is_mapped(watched.is_small), .leaf(watched.second), .*);
    (* probes = "u_tlb.u_banks_1" *)
    bank_lemmas #(.SETS(`TLB_LARGE_SETS), .WITHIN(9)) of_large (
        .is_stale(watched.large_is_stale), .is_mapped(watched.is_large), .leaf(watched.first), .*);
endmodule

// The low WITHIN bits of a page's number lie within a page of this bank.
module bank_lemmas #(parameter SETS = 1, WITHIN = 0) (
    input wire started, is_comparing, is_stale, is_mapped,
    input watched_t watched,
    input entry_t leaf,
    input wire [25:0] key
);
    localparam WAYS = `TLB_WAYS, SET_BITS = SETS > 1 ? $clog2(SETS) : 1;
    localparam TENANT_BITS = $clog2(`TENANTS), TAG_SHIFT = WITHIN + $clog2(SETS);
    localparam NAME_BITS = 18 - TAG_SHIFT + TENANT_BITS + 1, WIDTH = 21 - WITHIN + NAME_BITS;

    (* probe = "scanning" *) wire scanning;
    (* probe = "scan_at_current" *) wire [SET_BITS-1:0] scan_at;
    (* probe = "erasing" *) wire erasing;
    (* probe = "erase_at" *) wire [SET_BITS-1:0] erase_at;
    (* probe = "invalidation" *) wire [27:0] invalidation;
    wire all_tenants = invalidation[27], all_pages = invalidation[26];

    wire [17:0] page = watched.page;
    wire [SET_BITS-1:0] set = (page >> WITHIN) & (SETS - 1);
    wire [SET_BITS-1:0] shown_set = (key >> WITHIN) & (SETS - 1);
    wire [NAME_BITS-1:0] name = {page[17:TAG_SHIFT], watched.tenant[TENANT_BITS-1:0], 1'b1};
    wire [20-WITHIN:0] mapping = {leaf.frame[26:9+WITHIN], leaf.rights};
    wire will_be_erased = (all_tenants || invalidation[25:18] == watched.tenant)
        && (all_pages || invalidation[17:WITHIN] == page[17:WITHIN])
        && ((scanning && scan_at <= set) || (erasing && erase_at == set));

    function automatic is_right(input [WIDTH-1:0] word);
        is_right = word[NAME_BITS-1:0] != name || is_stale
            || (is_mapped && word == {mapping, name});
    endfunction

    wire [WAYS-1:0] stores_right, shows_right, shows_erased;
    for (genvar way = 0; way < WAYS; way++) begin
        wire [SETS*WIDTH-1:0] words;
        wire [WIDTH-1:0] shown;
        way_probes #(way, SETS, WIDTH) probes (.*);
        assign stores_right[way] = is_right(words[set*WIDTH+:WIDTH]);
        assign shows_right[way] = is_right(shown);
        assign shows_erased[way] = shown == words[set*WIDTH+:WIDTH];
    end

    always @* if (started) begin
        assert (!(is_comparing && (scanning || erasing)) && scan_at < SETS
            && (scanning && erasing ? all_pages && scan_at == erase_at + 1 : scan_at == 0));
        if (erasing && erase_at == set) assert (&shows_erased);
        assert (&stores_right || will_be_erased);
        if (is_comparing && shown_set == set) assert (&shows_right);
    end
endmodule

module way_probes #(parameter WAY = 0, SETS = 1, WIDTH = 1) (
    output wire [SETS*WIDTH-1:0] words,
    output wire [WIDTH-1:0] shown
);
    localparam RAM = $sformatf("u_ways_%0d.u_entries_ram", WAY);
    (* probe = {RAM, ".words"} *) wire [SETS*WIDTH-1:0] all_words;
    (* probe = {RAM, ".read_data"} *) wire [WIDTH-1:0] read_data;
    assign words = all_words, shown = read_data;
endmodule
