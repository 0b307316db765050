`default_nettype none

module harness (
    input wire clk,
    input wire again,
    input wire [`PORTS-1:0] req,
    input wire ready
);
    localparam N = `PORTS, BITS = $clog2(N);

    wire rst, started, valid;
    wire [N-1:0] grant;
    wire [BITS-1:0] index;
    power_up power_up (.*);
    sw_arbiter dut (.*);

    // Any one input, and the grants that others have taken while it has asked without pause.
    reg [BITS-1:0] watched;
    reg [BITS:0] passed_over;
    reg [BITS-1:0] last_winner;
    wire is_taken = valid && ready;
    always @(posedge clk) begin
        watched <= watched;
        if (rst || !req[watched] || (is_taken && grant[watched])) passed_over <= 0;
        else if (is_taken) passed_over <= passed_over + 1;
        if (rst) last_winner <= N - 1;
        else if (is_taken) last_winner <= index;
    end

    (* probe = "dut.ahead" *) wire [N-1:0] ahead;
    wire [BITS:0] in_between = watched - last_winner - 1 + (watched > last_winner ? 0 : N);

    always @* begin
        assume (watched < N);
        if (started) begin
            one_grant: assert (grant == (valid ? {{N{1'b0}}, 1'b1} << index : 0));
            only_to_requester: assert ((grant & ~req) == 0);
            never_idle: assert (valid == |req && valid == |grant);
            assert (last_winner < N && ahead == ({N{1'b1}} << 1) << last_winner);
            assert (passed_over < N && passed_over + in_between < N);
            bounded_wait: assert (passed_over <= N - 1);

            contended: cover (&req && grant[N-1]);
            longest_wait: cover (passed_over == N - 1);
        end
    end
endmodule
