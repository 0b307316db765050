// One input's half of the scheduler, at sizes where the whole is too large to prove.
//
// Assumed: nothing. Any outputs may grant, and the requests may change at will.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    input wire [`PORTS-1:0] outputs_grants, queues_span_low, queues_span_high, multicast_owed,
    input wire [1:0] multicast_span,
    input wire multicast_withdrawn, goes_on, halted
);
    localparam N = `PORTS;

    wire rst, started, queues_takes, multicast_takes, outputs_busy, outputs_stays_busy;
    wire [$clog2(N)-1:0] queues_chosen_number;
    wire [N-1:0] queues_taken, multicast_served, outputs_lone, outputs_long, outputs_accepted;
    power_up power_up (.*);
    sw_accepter dut (.queues_chosen(), .is_at_work(), .*);

    // Of the last cycle.
    reg [N-1:0] occupied, owed, was_matched, was_overdue;
    wire [N-1:0] matched = queues_taken | multicast_served;
    always @(posedge clk) begin
        {occupied, owed} <= {queues_span_low | queues_span_high, multicast_owed};
        {was_matched, was_overdue} <= {rst ? N'(0) : matched, outputs_lone & outputs_long};
    end

    wire holds;
    (* probes = "dut" *) accepter_lemmas lemmas (.holds);

    always @* if (started) begin
        assert (holds && (was_matched & was_overdue & (outputs_lone | outputs_long)) == 0);
        one_packet: assert (queues_taken == N'(queues_takes) << queues_chosen_number
            && (multicast_takes ? !queues_takes : multicast_served == 0));
        only_if_granted: assert ((matched & ~(outputs_grants & (outputs_lone | outputs_long))) == 0
            && (queues_taken & ~occupied) == 0 && (multicast_served & ~owed) == 0);
        only_while_idle: assert (!outputs_busy || matched == 0);
        outputs_are_told: assert (outputs_accepted == was_matched);

        copies: cover (&multicast_served[1:0]);
        refuses: cover (outputs_busy && (outputs_grants & outputs_long) != 0);
        takes_the_last: cover (queues_taken[N-1]);
    end
endmodule
