// What a port's two ingresses queue, against the table of admission in docs/isolation.md. The
// streams, the port's identity, the tables' contents and software's accesses to them are all free.
// No packet is exempt: it is held to the entries as they stood at one moment of its first two cycles.
//
// Assumed: a flit that aborts a packet is also its last, as the entrance makes it.
// Left out: ECC, the causes of refusals, and that a packet which may pass does.
`default_nettype none

module harness (
    input wire clk,
    input wire again,
    input wire stream_tvalid,
    input wire [127:0] stream_tdata,
    input wire ends, border_aborts,
    input wire [11:0] border_identity,
    input wire [6:0] number,
    input wire [8:0] neighbour,
    input wire [61:0] tables
);
    wire rst, started;
    power_up power_up (.*);
    wire stream_tlast = ends || border_aborts;

    // By class. An input of an ingress that is not named here is free.
    wire [1:0] ready, valid, last, discard;
    wire [127:0] flit[2];
    wire [$clog2(`PORTS)-1:0] port[2];
`define PINS(CLASS) \
    .clk, .rst, .stream_tvalid, .stream_tready(ready[CLASS]), .stream_tdata, .stream_tlast, \
    .border_identity, .number, .neighbour, .tables, \
    .enqueue_valid(valid[CLASS]), .enqueue_flit(flit[CLASS]), .enqueue_last(last[CLASS]), \
    .enqueue_output(port[CLASS]), .enqueue_discard(discard[CLASS])

    sw_ingress_requests requests (`PINS(0), .border_aborts);
    sw_ingress_responses responses (`PINS(1), .border_aborts);
    (* probes = "requests" *) admission #(.FOR_REQUESTS(1)) of_requests (`PINS(0), .started);
    (* probes = "responses" *) admission #(.FOR_REQUESTS(0)) of_responses (`PINS(1), .started);
endmodule

