// Page tables as docs/translation.md lays them out.
`default_nettype none

// A lookup is {needs, tenant, page}, and so many can be under way.
localparam LOOKUP_BITS = 29, STAGES = 3;

typedef struct packed {
    logic is_leaf;
    logic [2:0] rights;
    logic [31:0] frame;
    logic is_good;
} entry_t;

// The way through the tables for one tenant's page.
typedef struct packed {
    logic [7:0] tenant;
    logic [17:0] page;
    logic [43:0] first_address, second_address;
    entry_t first, second;
    logic is_large, has_second, is_small;
    // The TLB may hold an older mapping of this size, since no invalidation has followed an edit.
    logic large_is_stale, small_is_stale;
} watched_t;

function automatic entry_t decoded(input [63:0] bits, input is_second);
    reg is_aligned, is_well_formed;
    is_aligned = is_second ? bits[20:12] == 0 : bits[29:12] == 0;
    is_well_formed = bits[1] ? is_aligned && bits[43:39] == 0 : !is_second;
    decoded = {bits[1], bits[4:2], bits[43:12], bits[0] && bits[63:44] == 0 && is_well_formed};
endfunction

// An AXI4 memory that takes any time and may give any error. The watched page's entries are as
// they were at some moment of the read. Every other read gives anything at all.
module table_memory (
    input wire clk, rst,
    input watched_t watched,
    input wire [63:0] first_bits, second_bits, other_bits,
    input wire refuses, delays, reads_again,
    input wire axi_arvalid,
    output wire axi_arready,
    input wire [43:0] axi_araddr,
    input wire [7:0] axi_arid,
    output wire axi_rvalid,
    output reg [7:0] axi_rid,
    output reg [63:0] axi_rdata,
    output reg is_reading,
    output reg [43:0] read_address
);
    assign axi_arready = !refuses;
    assign axi_rvalid = is_reading && !delays;
    wire [43:0] address = is_reading ? read_address : axi_araddr;
    wire [7:0] id = is_reading ? axi_rid : axi_arid;
    wire is_second = id[7];

    always @(posedge clk) begin
        is_reading <= !rst && (is_reading ? !axi_rvalid : axi_arvalid && axi_arready);
        {read_address, axi_rid} <= {address, id};
        if (!is_reading || reads_again) begin
            axi_rdata <= other_bits;
            if (!is_second && address == watched.first_address) axi_rdata <= first_bits;
            if (is_second && address == watched.second_address) axi_rdata <= second_bits;
        end
    end
endmodule
