// Stands for a vendor's behavioural model of a two-port SRAM. Port A reads and port B writes, each
// on its own clock, and the enables are active low.
module acme_sram_2p_64x132 (
    input wire CLKA,
    input wire CENA,
    input wire [5:0] AA,
    output reg [131:0] QA,
    input wire CLKB,
    input wire CENB,
    input wire [5:0] AB,
    input wire [131:0] DB
);
    reg [131:0] cells [0:63];

    // A word that is read while it is written is undefined, as in most real macros.
    wire collision = !CENB && AA == AB;

    always @(posedge CLKA) if (!CENA) QA <= collision ? {132{1'bx}} : cells[AA];
    always @(posedge CLKB) if (!CENB) cells[AB] <= DB;
endmodule
