// In every cycle, the scheduler's decisions are a legal matching of inputs with outputs. An input
// is matched with one output for a unicast packet, or with several for its multicast packet.
//
// Assumed: nothing. The requests may change at will, and a packet may have any length.
// Left out: fairness, and the scheduler of a plane without multicast.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    // By input, and then by output.
    input wire [`PORTS-1:0][`PORTS-1:0] queues_span_low, queues_span_high, multicast_owed,
    input wire [`PORTS-1:0][1:0] multicast_span,
    input wire [`PORTS-1:0] multicast_withdrawn, goes_on, popped
);
    localparam N = `PORTS, BITS = $clog2(N), SPARE = 17;

    wire rst, started;
    wire [N-1:0] queues_takes, multicast_takes, continues;
    wire [N-1:0][BITS-1:0] queues_chosen_number;
    wire [N-1:0][N-1:0] queues_taken, multicast_served, sender;
    power_up power_up (.*);
    sw_scheduler dut (.queues_chosen(), .*);

    // What the inputs said in the last cycle of this one.
    reg [N-1:0][N-1:0] span_low, span_high, owed;
    reg [N-1:0][1:0] copy_span;
    always @(posedge clk) {span_low, span_high, owed, copy_span} <=
        {queues_span_low, queues_span_high, multicast_owed, multicast_span};
    wire [N-1:0][N-1:0] occupied = span_low | span_high, matched = queues_taken | multicast_served;

    // By input: the outputs that it reads a flit for, and whether one and two more flits follow.
    reg [N-1:0][N-1:0] reads_for;
    reg [N-1:0] busy, stays_busy;
    wire [N-1:0] is_matched, takes_one;
    for (genvar i = 0; i < N; i++) begin : each_input
        wire [1:0] span = multicast_takes[i] ? copy_span[i]
            : {|(queues_taken[i] & span_high[i]), |(queues_taken[i] & span_low[i])};
        always @(posedge clk) begin
            reads_for[i] <= rst ? 0 : busy[i] ? reads_for[i] : matched[i];
            busy[i] <= !rst && (stays_busy[i] || span > 1);
            stays_busy[i] <= !rst && ((stays_busy[i] && goes_on[i]) || span == 3);
        end
        assign is_matched[i] = |matched[i];
        assign takes_one[i] = queues_taken[i] == N'(queues_takes[i]) << queues_chosen_number[i]
            && queues_takes[i] == |queues_taken[i]
            && (multicast_takes[i] ? !queues_takes[i] : multicast_served[i] == 0);
    end

    wire [N-1:0] is_told, has_room, is_input_sound, is_output_sound;
    for (genvar p = 0; p < N; p++) begin : each_port
        wire [N-1:0] readers;
        for (genvar i = 0; i < N; i++) assign readers[i] = reads_for[i][p];
        assign is_told[p] = sender[p] == readers && continues[p] == |(readers & busy);
        port_lemmas #(p, SPARE) lemmas (
            .span_low(span_low[p]), .span_high(span_high[p]), .owed(owed[p]),
            .copy_span(copy_span[p]), .busy(busy[p]), .stays_busy(stays_busy[p]),
            .has_room(has_room[p]), .is_input_sound(is_input_sound[p]),
            .is_output_sound(is_output_sound[p]));
    end

    reg [N-1:0] taken, taken_twice;
    always @* begin
        {taken, taken_twice} = 0;
        for (int i = 0; i < N; i++) begin
            taken_twice |= taken & reads_for[i];
            taken |= reads_for[i];
        end
    end

    // The requests of this cycle have stood since the last, in which nothing moved.
    wire is_idle = (busy | multicast_withdrawn | taken) == 0 && &has_room;
    reg is_running, has_waited;
    always @(posedge clk) begin
        is_running <= !rst;
        has_waited <= !rst && is_running && is_idle && is_matched == 0
            && {span_low, span_high, owed} == {queues_span_low, queues_span_high, multicast_owed};
    end

    always @* if (started) begin
        assert (&is_input_sound);
        views_agree: assert (&is_told);
        assert (&is_output_sound);
        one_input_an_output: assert (taken_twice == 0);
        one_packet_an_input: assert (&takes_one);
        only_if_requested: assert ((queues_taken & ~occupied) == 0 && (multicast_served & ~owed) == 0);
        only_free_ends: assert (((queues_takes | multicast_takes) & busy) == 0
            && (is_matched & multicast_withdrawn) == 0 && (matched & {N{continues}}) == 0);
        if (has_waited && is_idle) never_idle: assert ((occupied | owed) == 0 || is_matched != 0);

        contended: cover (!busy[0] && occupied[0][0] && matched[1][0]);
        both_kinds: cover (|queues_takes && &multicast_served[0][1:0]);
        all_idle: cover (has_waited && is_idle && is_matched != 0);
    end
endmodule

module port_lemmas #(parameter PORT = 0, SPARE = 0) (
    input wire [`PORTS-1:0] span_low, span_high, owed,
    input wire [1:0] copy_span,
    input wire busy, stays_busy,
    output wire has_room, is_input_sound, is_output_sound
);
    localparam ACCEPTER = $sformatf("dut.u_accepters_%0d", PORT);
    localparam GRANTER = $sformatf("dut.u_granters_%0d", PORT);
    (* probe = {ACCEPTER, ".busy"} *) wire its_busy;
    (* probe = {ACCEPTER, ".stays_busy"} *) wire its_stays_busy;
    (* probe = {ACCEPTER, ".for_unicast"} *) wire [`PORTS-1:0] for_unicast;
    (* probe = {ACCEPTER, ".for_multicast"} *) wire [`PORTS-1:0] for_multicast;
    (* probe = {ACCEPTER, ".with_second"} *) wire [`PORTS-1:0] with_second;
    (* probe = {ACCEPTER, ".with_third"} *) wire [`PORTS-1:0] with_third;
    (* probe = {ACCEPTER, ".multicast_span_1"} *) wire [1:0] multicast_span;
    (* probe = {GRANTER, ".held"} *) wire [$clog2(SPARE + 18)-1:0] held;

    wire holds;
    (* probes = ACCEPTER *) accepter_lemmas of_accepter (.holds);
    (* probes = GRANTER *) granter_lemmas #(SPARE) of_granter (
        .is_exclusive(is_output_sound), .grants_with_room());
    assign has_room = held < SPARE;
    assign is_input_sound = holds && {its_busy, its_stays_busy} == {busy, stays_busy}
        && (for_unicast & ~(span_low | span_high)) == 0 && (for_multicast & ~owed) == 0
        && {with_second, with_third, multicast_span} == {span_high, span_high & span_low, copy_span};
endmodule
