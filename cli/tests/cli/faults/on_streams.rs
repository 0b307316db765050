//! Faults of a chip with streams, whose pins show every cycle.

use super::Fault;

#[rustfmt::skip]
pub const IN_GROUPS: &[Fault] = &[
    // An arbiter's turn that a reset leaves as it was.
    ["fast_arbiter", "(rst)", "1'b0", "power-up"],
    // A pass too short for the ALU to have the total.
    ["closer", "beat >= 5'd4", "beat >= 5'd3", "load-reduce"],
    // A time-out reported as good.
    ["closer", "4'd5", "4'd0", "silent-member"],
    // A second answer accepted.
    ["collector", "~answered", "3'd7", "bad-answers"],
    // A late answer joining whichever request has its slot.
    ["collector", "(current[56:47] == expectations_read_data[9:0]) & (current[38:29] == expectations_read_data[19:10])", "1'b1", "silent-member"],
    // A time-out in the cycle after the last answer was taken.
    ["closer", "!gains_answer", "1'b1", "time-out-races"],
    // Copies for a suspect, as if time-outs left no debt; and debts that are never paid.
    ["walker", "remaining & suspects", "3'd0", "late-answers"],
    ["debts", "has_timed_out & oldest_has_ports", "1'b0", "late-answers"],
    ["debts", "payment[0]", "1'b0", "late-answers"],
    // A debt for a copy that the member's reset has lost, or one that outlasts a cut-off.
    ["debts", "~grace_positive", "3'd7", "pardons"],
    ["debts", "gone | reset_member", "reset_member", "pardons"],
    // No debt for a copy that reaches its member after a cut-off.
    ["outgoing", "recent | older", "3'd0", "pardons"],
    // Stamps that start alike in every boot.
    ["opener", "boot[7:3]", "5'd0", "reboots"],
    ["opener", "boot[0]", "1'b0", "reboots"],
    // A wait for a switch that never ends, or that does not begin.
    ["patience", "silence_expired | total_expired", "silence_expired", "busy-switch"],
    ["patience", "missing & switches", "3'd0", "busy-switch"],
    ["patience", "!(|exposed)", "1'b1", "busy-switch"],
    // A packet's room freed while an output is still owed it.
    ["multicast_queue", "keeping | (started & !finished)", "1'b0", "random-traffic"],
    // A packet that is not sent again for an output that was not granted.
    ["multicast_queue", "remaining & ~scheduler_served", "remaining & ~{3{|scheduler_served}}", "crossed-copies"],
];

#[rustfmt::skip]
pub const IN_ISOLATION: &[Fault] = &[
    // An endpoint's own word for who it is.
    ["ingress_requests", "!border_identity[11]", "1'b0", "isolation"],
    ["ingress_responses", "!border_identity[11]", "1'b0", "isolation"],
    // A route, an answer or a group that leads out of the partition.
    ["verdict_requests", "!(|(partition & (3'd1 << route)))", "1'b0", "isolation"],
    ["verdict_responses", "!(|(partition & (3'd1 << port)))", "1'b0", "isolation"],
    ["walker", "~partitions_0_ports", "3'd0", "isolation"],
    ["collector", "current[89:82] == expectations_read_data[42:35]", "1'b1", "foreign-answer"],
    ["admission_requests", "destinations_entry != sources_entry", "1'b0", "admission"],
    ["admission_requests", "!is_open", "1'b0", "default-deny"],
    ["ranges_ranges_0", "frame < bases_entry", "frame <= bases_entry", "admission"],
    ["ranges_ranges_1", "limits_entry[30:28]", "3'd7", "admission"],
    // A table that keeps its power-up contents.
    ["managed_table_range_limit", "access[61]", "1'b0", "fresh-chip"],
    ["managed_table_range_limit", "31'h77ffffff", "31'h7fffffff", "registers"],
    ["manager", "!apb_pprot[1]", "!apb_pprot[1] | apb_pprot[0]", "guard"],
    ["chip_registers", "|lock_0_value", "1'b0", "guard"],
    // A log that keeps the last fault, and an interrupt without its mask.
    ["fault_log", "!has_fault", "1'b1", "fault-log"],
    ["fault_log", "enabled_value[20:0]", "21'h1fffff", "fault-log"],
    ["timer", "count_term >= limit", "count_term > limit", "stall-timeout"],
    ["entrance", "overlong | !pins_tvalid", "!pins_tvalid", "stall-timeout"],
    // An endpoint that stays connected by taking a flit now and then.
    ["stall_timer", "to_clear <= 5'd1", "1'b1", "crawling"],
    ["stall_timer", "spared < 5'd17", "1'b1", "crawling"],
    ["stall_timer", "reliefs == 7'd68", "1'b0", "crawling"],
    ["connection", "is_trunk & !is_set", "1'b0", "crawling"],
    // A flit that a cut-off withdraws, and a remnant that the next tenant gets.
    ["remnant", "is_stalled | to_come_term", "1'b0", "stall-timeout"],
    ["border", "supervisor_cut_off | just_connected", "supervisor_cut_off", "cut-off"],
    // One tenant's debt that stops another, or that another pays.
    ["debts", "debtors_found[5:3]", "3'd7", "tenant-debts"],
    ["debts", "debtors_found[8:6]", "3'd7", "tenant-debts"],
    // A packet that a cut-off has broken stays open.
    ["entrance", "cut_off & aborts_term", "1'b0", "cut-off"],
    // A drain that does not wait for an input, or for an output.
    ["drain", "progress[0]", "1'b1", "drain"],
    ["drain", "progress[6]", "1'b1", "drain"],
    ["drain", "progress[1]", "1'b1", "drain"],
    ["drain", "progress[4]", "1'b1", "drain"],
    // One that lets new packets in, and so never ends.
    ["ingress_requests", "!border_holds", "1'b1", "drain"],
    // A write that shows what its register held.
    ["setting_hash_seed_low", "access[59] & selected", "selected", "registers"],
];

