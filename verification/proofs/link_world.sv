// All that surrounds a link layer: its user and its cable. An undriven wire is free.
`default_nettype none

typedef struct packed {
    logic valid;
    logic [127:0] data;
} pins_t;

typedef struct packed {
    logic tuser, tlast;
    logic [127:0] tdata;
} beat_t;

// What passes between a layer and its user in one cycle.
typedef struct packed {
    // The flit that the layer takes. Its role is zero if there is none.
    role_t role;
    logic [127:0] data;
    // The flits that the user's packet of each class still lacks.
    logic [4:0] request_owed, response_owed;
    logic gets_request, gets_response;
    beat_t request, response;
} user_t;

// The words from a sender's pins to the receiver's register, newest first.
typedef struct packed {
    logic [(STAGES - 1) * 128 - 1:0] words;
    // Neither lost nor corrupted.
    logic [STAGES - 2:0] is_sound;
    // The receiver has taken a corrupted flit since its last checkpoint.
    logic is_tainted;
    // Its CRC is over all the words since then. This is proved, so that the assumption cannot
    // excuse a receiver that leaves some out. `alignment` proves what the CRC starts from.
    logic is_crc_complete;
} flight_t;

// Random simulation keeps most free bits at zero, which here means a healthy link. Dice vary its
// traffic even so. They are always XORed with free bits, so they rule nothing out.
module dice (
    input wire clk,
    output reg [15:0] roll
);
    always @(posedge clk) roll <= {roll[14:0], roll[15] ^ roll[13] ^ roll[12] ^ roll[10]};
endmodule

// Offers any well-formed packets of one class, each without a gap.
module packet_source #(parameter IS_RESPONSE = 0) (
    input wire clk, rst,
    output wire tvalid,
    input wire tready,
    output beat_t beat,
    output role_t role,
    output reg [4:0] owed
);
    wire pauses, marks;
    wire [127:0] any_changes;
    wire [15:0] roll;
    dice dice (.*);
    wire [127:0] bits = any_changes ^ {roll[15], 112'd0, roll[14:0]};

    localparam [8:0] LONGEST = {5'(LONGEST_BODY), 1'b0, IS_RESPONSE ? 3'(RESPONSE) : 3'(WRITE)};
    wire [8:0] any_shape = {bits[8:3], IS_RESPONSE ? 3'(RESPONSE) : bits[2:0]};
    wire is_legal = any_shape[2:0] != 0 && (any_shape[2:0] == RESPONSE) == IS_RESPONSE
        && body_flits(any_shape) <= LONGEST_BODY;
    wire [8:0] shape = is_legal ? any_shape : LONGEST;

    wire is_body = owed != 0;
    wire [4:0] left = is_body ? owed - 5'd1 : body_flits(shape);
    assign tvalid = is_body || !pauses;
    assign beat = {marks, left == 0, is_body ? bits : {46'd0, bits[81:9], shape}};
    assign role = {1'b1, is_body, 1'(IS_RESPONSE), marks && left == 0, left};
    always @(posedge clk) owed <= rst ? 5'd0 : tvalid && tready ? left : owed;
endmodule

// A link layer and its user. The layer's inputs that are left open are free.
module link_end (
    input wire clk, rst,
    output pins_t tx,
    input pins_t rx,
    output user_t user
);
    wire [1:0] cuts_off, owes, any_stalls;
    wire [15:0] any_timeout, roll;
    wire [7:0] any_tries;
    dice dice (.*);
    reg is_slow;
    always @(posedge clk) is_slow <= is_slow;
    wire [1:0] stalls = any_stalls ^ {2{is_slow && roll[3:0] != 0}};

    wire [1:0] tvalid, tready, offers;
    beat_t request, response, received_request, received_response;
    role_t request_role, response_role;
    wire [4:0] request_owed, response_owed;
    packet_source #(0) requests (
        .tvalid(tvalid[0]), .tready(tready[0]), .beat(request), .role(request_role),
        .owed(request_owed), .*);
    packet_source #(1) responses (
        .tvalid(tvalid[1]), .tready(tready[1]), .beat(response), .role(response_role),
        .owed(response_owed), .*);

    sw_link_layer dut (
        .clk, .rst, .cut_off(&cuts_off), .owes(&owes), .stops(1'b0), .has_stopped(1'b0),
        .timeout(any_timeout ^ 16'd48), .most_tries(~any_tries),
        .pins_tx_valid(tx.valid), .pins_tx_data(tx.data),
        .pins_rx_valid(rx.valid), .pins_rx_data(rx.data),
        .req_to_send_tvalid(tvalid[0]), .req_to_send_tready(tready[0]),
        .req_to_send_tdata(request.tdata), .req_to_send_tlast(request.tlast),
        .req_to_send_tuser(request.tuser),
        .rsp_to_send_tvalid(tvalid[1]), .rsp_to_send_tready(tready[1]),
        .rsp_to_send_tdata(response.tdata), .rsp_to_send_tlast(response.tlast),
        .rsp_to_send_tuser(response.tuser),
        .req_received_tvalid(offers[0]), .req_received_tready(!stalls[0]),
        .req_received_tdata(received_request.tdata), .req_received_tlast(received_request.tlast),
        .req_received_tuser(received_request.tuser),
        .rsp_received_tvalid(offers[1]), .rsp_received_tready(!stalls[1]),
        .rsp_received_tdata(received_response.tdata), .rsp_received_tlast(received_response.tlast),
        .rsp_received_tuser(received_response.tuser));

    wire [1:0] takes = tvalid & tready, gets = offers & ~stalls;
    assign user = {
        takes[1] ? response_role : takes[0] ? request_role : ROLE_BITS'(0),
        takes[1] ? response.tdata : request.tdata,
        request_owed, response_owed, gets[0], gets[1], received_request, received_response};
endmodule

// Delays each word by `CABLE` cycles, and then may lose it or change any of its bits. Its probes
// are on the layer that it leads to.
module cable (
    input wire clk, rst, started,
    input pins_t tx,
    output pins_t rx,
    output flight_t flight
);
    wire loses, corrupts;
    wire [127:0] any_flips;

    wire [`CABLE * 128 + 127:0] words;
    wire [`CABLE:0] is_valid;
    assign {is_valid[0], words[127:0]} = tx;
    for (genvar at = 1; at <= `CABLE; at++) begin : delay
        reg [128:0] held;
        always @(posedge clk) held <= {!rst && is_valid[at - 1], words[(at - 1) * 128 +: 128]};
        assign {is_valid[at], words[at * 128 +: 128]} = held;
    end
    wire [127:0] flips = corrupts ? any_flips : 0;
    assign rx = {is_valid[`CABLE] && !loses, words[`CABLE * 128 +: 128] ^ flips};

    (* probe = "arrived_valid" *) wire has_word;
    (* probe = "arrived" *) wire [127:0] word;
    (* probe = "u_receiver.is_checkpoint" *) wire is_checkpoint;
    (* probe = "u_receiver.u_crc.earlier" *) wire [31:0] crc_earlier;
    (* probe = "u_receiver.u_crc.data" *) wire [127:0] crc_data;
    (* probe = "u_receiver.u_crc.later" *) wire [31:0] crc_later;
    (* probe = "u_receiver.u_crc.due" *) wire [31:0] crc_due;
    reg is_corrupt, is_tainted, was_fooled, has_body;
    reg [31:0] remainder;
    wire takes_body = !rst && has_word && !is_checkpoint;
    wire checks = !rst && has_word && is_checkpoint;
    always @(posedge clk) begin
        is_corrupt <= flips != 0;
        is_tainted <= takes_body && (is_tainted || is_corrupt);
        {has_body, remainder} <= {takes_body, crc_later};
        was_fooled <= checks && (is_corrupt || is_tainted) && word[127:96] == crc_due;
    end
    always @* if (started) assume (!was_fooled);

    wire is_crc_complete = (!has_body || crc_earlier == remainder) && crc_data == word;
    assign flight = {word, words, has_word && !is_corrupt, is_valid, is_tainted, is_crc_complete};
endmodule
