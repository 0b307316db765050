// Words as docs/link.md lays them out, and what the harness knows about each.
`default_nettype none

localparam DEPTH = `DEPTH;
localparam INDEX_BITS = $clog2(DEPTH), FILL_BITS = $clog2(DEPTH + 1);
// A word is in the sealer, on the pins, in each cycle of the cable, and then at the receiver.
localparam STAGES = `CABLE + 3;
localparam LONGEST_BODY = 16;
localparam READ = 1, WRITE = 2, RESPONSE = 4, LOAD_REDUCE = 5;
localparam DOWN = 1, UP = 3;

// A position or a limit. A position's age is how far it lies behind that of the next new flit.
typedef logic [11:0] count_t;

// A flit in one of a layer's RAMs.
typedef struct packed {
    logic is_header, poison;
    logic [127:0] flit;
} slot_t;
localparam SLOT_BITS = 130;

// A word's part in its packet. That of a control word is zero.
typedef struct packed {
    logic is_flit, is_body, is_response, poison;
    // The flits that follow it.
    logic [4:0] left;
} role_t;
localparam ROLE_BITS = 9;

// What a word truly is, whatever the cable does to it.
typedef struct packed {
    // The topic that a header would have in its place, less 1.
    logic [1:0] turn;
    count_t position;
    role_t role;
} tag_t;
localparam TAG_BITS = 14 + ROLE_BITS;

// The roles of the newest flits that an end has taken from its user, from age 1 on.
typedef logic [DEPTH * ROLE_BITS - 1:0] history_t;

// A shape is the low bits of a word: a header's `length`, `masked` and `kind`.
function automatic [5:0] body_flits(input [8:0] shape);
    body_flits = shape[2:0] == READ || shape[2:0] == LOAD_REDUCE
        ? 6'd0 : 6'd0 + shape[8:4] + shape[3];
endfunction

// The flits that its packet still lacks just before this word.
function automatic [4:0] owed_before(input role_t role);
    owed_before = role.is_body ? role.left + 5'd1 : 5'd0;
endfunction

function automatic is_possible(input role_t role);
    is_possible = !role.is_flit ? role == 0
        : role.left <= LONGEST_BODY - role.is_body && (!role.poison || role.left == 0);
endfunction

function automatic follows(input role_t newer, input role_t older);
    follows = owed_before(newer) == older.left
        && (!newer.is_body || newer.is_response == older.is_response);
endfunction

function automatic [1:0] turn_after(input [1:0] turn, input role_t role);
    turn_after = role.is_body ? turn : role.is_flit && turn < 2 ? turn + 2'd1 : 2'd0;
endfunction

// What the span after this checkpoint begins with.
function automatic [31:0] sequence_of(input tag_t tag);
    sequence_of = tag.role.is_flit ? {18'd0, 2'(tag.turn + 2'd1), tag.position} : 32'd0;
endfunction

function automatic shape_fits(input [8:0] shape, input role_t role);
    shape_fits = role.is_body || (role.is_flit == (shape[2:0] != 0) && (!role.is_flit
        || (body_flits(shape) == role.left && role.is_response == (shape[2:0] == RESPONSE))));
endfunction

// The place in a ring that lies `steps` before another.
function automatic [INDEX_BITS - 1:0] back(
    input [INDEX_BITS - 1:0] from, input [FILL_BITS - 1:0] steps
);
    back = from - steps + (from < steps ? INDEX_BITS'(DEPTH) : INDEX_BITS'(0));
endfunction

function automatic [INDEX_BITS - 1:0] after(input [INDEX_BITS - 1:0] at);
    after = at == DEPTH - 1 ? 0 : at + 1;
endfunction

// What has wide arguments is a module: Yosys leaves a free bit behind for each bit that a function
// is given, and those slow the search for traces.
module slot_fits (
    input slot_t slot,
    input role_t role,
    output wire fits
);
    assign fits = slot.is_header == !role.is_body && slot.poison == role.poison
        && shape_fits(slot.flit[8:0], role);
endmodule

// One of `DEPTH` entries, which are numbered from `FIRST`. Any other number gives zero.
module entry_at #(parameter BITS = 1, FIRST = 1) (
    input wire [DEPTH * BITS - 1:0] entries,
    input count_t at,
    output reg [BITS - 1:0] entry
);
    always @* begin
        entry = 0;
        for (int each = 0; each < DEPTH; each++)
            entry |= at[FILL_BITS - 1:0] == FIRST + each ? entries[each * BITS +: BITS] : 0;
        if (at >> FILL_BITS != 0) entry = 0;
    end
endmodule

// The flit of this age. That of age 0 is yet to come, so only `owed` is known of it.
module recall (
    input history_t history,
    input count_t age,
    output role_t role,
    output wire [4:0] owed
);
    role_t newest;
    assign newest = history[ROLE_BITS - 1:0];
    entry_at #(ROLE_BITS) lookup (.entries(history), .at(age), .entry(role));
    assign owed = age == 0 ? newest.left : owed_before(role);
endmodule
