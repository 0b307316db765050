// Takes the place of the generated module of this name, which holds the input buffers' flits.
// A RAM's read_data must stay until the next read. This macro's output does; for one whose output
// does not, hold the word here.
module sw_ram_64x129 (
    input wire clk,
    input wire write,
    input wire [5:0] write_address,
    input wire [128:0] write_data,
    input wire read,
    input wire [5:0] read_address,
    output wire [128:0] read_data
);
    // The macro is three bits wider than the word.
    wire [2:0] unused;

    acme_sram_2p_64x132 sram (
        .CLKA(clk),
        .CENA(~read),
        .AA(read_address),
        .QA({unused, read_data}),
        .CLKB(clk),
        .CENB(~write),
        .AB(write_address),
        .DB({3'b000, write_data})
    );
endmodule
