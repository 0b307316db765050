// What each side of the scheduler keeps true, for the proofs that have a part of it.
`default_nettype none

module accepter_lemmas (output wire holds);
    (* probe = "outputs_lone" *) wire [`PORTS-1:0] lone;
    (* probe = "outputs_long" *) wire [`PORTS-1:0] is_long;
    (* probe = "for_unicast" *) wire [`PORTS-1:0] for_unicast;
    (* probe = "for_multicast" *) wire [`PORTS-1:0] for_multicast;
    (* probe = "with_second" *) wire [`PORTS-1:0] with_second;
    (* probe = "with_third" *) wire [`PORTS-1:0] with_third;
    (* probe = "multicast_span_1" *) wire [1:0] multicast_span;
    (* probe = "ageing_overdue" *) wire [`PORTS-1:0] overdue;
    (* probe = "busy" *) wire busy;
    (* probe = "stays_busy" *) wire stays_busy;

    wire [`PORTS-1:0] asked = for_unicast | for_multicast;
    wire [`PORTS-1:0] has_second = for_unicast & with_second | (multicast_span > 1 ? for_multicast : 0);
    assign holds = (for_unicast & for_multicast) == 0 && (busy || !stays_busy)
        && (for_unicast & with_third & ~with_second) == 0
        && lone == (asked & (overdue | ~has_second)) && is_long == (asked & (overdue | has_second));
endmodule

// SPARE is what the output's buffer has beyond the longest packet.
module granter_lemmas #(parameter SPARE = 0) (output wire is_exclusive, grants_with_room);
    (* probe = "inputs_lone" *) wire [`PORTS-1:0] lone;
    (* probe = "inputs_long" *) wire [`PORTS-1:0] is_long;
    (* probe = "grant" *) wire [`PORTS-1:0] grant;
    (* probe = "sender" *) wire [`PORTS-1:0] sender;
    (* probe = "continues" *) wire continues;
    (* probe = "held" *) wire [$clog2(SPARE + 18)-1:0] held;

    assign is_exclusive = (grant & (grant - 1)) == 0 && (sender & (sender - 1)) == 0
        && (!continues || (grant & ~sender) == 0);
    assign grants_with_room =
        continues || (grant & (lone | is_long)) == 0 || 32'(held) + |sender <= SPARE;
endmodule
