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
`ifdef FAST
    // Its contract has `ready` only with `valid`.
    sw_fast_arbiter dut (.ready(ready && valid), .*);
`else
    sw_arbiter dut (.*);
`endif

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

`ifdef FAST
    (* probe = "dut.ahead" *) wire [N-1:0] ahead;
    wire knows_last_winner = ahead == ({N{1'b1}} << 1) << last_winner;
`else
    localparam COLUMNS = 1 << BITS / 2, ROWS = (N + COLUMNS - 1) / COLUMNS;
    (* probe = "dut.rows_from_last" *) wire [ROWS-1:0] rows;
    (* probe = "dut.columns_ahead" *) wire [COLUMNS-1:0] columns;
    wire [ROWS-1:0] rows_from_last = {ROWS{1'b1}} << (last_winner >> BITS / 2);
    wire [COLUMNS-1:0] columns_ahead = ({COLUMNS{1'b1}} << 1) << (last_winner & COLUMNS - 1);
    wire knows_last_winner = {rows, columns} == {rows_from_last, columns_ahead}
        || ({rows, columns} == 0 && last_winner == N - 1);
`endif
    wire [BITS:0] in_between = watched - last_winner - 1 + (watched > last_winner ? 0 : N);

    always @* begin
        assume (watched < N);
        if (started) begin
            one_grant: assert (grant == (valid ? {{N{1'b0}}, 1'b1} << index : 0));
            only_to_requester: assert ((grant & ~req) == 0);
            never_idle: assert (valid == |req && valid == |grant);
            assert (last_winner < N && knows_last_winner);
            assert (passed_over < N && passed_over + in_between < N);
            bounded_wait: assert (passed_over <= N - 1);

            contended: cover (&req && grant[N-1]);
            longest_wait: cover (passed_over == N - 1);
        end
    end
endmodule