module admission #(parameter FOR_REQUESTS = 1) (
    input wire clk, rst, started,
    input wire stream_tvalid, stream_tready, stream_tlast,
    input wire [127:0] stream_tdata,
    input wire [11:0] border_identity,
    input wire [6:0] number,
    input wire [8:0] neighbour,
    input wire [61:0] tables,
    input wire enqueue_valid, enqueue_last, enqueue_discard,
    input wire [127:0] enqueue_flit,
    input wire [$clog2(`PORTS)-1:0] enqueue_output
);
    localparam PORTS = `PORTS;

    typedef struct packed {
        logic [26:0] frame;
        logic [25:0] others;
        logic [9:0] source, destination;
        logic [5:0] shape;
        logic [2:0] kind;
    } header_t;
    typedef struct packed {
        logic is_trunk, is_open;
        logic [9:0] endpoint;
    } identity_t;
    typedef struct packed {
        logic is_header;
        identity_t identity;
        header_t header;
    } arrival_t;

    // What came in one and two cycles ago, with the source that it must have.
    wire is_taken = stream_tvalid && stream_tready;
    reg mid_stream;
    arrival_t arriving, compared, judged;
    always @* begin
        arriving = {is_taken && !mid_stream, border_identity, stream_tdata[81:0]};
        if (!arriving.identity.is_trunk) arriving.header.source = arriving.identity.endpoint;
    end
    always @(posedge clk) begin
        if (rst) mid_stream <= 0;
        else if (is_taken) mid_stream <= !stream_tlast;
        {compared, judged} <= {arriving, compared};
    end

    // A group request or an answer. The others are unicast.
    wire concerns_group = FOR_REQUESTS ? compared.header.kind > 4 : compared.header[43];
    wire [8:0] sender, receiver;
    wire [26:0] base;
    wire [30:0] limit;
    wire [PORTS-1:0] partition;
    reg [8:0] tenant;
    admission_tables #(FOR_REQUESTS) entries (
        .source(compared.header.source), .destination(compared.header.destination),
        .group(compared.header.frame[26:17]), .tenant(tenant[7:0]), .*);

    wire [2:0] kind = compared.header.kind;
    wire has_right = kind == 1 || kind == 5 ? limit[28]
        : kind == 2 || kind == 6 ? limit[29]
        : (kind == 3 || kind == 7) && limit[30];
    reg is_unicast, is_same_tenant, is_in_range, may_access;
    always @(posedge clk) begin
        tenant <= sender;
        is_unicast <= !concerns_group;
        is_same_tenant <= receiver == sender;
        is_in_range <= base <= compared.header.frame && compared.header.frame <= limit[26:0];
        may_access <= has_right;
    end

    // What the header must be when it is queued, a cycle later, and what it may do.
    wire is_answer = !FOR_REQUESTS && !is_unicast;
    header_t expected;
    reg [7:0] expected_tenant;
    reg [PORTS-1:0] exits;
    reg may_speak, has_ranges, was_unicast, is_group_request;
    typedef struct packed {
        logic open, source, destination, range, rights;
    } standing_t;
    standing_t standing;
    wire checks_ranges = FOR_REQUESTS && !judged.identity.is_trunk;
    always @(posedge clk) begin
        expected <= judged.header;
        exits <= partition;
        if (is_answer) begin
            // An answer names the member that its port leads to, and may only go to its home.
            expected.destination <= neighbour[6:0];
            exits <= partition & (1 << judged.header[53:47]);
        end
        expected_tenant <= tenant[7:0];
        may_speak <= judged.is_header && (!is_answer || neighbour[7]);
        {has_ranges, was_unicast} <= {checks_ranges, is_unicast};
        is_group_request <= FOR_REQUESTS && !is_unicast;
        standing.open <= judged.identity.is_open;
        standing.source <= tenant[8] && number < PORTS && partition[number];
        standing.destination <= is_unicast ? is_same_tenant : `GROUPS > 0;
        standing.range <= !checks_ranges || is_in_range;
        standing.rights <= !checks_ranges || may_access;
    end

    // The rules, for the packet whose first flit is on `enqueue`.
    typedef struct packed {
        logic sender, carried, open, source, destination, range, rights, exit;
    } rules_t;
    rules_t obeys_now;
    assign obeys_now = {
        may_speak && enqueue_flit[81:0] == expected, enqueue_flit[89:82] == expected_tenant,
        standing, is_group_request || (enqueue_output < PORTS && exits[enqueue_output])};

    // Packets as the input buffer sees them. It takes the output from the last flit.
    reg mid_queue;
    rules_t obeyed, obeys;
    reg [$clog2(PORTS)-1:0] first_output;
    assign obeys = mid_queue ? obeyed : obeys_now;
    wire is_queued = enqueue_valid && enqueue_last && !enqueue_discard;
    always @(posedge clk) begin
        if (rst) mid_queue <= 0;
        else if (enqueue_valid) mid_queue <= !enqueue_last && !enqueue_discard;
        if (!mid_queue) {obeyed, first_output} <= {obeys_now, enqueue_output};
    end

    localparam HEADER = 0, BODY = 1;
    localparam LAST = 128, IS_HEADER = 130, MALFORMED = 132;
    (* probe = "mid_packet" *) wire mid_packet;
    (* probe = "taken_valid" *) wire first_valid;
    (* probe = "taken" *) wire [132:0] first;
    (* probe = "u_framer.expecting" *) wire [1:0] expecting;
    (* probe = "framed_valid" *) wire second_valid;
    (* probe = "framed" *) wire [132:0] second;
    (* probe = "routed" *) wire [132:0] third;
    (* probe = "packet_cause" *) wire [4:0] cause;
    (* probe = "packet_output" *) wire [$clog2(PORTS)-1:0] kept_output;
    wire mid_second = second_valid ? !second[IS_HEADER] : expecting == BODY;

    always @* if (started) begin
        // The stream, each stage and the input buffer agree on where packets begin.
        assert (mid_packet == mid_stream && expecting != 3
            && (expecting == HEADER) == (first_valid ? compared.is_header : !mid_stream)
            && (!first_valid || (mid_stream == !first[LAST] && (first[LAST] || !first[MALFORMED])))
            && (!second_valid || (expecting == BODY) == !(second[LAST] || second[MALFORMED]))
            && (!enqueue_valid || mid_second == !(third[LAST] || third[MALFORMED]))
            && mid_queue == (enqueue_valid ? !third[IS_HEADER] : mid_second));
        if (first_valid && compared.is_header) assert (compared.header == first[81:0]);
        // One lemma for all the rules saves the solver from following the pipeline for each.
        if (enqueue_valid && !mid_queue && !third[MALFORMED] && cause == 0) assert (&obeys_now);
        if (mid_queue) assert (kept_output == first_output && (cause != 0 || &obeyed));

        if (is_queued) begin
            true_sender: assert (obeys.sender);
            tenant_carried: assert (obeys.carried);
            port_is_open: assert (obeys.open);
            enters_in_partition: assert (obeys.source);
            same_tenant: assert (obeys.destination);
            leaves_in_partition: assert (obeys.exit
                && (!mid_queue || enqueue_output == first_output));
            within_range: assert (obeys.range);
            within_rights: assert (obeys.rights);

            with_data: cover (mid_queue);
            if (!mid_queue) begin
                unicast: cover (was_unicast && expected.destination != expected.source);
                request_at_access_port: cover (has_ranges);
            end
        end
    end
endmodule
