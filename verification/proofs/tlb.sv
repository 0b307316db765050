// A TLB with its walker, from any contents of its RAMs. One page of one tenant is watched, and its
// good results must be what its own entries say. All other entries read as anything, so no result
// can come from another tenant's or another page's. Software edits the tables and invalidates at
// any time, and the promise is off only between an edit and a matching invalidation.
//
// Assumed: a lookup's tenant is below `tenants`, and the memory replies once to each read.
// Left out: ECC, the causes of faults, and that a result ever comes.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    input wire [31:0] timeout,
    input wire [2:0] lookup_needs,
    input wire invalidate_valid, invalidate_all_pages, invalidate_all_tenants,
    // Ways to depart from healthy lookups of the watched page.
    input wire pauses, stalls, refuses, delays, errs, reads_again,
    input wire asks_other_tenant, asks_other_page, removes_other_tenant, removes_other_page,
    input wire edits, garbles, moves_directory,
    input wire [7:0] any_tenant, any_removed_tenant,
    input wire [17:0] any_page, any_removed_page,
    input wire [31:0] any_directory,
    input wire [63:0] any_first, any_second, any_other,
    input wire [1:0] any_error
);
    wire rst, started;
    power_up power_up (.*);

    // Random bits are hardly ever a good entry.
    function automatic [63:0] entry(input [63:0] bits, input is_leaf, input is_garbled);
        entry = is_garbled ? bits : {bits[38:30], 25'd0, bits[4:2], is_leaf, 1'b1};
    endfunction

    wire [7:0] some_tenant = any_tenant < `TENANTS ? any_tenant : any_tenant[0];
    reg [7:0] tenant;
    reg [17:0] page;
    reg [31:0] directory;
    reg [63:0] first_bits, second_bits;
    always @(posedge clk) begin
        if (!started) {tenant, page} <= {some_tenant, any_page};
        if (rst || moves_directory) directory <= any_directory;
        if (rst || edits) begin
            first_bits <= entry(any_first, any_first[1], garbles);
            second_bits <= entry(any_second, 1, garbles);
        end
    end

    wire lookup_valid = !pauses, result_ready = !stalls;
    wire [7:0] lookup_tenant = asks_other_tenant ? some_tenant : tenant;
    wire [17:0] lookup_page = asks_other_page ? any_page : page;
    wire [7:0] invalidate_tenant = removes_other_tenant ? any_removed_tenant : tenant;
    wire [17:0] invalidate_page = removes_other_page ? any_removed_page : page;
    wire [1:0] axi_rresp = errs ? any_error : 0;
    wire lookup_ready, result_valid, invalidate_ready, axi_arvalid, axi_arready, axi_rvalid;
    wire [17:0] result_page;
    wire [4:0] result_fault;
    wire [43:0] axi_araddr, read_address;
    wire [7:0] axi_arid, axi_rid;
    wire [63:0] axi_rdata;
    wire is_reading;
    watched_t watched;
    sw_translation_unit dut (
        .axi_arlen(), .axi_arsize(), .axi_arburst(), .axi_arprot(), .axi_rready(), .axi_rlast(),
        .*);
    table_memory memory (.other_bits(entry(any_other, 1, garbles)), .*);

    entry_t first, second, leaf;
    assign first = decoded(first_bits, 0), second = decoded(second_bits, 1);
    wire is_large = first.is_good && first.is_leaf;
    wire has_second = first.is_good && !first.is_leaf;
    wire is_small = has_second && second.is_good;
    assign leaf = is_large ? first : second;
    wire [17:0] physical_page = leaf.frame[26:9] + (is_large ? page[8:0] : 0);
    wire [31:0] own_directory = directory + tenant;
    reg large_is_stale, small_is_stale;
    assign watched = {
        tenant, page, {own_directory, page[17:9], 3'd0}, {first.frame, page[8:0], 3'd0},
        first, second, is_large, has_second, is_small, large_is_stale, small_is_stale};

    // Any address in a large page names it.
    wire invalidates = invalidate_valid && invalidate_ready
        && (invalidate_all_tenants || invalidate_tenant == tenant);
    wire removes_large =
        invalidates && (invalidate_all_pages || invalidate_page[17:9] == page[17:9]);
    wire removes_small = invalidates && (invalidate_all_pages || invalidate_page == page);
    wire is_stale = large_is_stale || small_is_stale;
    // What last put the TLB right.
    localparam RESET = 0, BY_PAGE = 1, BY_TENANT = 2, OF_EVERYTHING = 3;
    reg [1:0] cleared_by;
    always @(posedge clk) begin
        large_is_stale <= !rst
            && (moves_directory || (edits && is_large) || (large_is_stale && !removes_large));
        small_is_stale <= !rst
            && (moves_directory || (edits && has_second) || (small_is_stale && !removes_small));
        if (rst) cleared_by <= RESET;
        else if (is_stale) cleared_by <=
            !invalidate_all_pages ? BY_PAGE : !invalidate_all_tenants ? BY_TENANT : OF_EVERYTHING;
    end

    // The lookups that wait for their results, oldest first.
    wire looks_up = lookup_valid && lookup_ready;
    wire is_answered = result_valid && result_ready;
    reg [2:0] waiting;
    reg [STAGES-1:0][LOOKUP_BITS-1:0] lookups;
    wire [2:0] staying = waiting - is_answered;
    always @(posedge clk) begin
        waiting <= rst ? 0 : staying + looks_up;
        if (is_answered) lookups <= lookups >> LOOKUP_BITS;
        for (int at = 0; at < STAGES; at++)
            if (looks_up && staying == at) lookups[at] <= {lookup_needs, lookup_tenant, lookup_page};
    end
    wire [25:0] asked;
    wire [2:0] needed;
    assign {needed, asked} = lookups[0];

    wire is_right = (is_large || is_small) && result_page == physical_page;
    wire has_rights = (needed & ~leaf.rights) == 0;
    (* probes = "dut" *) tlb_lemmas lemmas (.*);

    always @* if (started) begin
        one_result_each: assert (waiting <= STAGES && (waiting != 0 || !result_valid));
        one_read_at_a_time: assert (!(axi_arvalid && is_reading));
        back_to_back: cover (looks_up && is_answered);
        late_reply: cover (axi_rvalid && waiting == 0);

        if (result_valid && result_fault == 0 && asked == {tenant, page} && !is_stale) begin
            if (cleared_by == RESET) own_mapping: assert (is_right);
            if (cleared_by == BY_PAGE) page_invalidated: assert (is_right);
            if (cleared_by == BY_TENANT) tenant_invalidated: assert (is_right);
            if (cleared_by == OF_EVERYTHING) all_invalidated: assert (is_right);
            page_rights: assert (has_rights);

            small_page: cover (cleared_by == RESET && is_small);
            large_page: cover (is_large && needed != 0);
            remapped_by_page: cover (cleared_by == BY_PAGE);
            remapped_by_tenant: cover (cleared_by == BY_TENANT);
            remapped_by_all: cover (cleared_by == OF_EVERYTHING);
        end
    end
endmodule
