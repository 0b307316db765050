// What the parts of the crossbar's proof share.
`default_nettype none

package plane;
    localparam N = `PORTS, SLOTS = `INPUT_FLITS;
    localparam MAX_PACKET_FLITS = 17, MULTICAST_PACKETS = 19, LISTS = 4;
    // A packet must fit in its input's buffer.
    localparam LONGEST = SLOTS < MAX_PACKET_FLITS ? SLOTS : MAX_PACKET_FLITS;
    localparam MOST_MULTICAST = SLOTS < MULTICAST_PACKETS ? SLOTS : MULTICAST_PACKETS;
    // An output starts a packet only while it holds at most SPARE flits.
    localparam SPARE = `OUTPUT_FLITS - MAX_PACKET_FLITS, MOST_AT_OUTPUT = SPARE + LONGEST;

    localparam PORT_BITS = $clog2(N), SLOT_BITS = $clog2(SLOTS), COUNT_BITS = $clog2(SLOTS + 1);
    localparam OWED_BITS = $clog2(SLOTS + MOST_AT_OUTPUT + 3);
    // A flit's origin is {is_copy, input}, and its beat is {poison, last, flit}.
    localparam ORIGIN_BITS = PORT_BITS + 1, BEAT_BITS = 130, LAST = 128;

    // A slot's place is the queue for an output, or one of these. A packet that has left its queue
    // is DRAINING, and each of its slots is RETURNING in the cycle after its read.
    localparam MULTICAST = N, DRAINING = N + 1, WRITING = N + 2, RETURNING = N + 3, FREE = N + 4;
    localparam PLACE_BITS = $clog2(FREE + 1);
    typedef struct packed {
        logic [PLACE_BITS-1:0] place;
        // The packets ahead in the queue, the flits ahead in the packet, and all of those.
        logic [COUNT_BITS-1:0] rank, index, length;
    } role_t;
    localparam ROLE_BITS = PLACE_BITS + 3 * COUNT_BITS, POINTER_BITS = SLOT_BITS + 5;

    // What an input reads, and has read in each of the last WAY cycles.
    localparam WAY = 3;
    typedef struct packed {
        logic reads, reads_copy;
        logic [COUNT_BITS-1:0] index;
        logic [WAY-2:0] has_read;
        // Each as {poison, flit}, with any stamp.
        logic [WAY*129-1:0] flits;
    } reader_t;
    localparam READER_BITS = 2 + COUNT_BITS + WAY - 1 + WAY * 129;

    localparam UNWATCHED = 0, ENTERING = 1, AWAITING_TICKET = 2, OWED = 3;
    typedef struct packed {
        // The flow.
        logic is_copy;
        logic [PORT_BITS-1:0] source, target;
        // The flit, and where it is in its packet.
        logic [1:0] stage;
        logic [COUNT_BITS-1:0] index;
        logic [BEAT_BITS-1:0] entered, expected;
        logic [19:0] stamp;
        // The packets that must get a ticket, or leave, before the flit's own.
        logic [OWED_BITS-1:0] ahead;
    } watched_t;
endpackage

// A copy's header has its ticket's stamp in the fields `tag` and `stamp`.
function automatic [129:0] stamped(input [129:0] header, input [19:0] stamp);
    stamped = {header[129:39], stamp[9:0], header[28:19], stamp[19:10], header[8:0]};
endfunction

function automatic is_same(input [129:0] a, input [129:0] b);
`ifdef FEW_BITS
    // Both marks, a bit of each field of the stamp, and one other.
    is_same = {a[129:128], a[29], a[9], a[0]} == {b[129:128], b[29], b[9], b[0]};
`else
    is_same = a == b;
`endif
endfunction
