//! Faults that `fabric cosim` must find in chips with links, each with the phase that shows it.

use super::Fault;

/// Three leaves with one GPU each, under two spines.
pub const SYSTEM: &str = "nodes = 3\ngpus_per_node = 1\nplanes = [{ links = 1, uplinks = 2, spines = 2 }]\n\
                          chip = { preset = 'mini', ports = 3, fp8 = false }";

#[rustfmt::skip]
pub const IN_FABRICS: &[Fault] = &[
    // A drain that never ends.
    ["drain", "progress[0]", "1'b0", "program"],
    // Every request goes by a good trunk, but not by the one that its hash picks.
    ["spray_hash_requests", "^(key & seed[51:11])", "^(key & seed[52:12])", "counters"],
    ["count", "{46'd0, events}", "{47'd0, |events}", "counters"],
    // A sum that is cut short, and not rounded.
    ["narrow_bf16", "wide[16] | (|wide[14:0])", "1'b0", "all-reduce"],
    ["ranges_ranges_0", "frame < bases_entry", "1'b0", "isolation"],
];
