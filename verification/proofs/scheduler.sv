// In every cycle, the scheduler's decisions are a legal matching of inputs with outputs. An input
// is matched with one output for a unicast packet, or with several for its multicast packet.
//
// Assumed: nothing. The requests may change at will.
// Left out: fairness, and the scheduler of a plane without multicast.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    // By input, and then by output.
    input wire [`PORTS-1:0][`PORTS-1:0] inputs_occupied, inputs_wanted, multicast_owed,
    input wire [`PORTS-1:0] inputs_busy, multicast_withdrawn, outputs_free
);
    localparam N = `PORTS, BITS = $clog2(N);

    wire rst, started;
    wire [N-1:0] inputs_start, outputs_start;
    wire [N-1:0][BITS-1:0] inputs_output, outputs_input;
    wire [N-1:0][N-1:0] inputs_output_set, multicast_served;
    power_up power_up (.*);
    sw_scheduler dut (.*);

    // By input, and then by output.
    wire [N-1:0][N-1:0] unicast, is_named_by;
    wire [N-1:0][N-1:0] matched = unicast | multicast_served;
    wire [N-1:0] is_idle = ~(inputs_busy | multicast_withdrawn);
    wire [N-1:0] has_unicast, has_multicast, could_start;
    for (genvar i = 0; i < N; i++) begin : each_input
        assign unicast[i] = inputs_start[i] << inputs_output[i];
        assign {has_unicast[i], has_multicast[i]} = {|unicast[i], |multicast_served[i]};
        assign could_start[i] = |((inputs_occupied[i] | multicast_owed[i]) & outputs_free);
    end
    for (genvar o = 0; o < N; o++) begin : each_output
        wire [N-1:0] named = 1'b1 << outputs_input[o];
        for (genvar i = 0; i < N; i++) assign is_named_by[i][o] = named[i];
    end

    reg [N-1:0] taken, taken_twice;
    always @* begin
        {taken, taken_twice} = 0;
        for (int i = 0; i < N; i++) begin
            taken_twice |= taken & matched[i];
            taken |= matched[i];
        end
    end

    // Decoding an arbiter's index is the solver's hardest step, so the lemmas do it once for all.
    (* probe = "dut.grants_columns" *) wire [N-1:0][N-1:0] granted;
    wire [N-1:0][N-1:0] loses;
    for (genvar i = 0; i < N; i++) assign loses[i] = {N{has_multicast[i]}};

    always @* if (started) begin
        assert ((granted & ~is_named_by) == 0);
        assert (unicast == (inputs_output_set & ~loses));
        one_packet_an_input: assert ((inputs_start & has_multicast) == 0);
        only_if_requested: assert (
            (unicast & ~inputs_occupied) == 0 && (multicast_served & ~multicast_owed) == 0);
        only_free_ends: assert (
            ((inputs_start | has_multicast) & ~is_idle) == 0 && (taken & ~outputs_free) == 0);
        views_agree: assert (
            outputs_start == taken && (matched & ~is_named_by) == 0 && inputs_start == has_unicast);
        one_input_an_output: assert (taken_twice == 0);
        // An output may wait for a busy input whose queue is overdue, or for a queue that is gone.
        if (inputs_wanted == inputs_occupied)
            never_idle: assert (!(&is_idle && |could_start) || |outputs_start);

        contended: cover (is_idle[0] && inputs_occupied[0][0] && matched[1][0]);
        both_kinds: cover (|inputs_start && &multicast_served[0][1:0]);
        all_idle: cover (&is_idle && inputs_wanted == inputs_occupied && |outputs_start);
    end
endmodule
