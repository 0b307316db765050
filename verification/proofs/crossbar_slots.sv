// Each slot of an input's buffer has a role, and each pointer leads to the slot with the right one.
`default_nettype none
import plane::*;

// A slot that does not exist is free.
module role_of (
    input wire [SLOTS-1:0][ROLE_BITS-1:0] roles,
    input wire [SLOT_BITS-1:0] slot,
    output plane::role_t role
);
    always @* begin
        role = {PLACE_BITS'(FREE), (3 * COUNT_BITS)'(0)};
        for (int s = 0; s < SLOTS; s++) if (slot == s) role = roles[s];
    end
endmodule

// A pointer to a packet is its number of flits, and above that its first slot.
module packet_check (
    input wire [SLOTS-1:0][ROLE_BITS-1:0] roles,
    input wire [POINTER_BITS-1:0] pointer,
    input wire [PLACE_BITS-1:0] place,
    input wire [COUNT_BITS-1:0] rank,
    output wire is_right
);
    plane::role_t role;
    role_of lookup (.slot(pointer[POINTER_BITS-1:5]), .*);
    assign is_right = role.place == place && role.rank == rank && role.index == 0
        && role.length == pointer[4:0];
endmodule

function automatic [1:0] span_of(input [4:0] flits);
    span_of = flits > 3 ? 3 : flits;
endfunction

// From `kept_at` on, the ring has the slots of the entering packet and then the free ones.
module free_list_lemmas (
    input wire [SLOTS-1:0][PLACE_BITS-1:0] places,
    input wire [SLOTS-1:0][COUNT_BITS-1:0] indices,
    input wire [COUNT_BITS-1:0] written,
    output wire holds
);
    (* probe = "count" *) wire [COUNT_BITS-1:0] count;
    (* probe = "tentative" *) wire [4:0] tentative;
    (* probe = "take_at" *) wire [SLOT_BITS-1:0] take_at;
    (* probe = "kept_at" *) wire [SLOT_BITS-1:0] kept_at;
    (* probe = "give_at_current" *) wire [SLOT_BITS-1:0] give_at;
    (* probe = "lapped" *) wire lapped;
    (* probe = "kept_lapped" *) wire kept_lapped;
    (* probe = "slot" *) wire [SLOT_BITS-1:0] offered;
    (* probe = "u_ring_store_ram.words" *) wire [SLOTS-1:0][SLOT_BITS-1:0] ring;

    wire [COUNT_BITS:0] listed = count + written;
    wire [COUNT_BITS:0] take_end = kept_at + written, give_end = kept_at + listed;

    // By position in the ring.
    reg [SLOTS-1:0][SLOT_BITS-1:0] slot;
    reg [SLOTS-1:0] is_listed;
    reg [COUNT_BITS-1:0] offset, free_slots, writing_slots;
    reg has_roles, are_distinct, offers_next;
    always @* begin
        {has_roles, are_distinct, offers_next} = '1;
        {free_slots, writing_slots} = 0;
        for (int at = 0; at < SLOTS; at++) begin
            offset = at >= kept_at ? at - kept_at : at + SLOTS - kept_at;
            slot[at] = !kept_lapped && at >= kept_at ? at : ring[at];
            is_listed[at] = offset < listed;
            has_roles &= !is_listed[at] || slot[at] < SLOTS;
            for (int s = 0; s < SLOTS; s++) if (is_listed[at] && slot[at] == s) has_roles &=
                offset < written ? places[s] == WRITING && indices[s] == offset : places[s] == FREE;
            for (int other = 0; other < at; other++)
                if (is_listed[at] && is_listed[other]) are_distinct &= slot[other] != slot[at];
            if (is_listed[at] && offset == written) offers_next &= offered == slot[at];
            free_slots += places[at] == FREE;
            writing_slots += places[at] == WRITING;
        end
    end

    wire has_positions = kept_at < SLOTS
        && take_at == (take_end < SLOTS ? take_end : take_end - SLOTS)
        && give_at == (give_end < SLOTS ? give_end : give_end - SLOTS)
        && lapped == (kept_lapped || take_end >= SLOTS) && (kept_lapped || give_end >= SLOTS);
    wire has_counts = tentative == written && written <= LONGEST && listed <= SLOTS
        && count == free_slots && written == writing_slots;
    assign holds = has_positions && has_counts && has_roles && are_distinct && offers_next;
endmodule
