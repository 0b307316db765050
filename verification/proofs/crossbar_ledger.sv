// What the plane owes to the watched flow, as seen from its pins. A unicast packet is owed from its
// last flit on, and a copy from the ticket that names its output.
`default_nettype none
import plane::*;

module ledger (
    input wire clk, rst, started,
    input wire [PORT_BITS-1:0] any_source, any_target,
    input wire any_kind, skips_flit,
    input wire [N-1:0] writes, completes, undoes, enqueue_last, enqueue_poison,
    input wire [N-1:0][127:0] enqueue_flit,
    input wire [N-1:0][PORT_BITS-1:0] enqueue_output,
    input wire [N-1:0] enqueue_awaits_ticket, multicast_ticket,
    input wire [N-1:0][N-1:0] multicast_outputs,
    input wire [N-1:0][19:0] multicast_stamp,
    input wire [N-1:0][COUNT_BITS-1:0] written, unticketed, taken,
    input wire [N-1:0] out_tvalid, out_tready, out_tlast,
    input wire [N-1:0][ORIGIN_BITS-1:0] origin,
    output plane::watched_t watched,
    // The flow's packets that have not wholly left.
    output reg [OWED_BITS-1:0] owed,
    // The output offers a flit of the flow, and it is the watched flit's turn.
    output wire offers_flow, offers_watched
);
    reg is_copy;
    reg [PORT_BITS-1:0] source, target;
    always @(posedge clk) if (rst) begin
        is_copy <= any_kind;
        source <= any_source < N ? any_source : 0;
        target <= any_target < N ? any_target : 0;
    end

    // The pins of the flow's two ports.
    reg [BEAT_BITS-1:0] beat;
    reg [19:0] ticket_stamp;
    reg [COUNT_BITS-1:0] flits_in, flits_out, awaiting;
    reg [ORIGIN_BITS-1:0] offered_origin;
    reg is_for_target, names_target;
    always @* begin
        {beat, ticket_stamp, flits_in, flits_out, awaiting} = 0;
        {offered_origin, is_for_target, names_target} = 0;
        for (int p = 0; p < N; p++) begin
            if (source == p) begin
                beat = {enqueue_poison[p] && enqueue_last[p], enqueue_last[p], enqueue_flit[p]};
                {flits_in, awaiting} = {written[p], unticketed[p]};
                ticket_stamp = multicast_stamp[p];
                is_for_target = enqueue_output[p] == target;
                names_target = |(multicast_outputs[p] & (1 << target));
            end
            if (target == p) {flits_out, offered_origin} = {taken[p], origin[p]};
        end
    end

    wire ticket = multicast_ticket[source], is_multicast = enqueue_awaits_ticket[source];
    wire promises =
        is_copy ? ticket && names_target : completes[source] && !is_multicast && is_for_target;
    assign offers_flow = out_tvalid[target] && offered_origin == {is_copy, source};
    wire delivers = offers_flow && out_tready[target] && out_tlast[target];
    always @(posedge clk) owed <= rst ? 0 : owed + promises - delivers;

    reg [1:0] stage;
    reg [COUNT_BITS-1:0] index;
    reg [BEAT_BITS-1:0] entered;
    reg [19:0] stamp;
    reg [OWED_BITS-1:0] ahead;
    wire picks = stage == UNWATCHED && writes[source] && !skips_flit;
    wire is_entering = picks || stage == ENTERING;
    wire is_decided = is_copy
        ? stage == AWAITING_TICKET && ticket && ahead == 0 : is_entering && completes[source];
    always @(posedge clk) begin
        if (picks) {stage, index, entered} <= {2'(ENTERING), flits_in, beat};
        if (is_decided) begin
            stage <= promises ? OWED : UNWATCHED;
            ahead <= owed - delivers;
            stamp <= ticket_stamp;
        end else if (is_entering && (completes[source] || undoes[source])) begin
            stage <= completes[source] && is_multicast ? AWAITING_TICKET : UNWATCHED;
            ahead <= awaiting - ticket;
        end else if (stage == AWAITING_TICKET ? ticket : stage == OWED && delivers) begin
            if (ahead == 0) stage <= UNWATCHED;
            ahead <= ahead - 1;
        end
        if (rst) stage <= UNWATCHED;
    end

    wire [BEAT_BITS-1:0] expected = is_copy && index == 0 ? stamped(entered, stamp) : entered;
    assign watched = {is_copy, source, target, stage, index, entered, expected, stamp, ahead};
    assign offers_watched = offers_flow && stage == OWED && ahead == 0 && flits_out == index;

    always @* if (started) assert (source < N && target < N);
endmodule
