// What a port's two ingresses queue, against the table of admission in docs/isolation.md. The
// streams, the port's identity, the tables' contents and software's accesses to them are all free.
// No packet is exempt: it is held to the entries as they stood at one moment of its first three cycles.
//
// Assumed:
// - A flit that aborts a packet is also its last, as the entrance makes it.
// - Writes in consecutive cycles have the same data. Only clearing makes such writes.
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

    wire writes = tables[61:60] != 0;
    reg wrote = 0;
    reg [31:0] written;
    always @(posedge clk) {wrote, written} <= {writes, tables[31:0]};
    always @* if (wrote && writes) assume (tables[31:0] == written);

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
    typedef struct packed {
        logic open, source, destination, range, rights;
    } standing_t;
    // A flit, with the source that it must have, and what has been found of it.
    typedef struct packed {
        arrival_t arrival;
        logic is_unicast, has_ranges;
        logic [8:0] tenant;
        logic [PORTS-1:0] exits;
        standing_t standing;
        logic may_speak;
    } case_t;

    wire is_taken = stream_tvalid && stream_tready;
    reg mid_stream;
    arrival_t arriving, compared;
    always @* begin
        arriving = {is_taken && !mid_stream, border_identity, stream_tdata[81:0]};
        if (!arriving.identity.is_trunk) arriving.header.source = arriving.identity.endpoint;
    end
    always @(posedge clk) begin
        if (rst) mid_stream <= 0;
        else if (is_taken) mid_stream <= !stream_tlast;
        compared <= arriving;
    end

    // By the cycles since it came in. In the sixth it is on `enqueue`.
    case_t second, third, fourth, fifth, queued;

    // A group request or an answer. The others are unicast.
    wire concerns_group = FOR_REQUESTS ? compared.header.kind > 4 : compared.header[43];
    wire [8:0] sender, receiver;
    wire [26:0] base;
    wire [30:0] limit;
    wire [PORTS-1:0] partition;
    admission_tables #(FOR_REQUESTS) entries (
        .source(compared.header.source), .destination(compared.header.destination),
        .group(compared.header.frame[26:17]), .tenant(third.tenant[7:0]), .*);

    wire [2:0] kind = compared.header.kind;
    wire has_right = kind == 1 || kind == 5 ? limit[28]
        : kind == 2 || kind == 6 ? limit[29]
        : (kind == 3 || kind == 7) && limit[30];
    wire is_in_range = base <= compared.header.frame && compared.header.frame <= limit[26:0];
    wire checks_ranges = FOR_REQUESTS && !compared.identity.is_trunk;
    wire is_answer = !FOR_REQUESTS && !fifth.is_unicast;
    wire [81:0] judged = fifth.arrival.header;
    always @(posedge clk) begin
        second <= 0;
        {second.arrival, second.is_unicast} <= {compared, !concerns_group};
        {second.has_ranges, second.tenant} <= {checks_ranges, sender};
        second.standing.open <= compared.identity.is_open;
        second.standing.destination <= concerns_group ? `GROUPS > 0 : receiver == sender;
        second.standing.range <= !checks_ranges || is_in_range;
        second.standing.rights <= !checks_ranges || has_right;

        {third, fourth, fifth, queued} <= {second, third, fourth, fifth};
        fourth.exits <= partition;
        fifth.standing.source <= fourth.tenant[8] && number < PORTS && fourth.exits[number];
        queued.may_speak <= fifth.arrival.is_header && (!is_answer || neighbour[7]);
        if (is_answer) begin
            // An answer names the member that its port leads to, and may only go to its home.
            queued.arrival.header.destination <= neighbour[6:0];
            queued.exits <= fifth.exits & (1 << judged[53:47]);
        end
    end
    header_t expected;
    assign expected = queued.arrival.header;
    wire is_group_request = FOR_REQUESTS && !queued.is_unicast;

    // The rules, for the packet whose first flit is on `enqueue`.
    typedef struct packed {
        logic sender, carried, open, source, destination, range, rights, exit;
    } rules_t;
    rules_t obeys_now;
    assign obeys_now = {
        queued.may_speak && enqueue_flit[81:0] == expected,
        enqueue_flit[89:82] == queued.tenant[7:0], queued.standing,
        is_group_request || (enqueue_output < PORTS && queued.exits[enqueue_output])};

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

    localparam HEADER = 0, BODY = 1, STAGES = 5;
    localparam LAST = 128, IS_HEADER = 130, MALFORMED = 132;
    (* probe = "mid_packet" *) wire mid_packet;
    (* probe = "u_framer.expecting" *) wire [1:0] expecting;
    (* probe = "occupied" *) wire [STAGES:0] occupied;
    (* probe = "passed" *) wire [STAGES:0] passed;
    (* probe = "routes_header" *) wire routes_header;
    (* probe = "is_malformed" *) wire is_malformed;
    (* probe = "packet_cause" *) wire [4:0] cause;
    (* probe = "packet_output" *) wire [$clog2(PORTS)-1:0] kept_output;

    // By stage: the next flit to leave it is not a header.
    wire [STAGES-1:0] is_mid, agrees;
    for (genvar at = 0; at < STAGES; at++) begin : stage
        wire [132:0] flit;
        stage_probe #(at) probe (.flit);
        if (at == 0) begin
            assign is_mid[at] = expecting == BODY;
            assign agrees[at] = (expecting == HEADER) == (occupied[0] ? flit[IS_HEADER] : !mid_stream)
                && (!occupied[0] || (mid_stream == !flit[LAST] && (flit[LAST] || !flit[MALFORMED])));
        end else begin
            assign is_mid[at] = passed[at] ? !flit[IS_HEADER] : is_mid[at-1];
            assign agrees[at] = !passed[at] || is_mid[at-1] == !(flit[LAST] || flit[MALFORMED]);
        end
    end

    always @* if (started) begin
        // The stream, each stage and the input buffer agree on where packets begin.
        assert (mid_packet == mid_stream && expecting != 3 && !passed[0] && &agrees
            && (!enqueue_valid || is_mid[STAGES-1] == !(enqueue_last || is_malformed))
            && mid_queue == (enqueue_valid ? !routes_header : is_mid[STAGES-1]));
        // One lemma for all the rules saves the solver from following the pipeline for each.
        if (enqueue_valid && !mid_queue && !is_malformed && cause == 0) assert (&obeys_now);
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
                unicast: cover (queued.is_unicast && expected.destination != expected.source);
                request_at_access_port: cover (queued.has_ranges);
            end
        end
    end
endmodule

module stage_probe #(parameter STAGE = 0) (output wire [132:0] flit);
    (* probe = $sformatf("stages_%0d", STAGE) *) wire [132:0] stage;
    assign flit = stage;
endmodule