#[rustfmt::skip]
pub const IN_TRANSLATION: &[Fault] = &[
    // Another tenant's entry hits.
    ["way_banks_0", "entries_read_data[3:1] == tenant", "1'b1", "translation"],
    ["way_banks_1", "entries_read_data[3:1] == tenant", "1'b1", "invalidation"],
    ["tlb", "needs & ~rights", "3'd0", "translation"],
    // An entry never hits, so its page is walked again and again.
    ["bank_large", "found_term_1 ? 1'b1 : 1'b0", "1'b0", "tlb-hits"],
    // A walk that an invalidation has overtaken still fills its entry.
    ["tlb", "invalidate_tenant == key[25:18]", "1'b0", "invalidation"],
    // A walk that every invalidation starts again, with or without its time-out.
    ["tlb", "invalidate_page[17:9] == key[17:9]", "1'b0", "invalidation"],
    ["walk", "!(|walker_timeout)", "1'b0", "endless-walk"],
    ["tlb", "!head_start_lasts", "1'b1", "endless-walk"],
    ["tlb", "(restarts_term_1 == 2'd2) & names_tenant", "restarts_term_1 == 2'd2", "endless-walk"],
    // Completion, while a header with the old mapping is on offer.
    ["translator", "awaits_sweep | offered_is_old", "awaits_sweep", "invalidation"],
    // The next tenant inherits its predecessor's pages.
    ["translator", "access[50:44] == 7'd51", "1'b0", "eviction"],
];

/// These give no wrong packet, so only the checks for leaks can find them.
#[rustfmt::skip]
pub const LEAKS: &[Fault] = &[
    // Ports that slow each other down.
    ["plane_requests", "{inputs_2_occupied, inputs_1_occupied, inputs_0_occupied}", "&(out_tvalid & out_tready) ? 9'd0 : {inputs_2_occupied, inputs_1_occupied, inputs_0_occupied}", "isolation"],
    // An idle output that shows what it drops.
    ["exit_requests", "128'd0", "outward_tdata", "cut-off"],
    // A drain that is over at once.
    ["drain", "step != 3'd0", "1'b0", "eviction"],
];

#[rustfmt::skip]
pub const IN_TELEMETRY: &[Fault] = &[
    // A snapshot that goes on counting.
    ["count", "(snapshot)", "1'b1", "snapshot"],
    ["count", "{46'd0, events}", "{47'd0, |events}", "random-traffic"],
    ["telemetry", "seen[42:11] >= 32'd64", "seen[42:11] > 32'd64", "snapshot"],
];
