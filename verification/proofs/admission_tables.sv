// The entries of an ingress's tables, straight from its RAMs. One beyond a table is zero.
`default_nettype none

`define TABLE(PATH, BITS, NAME) \
    wire [BITS-1:0] NAME; \
    (* probes = {"u_admission.", PATH} *) table_view #(BITS) of_``NAME (.started, .words(NAME));

// Without ECC, a table never writes an entry back.
module table_view #(parameter BITS = 1) (input wire started, output wire [BITS-1:0] words);
    (* probe = "u_entries_words_store_ram.words" *) wire [BITS-1:0] stored;
    (* probe = "entries_must_scrub" *) wire must_scrub;
    assign words = stored;
    always @* if (started) assert (!must_scrub);
endmodule

module admission_tables #(parameter FOR_REQUESTS = 1) (
    input wire clk, started,
    input wire [61:0] tables,
    input wire [9:0] source, destination, group,
    input wire concerns_group,
    output wire [8:0] sender, receiver,
    output wire [26:0] base,
    output wire [30:0] limit,
    input wire [7:0] tenant,
    output wire [`PORTS-1:0] partition
);
    localparam PORTS = `PORTS, ENDPOINTS = `ENDPOINTS, TENANTS = `TENANTS, GROUPS = `GROUPS;

    `TABLE("u_sources", ENDPOINTS*9, senders)
    `TABLE("u_destinations", ENDPOINTS*9, receivers)
    `TABLE("u_partitions", TENANTS*PORTS, partitions)
    assign sender = source < ENDPOINTS ? senders[source*9+:9] : 0;
    assign receiver = destination < ENDPOINTS ? receivers[destination*9+:9] : 0;
    assign partition = tenant < TENANTS ? partitions[tenant*PORTS+:PORTS] : 0;

    wire [57:0] unicast_range, group_range;
    assign {base, limit} = concerns_group ? group_range : unicast_range;
    if (FOR_REQUESTS) begin
        `TABLE("u_ranges_0.u_bases", ENDPOINTS*27, bases)
        `TABLE("u_ranges_0.u_limits", ENDPOINTS*31, limits)
        assign unicast_range = destination >= ENDPOINTS ? 0
            : {bases[destination*27+:27], limits[destination*31+:31]};
    end else assign unicast_range = 0;
    if (FOR_REQUESTS && GROUPS > 0) begin
        `TABLE("u_ranges_1.u_bases", GROUPS*27, bases)
        `TABLE("u_ranges_1.u_limits", GROUPS*31, limits)
        assign group_range = group < GROUPS ? {bases[group*27+:27], limits[group*31+:31]} : 0;
    end else assign group_range = 0;

    // `TENANT` is stored twice, so that both ends of a packet are looked up at once.
    reg [$clog2(ENDPOINTS)-1:0] watched;
    reg was_cleared = 0;
    wire clears = tables[61];
    wire [11:0] entry = tables[43:32];
    always @(posedge clk) begin
        watched <= watched;
        if (started && clears && entry == watched) was_cleared <= 1;
    end

    always @* if (started && was_cleared && watched < ENDPOINTS) begin
        one_tenant_table: assert (senders[watched*9+:9] == receivers[watched*9+:9]);
        tenant_given: cover (senders[watched*9+8]);
    end
endmodule
