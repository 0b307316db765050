//! The modules that synthesis leaves as they are, for a library's own cells to replace.

use flitforge_hdl::{Design, VerilogFile};

use crate::PREFIX;

/// The output of a [`clock_gate`].
pub const GATED_CLOCK: &str = "gated_clk";

pub fn is_macro(design: &Design, module: &str) -> bool {
    design.memories.iter().any(|ram| ram.module == module) || clock_gate(design) == Some(module)
}

/// Yosys would build its latch of a flip-flop with a set and a reset.
pub fn clock_gate(design: &Design) -> Option<&str> {
    let mut modules = design.files.iter().map(VerilogFile::module);
    modules.find(|module| module.strip_prefix(PREFIX) == Some("clock_gate"))
}
