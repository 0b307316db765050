// The timers and counters whose ends no simulation reaches, each beside a count of 64 bits. All their
// inputs are free, the limits too.
//
// Assumed: a timer is started again before its count passes 32 bits, and no count of the harness wraps.
// Left out: which events the chip has them count, which the co-simulation checks.
`default_nettype none

module harness (input wire clk, input wire again);
    wire rst, started;
    power_up power_up (.*);

    timer timer (.*);
    counters counters (.*);
    group_clock group_clock (.*);
    link_timer link_timer (.*);
    error_window error_window (.*);
endmodule

// That of every stall, walk and wait for a busy switch.
module timer (input wire clk, rst, started);
    wire [31:0] limit;
    wire run, restart, expired;
    wire has_flipped;
    sw_timer dut (.*);
    (* probe = "timer.dut.count" *) wire [31:0] count;

    reg [63:0] cycles;
    always @(posedge clk) cycles <= rst || restart ? 0 : cycles + run;
    always @* if (started) begin
        assume (cycles < 32'hffff_ffff);
        assert (count == cycles + 1);
        timer_is_exact: assert (expired == (run && limit != 0 && cycles + 1 >= limit));
        timer_expires: cover (expired && limit == 5);
    end
endmodule

module counters (input wire clk, rst, started);
    localparam [6:0] REFUSED_REQUESTS = 24;
    wire [1:0] events;
    wire snapshot;
    wire [47:0] shown;
    wire [32:0] reply;
    sw_count telemetry (.*);
    sw_counter_refused_requests register (
        .clk, .rst, .reply, .events(events != 0), .other_events(events[1]),
        .access({3'b001, 8'd0, REFUSED_REQUESTS, 44'd0})
    );
    (* probe = "counters.telemetry.running" *) wire [47:0] running;

    reg [63:0] total, at_snapshot;
    always @(posedge clk) begin
        total <= rst ? 0 : total + events;
        at_snapshot <= rst ? 0 : snapshot ? total : at_snapshot;
    end
    always @* begin
        assume (events <= 2);
        if (started) begin
            assert (running == total[47:0]);
            counts_are_exact: assert (shown == at_snapshot[47:0] && reply[31:0] == total[31:0]);
            counts_rise: cover (shown == 5);
        end
    end
endmodule

// A request keeps the time of its opening, and the closer holds its age against `GROUP_TIMEOUT`.
module group_clock (input wire clk, rst, started);
    wire [32:0] cycle;
    wire [31:0] timeout;
    sw_stopwatch stopwatch (.clk, .rst, .cycle);
    sw_closer closer (.clk, .rst, .cycle, .timeout, .upset(25'd0));
    (* probe = "group_clock.stopwatch.is_stopped" *) wire is_stopped;
    (* probe = "group_clock.closer.booking_cycle" *) wire [32:0] opened;
    (* probe = "group_clock.closer.is_overdue" *) wire is_overdue;

    // Any age that is up to twice the longest time-out. It takes a cycle to find, and one to compare.
    wire [32:0] age;
    reg [32:0] last_age;
    reg [63:0] now;
    reg [1:0] had_age = 0;
    reg is_due;
    always @(posedge clk) begin
        now <= rst ? 0 : now + !is_stopped;
        had_age <= {had_age[0], started && opened == 33'(now - age)};
        last_age <= age;
        is_due <= timeout != 0 && last_age >= timeout;
    end
    always @* if (started) begin
        assert (cycle == now[32:0]);
        age_is_exact: assert (!had_age[1] || is_overdue == is_due);
        request_is_overdue: cover (had_age[1] && is_overdue);
    end
endmodule

// The far end is silent, or acknowledges.
module link_timer (input wire clk, rst, started);
    localparam DOWN = 1, READY = 2, UP = 3;
    wire [15:0] timeout;
    wire [7:0] most_tries;
    wire [1:0] state;
    wire progresses, may_send, is_quiet, retry, fails, has_flipped;
    sw_lifecycle dut (
        .heard(state != UP), .news(40'(READY)), .cut_off(1'b0), .is_idle(1'b0), .is_lost(1'b0),
        .owes(), .is_empty(), .between_packets(), .restart(), .*
    );
    (* probe = "link_timer.dut.timer" *) wire [15:0] timer;
    (* probe = "link_timer.dut.tries" *) wire [7:0] tries;
    (* probe = "link_timer.dut.falling" *) wire falling;

    reg [63:0] waited, tried;
    wire is_due = waited >= timeout, is_overdue = may_send && is_due && !progresses;
    always @(posedge clk) begin
        if (rst || state != DOWN && (!may_send || progresses || is_due)) waited <= 0;
        else waited <= waited + !is_due;
        if (rst || state == READY || may_send && progresses) tried <= 0;
        else tried <= tried + retry;
    end
    always @* if (started) begin
        assert (state != 0 && (state == UP || !falling) && timer == waited && tries == tried);
        link_timer_is_exact: assert (is_quiet == (state == DOWN && is_due) && (retry || fails) == is_overdue);
        tries_are_exact: assert (fails == (is_overdue && tried >= most_tries));
        link_gives_up: cover (fails && tried == 3 && timeout == 2);
    end
endmodule

module error_window (input wire clk, rst, started);
    localparam [6:0] LINK_ERROR_LIMIT = 57;
    wire writes, erred, at_limit, has_flipped;
    wire [31:0] data;
    sw_error_rate dut (.reply(), .access({1'b0, writes, 9'd0, LINK_ERROR_LIMIT, 12'd0, data}), .*);
    (* probe = "error_window.dut.limit_value" *) wire [31:0] limit;
    (* probe = "error_window.dut.age" *) wire [31:0] age;
    (* probe = "error_window.dut.lacking" *) wire [15:0] lacking;

    reg [63:0] cycles, errors;
    wire [63:0] span = 64'd1 << limit[20:16];
    wire is_open = cycles != 0 && cycles < span;
    wire [63:0] so_far = is_open ? errors : 0;
    always @(posedge clk) begin
        cycles <= rst || writes ? 0 : is_open ? cycles + 1 : erred;
        errors <= so_far + erred;
    end
    always @* if (started) begin
        assume (errors < 1 << 40);
        assert (age == cycles && cycles <= span);
        assert (cycles == 0 || lacking == (errors < limit[15:0] ? limit[15:0] - errors : 0));
        window_is_exact: assert (at_limit == (erred && so_far + 1 == limit[15:0]));
        window_fills: cover (at_limit && so_far == 3);
    end
endmodule
