// Why the plane keeps its promise: each flit inside knows its flow, its packet's turn and its place
// in the packet, and whichever has those of the watched flit also has its bits.
`default_nettype none
import plane::*;

module plane_lemmas (
    input wire clk, rst, started,
    input plane::watched_t watched,
    input wire [OWED_BITS-1:0] owed,
    input wire [N-1:0][COUNT_BITS-1:0] written, unticketed, taken,
    input wire [N-1:0][ORIGIN_BITS-1:0] taken_from,
    output wire [N-1:0][ORIGIN_BITS-1:0] origin,
    output wire [N-1:0] output_is_empty, input_is_idle, has_ticket, asks_for_target
);
    // By input: what it is reading.
    wire [N-1:0][READER_BITS-1:0] readers;
    // By output, and then by input; and the other way about.
    wire [N-1:0][N-1:0] listens_to, listeners;
    // By output: the packets of the watched origin whose last flit it holds.
    wire [N-1:0][OWED_BITS-1:0] held_packets;
    reg [OWED_BITS-1:0] at_output;
    always @* begin
        at_output = 0;
        for (int o = 0; o < N; o++) if (watched.target == o) at_output = held_packets[o];
    end

    for (genvar p = 0; p < N; p++) begin : port
        for (genvar o = 0; o < N; o++) assign listeners[p][o] = listens_to[o][p];
        input_lemmas #(p) of_input (
            .written(written[p]), .unticketed(unticketed[p]), .listeners(listeners[p]),
            .reader(readers[p]), .is_idle(input_is_idle[p]), .has_ticket(has_ticket[p]),
            .asks_for_target(asks_for_target[p]), .*);
        output_lemmas #(p) of_output (
            .taken(taken[p]), .taken_from(taken_from[p]), .origin(origin[p]),
            .listens_to(listens_to[p]), .held_packets(held_packets[p]),
            .is_empty(output_is_empty[p]), .*);
    end
endmodule
