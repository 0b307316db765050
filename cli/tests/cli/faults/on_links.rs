//! Faults of a chip with links.

use super::Fault;

#[rustfmt::skip]
pub const IN_LINKS: &[Fault] = &[
    ["receiver", "data[127:96] == crc_due", "1'b1", "link-errors"],
    // A check of 24 bits, and of all but one.
    ["receiver", "data[127:96] == crc_due", "data[119:96] == crc_due[23:0]", "crc-strength"],
    ["receiver", "data[127:96] == crc_due", "data[127:97] == crc_due[31:1]", "crc-strength"],
    // No fault for errors; one for each beyond the limit; a window that never ends, or outlasts a write.
    ["error_rate", "erred & (lacking_term == 16'd1)", "1'b0", "error-rate"],
    ["error_rate", "erred & (|lacking_term)", "erred & (lacking_term > 16'd1)", "error-rate"],
    ["error_rate", "!age[limit_value[20:16]]", "1'b1", "error-rate"],
    ["error_rate", "access[60]", "1'b0", "error-rate"],
    // A link that comes up while it owes a switch a response, or is just about to; one that makes an endpoint wait.
    ["lifecycle", "!owes", "1'b1", "owed-answers"],
    ["managed_link", "|owed", "|owed[2:0]", "owed-answers"],
    ["port", "refusals_stamps & !border_0_owes_nothing", "!border_0_owes_nothing", "owed-answers"],
    // A repeat that is accepted again.
    ["receiver", "position == needed_term", "1'b1", "link-errors"],
    // Alignment on as few control words as a packet's data can imitate.
    ["receiver", "streak == 5'd16", "streak == 5'd15", "false-control"],
    ["receiver", "is_checkpoint & data[95]", "1'b0", "poison"],
    // A stale credit or acknowledgement that is believed.
    ["credits", "!has_gained_term[11]", "1'b1", "sequence-wrap"],
    ["replay", "kept >= gain", "1'b1", "sequence-wrap"],
    // A packet that waits for more credit than it needs, or is sent without that for its last flit.
    ["credits", "(limit - spent) >= 12'd17", "(limit - spent) > 12'd17", "withheld-credit"],
    ["credits", "(limit - spent) >= 12'd17", "(limit - spent) >= 12'd16", "withheld-credit"],
    // A link that comes up with full buffers.
    ["packet_buffer_368", "!(|kept)", "1'b1", "pulled-cable"],
    // Credit that is lost when it meets an error, or when it comes as a flit goes.
    ["link_layer", "{11'd0, buffers_0_popped}", "{11'd0, buffers_0_popped & !receiver_error}", "link-errors"],
    ["credits", "{11'd0, spend}", "{10'd0, spend & heard, spend & !heard}", "random-traffic"],
    ["lifecycle", "falling_term_2 >= most_tries", "falling_term_2 > most_tries", "failing-link"],
    // No time-out, so a silent neighbour is never found.
    ["lifecycle", "expired & !is_well", "1'b0", "pulled-cable"],
    // A drain that does not wait for the neighbour, or for the link's buffers.
    ["flush", "waiting_term[11]", "1'b0", "unacknowledged"],
    ["drain", "progress[2]", "1'b1", "drain"],
    ["drain", "progress[3]", "1'b1", "drain"],
    ["fec_decoder", "delay_read_data ^ correction", "delay_read_data", "fec"],
    // A decoder that never loses its lock; a link that restarts before it hears its neighbour.
    ["fec_decoder", "unclean_blocks + 6'd1", "6'd1", "fec"],
    ["lifecycle", "expired & (current_term_1 | current_term_2)", "expired", "pulled-cable"],
    // More is sent than can be kept for a replay.
    ["link_layer", "credits_0_enough & replay_has_room", "credits_0_enough", "long-cable"],
    // A link that works, but recovers or returns credit late.
    ["sender", "needs_run | retry", "retry", "link-errors"],
    ["sender", "needs_run | retry", "needs_run", "link-errors"],
    ["sender", "topic_term_1 ? 2'd3 : 2'd1", "2'd1", "poison"],
    // Counters that miss events.
    ["fec_decoder", "locked & !pause_term & (|correction)", "1'b0", "fec"],
    ["replay", "rewind & (|lead) & !lead[11]", "rewind", "link-errors"],
    ["link_layer", "!sender_continues_request", "sender_between_packets", "withheld-credit"],
];

#[rustfmt::skip]
pub const IN_ECC: &[Fault] = &[
    ["corrector_130", "flips[129:0]", "130'd0", "upsets"],
    ["corrector_13", "flips[12:0]", "13'd0", "upsets"],
    ["monitor", "|(gathered & 4'd1)", "1'b0", "upsets"],
    // One RAM among many whose errors go unreported; a mended entry that lands on another.
    ["packet_queues", "tails_for_pop_health | first_heads_health", "tails_for_pop_health", "upsets"],
    ["admission_responses", "sources_health | destinations_health", "sources_health", "error-counts"],
    ["table_256x31", "words_write_term ? read_at_0 : write_address", "write_address", "error-counts"],
    // The same in one class alone, and in a group's lookup; a wrong correction that only the log shows.
    ["input_buffer_requests", "links_health | slots_health", "links_health", "error-counts"],
    ["port_set_table_group", "looked_up & !beyond", "1'b0", "error-counts"],
    ["corrector_82", "at_place & 90'hfe00", "at_place | 90'hfe00", "error-counts"],
    // A flit, an answer or a total that is wrong, and not marked.
    ["input_buffer_requests", "flits_read_data[128] | flits_failed", "flits_read_data[128]", "double-errors --packets 100000"],
    ["salvage", "!passes | failed", "!passes", "double-errors"],
    ["sender", "slot[128] | old_failed", "slot[128]", "double-errors --packets 100000"],
    ["folder", "tainted | failures[4]", "1'b0", "double-errors"],
    ["folder", "|(alu_health & 4'd2)", "1'b0", "double-errors --packets 100000"],
    // A base that reads as zero, and so opens a range.
    ["ranges_ranges_0", "bases_failed | (frame < bases_entry)", "frame < bases_entry", "double-errors --packets 100000"],
    // An input that follows a bad pointer; one that has halted, and fills up.
    ["input_buffer_requests", "|(has_halted_term & 4'd2)", "1'b0", "double-errors --packets 100000"],
    ["input_buffer_responses", "has_halted ? 11'h400 : slots_free", "slots_free", "double-errors --packets 100000"],
    ["supervisor", "|(health & 4'd2)", "1'b0", "double-errors"],
];
