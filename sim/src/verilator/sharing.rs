//! Has Verilator compile a per-port module once, and not once for each port.
//!
//! Left alone, it flattens a 72-port chip into megabytes of straight-line code, which is slow to
//! compile and far outgrows the processor's caches. It merges the code of two instances only if
//! neither refers to anything outside itself. So the module must stay whole, with its parts inlined
//! and its inputs stored in it. None of this changes what is computed.

use flitforge_hdl::{Design, ModuleArray};

/// With fewer copies, storing the inputs costs more than sharing saves.
const LEAST_COPIES: usize = 3;
/// So it does with more bits of input, as in a crossbar's column, which reads few of them.
const MOST_INPUT_BITS: usize = 2048;

/// A Verilator configuration file.
pub(super) fn directives(design: &Design) -> String {
    // An array inside a shared module must be inlined like its other parts.
    let is_shared = |array: &&ModuleArray| {
        array.copies >= LEAST_COPIES
            && array.parents < LEAST_COPIES
            && array.input_bits <= MOST_INPUT_BITS
    };
    let arrays = Vec::from_iter(design.arrays.iter().filter(is_shared));
    if arrays.is_empty() {
        return String::new();
    }
    let mut lines = vec!["`verilator_config".to_owned()];
    let modules = design.files.iter().map(|file| file.module());
    for module in modules.filter(|&module| module != design.top) {
        let Some(array) = arrays.iter().find(|array| array.module == module) else {
            lines.push(format!("inline -module \"{module}\""));
            continue;
        };
        lines.push(format!("no_inline -module \"{module}\""));
        // Not `clk`: each stored copy of that would be a clock of its own.
        let inputs = array.inputs.iter().map(String::as_str).chain(["rst"]);
        lines.extend(
            inputs.map(|input| format!("public_flat_rd -module \"{module}\" -var \"{input}\"")),
        );
    }
    lines.join("\n") + "\n"
}
