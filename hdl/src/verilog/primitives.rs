//! The Verilog of the primitives. Each has a native twin in `primitives`, or in `ClockReset`.

use super::text::range;
use crate::netlist::{RamShape, SelectorShape};
use crate::word::Word;

pub(super) fn ram(shape: RamShape, module: &str) -> String {
    let RamShape { depth, width } = shape;
    let (address, data) = (range(Word::index_width(depth)), range(width));
    // An address has at least one bit, and lint wants the array to use it.
    let last = depth.max(2) - 1;
    format!(
            "\
// A RAM of {depth} words of {width} bits, which a two-port SRAM macro can replace. Nothing depends on
// its contents at power-up, or on what is read from an address on the edge that writes it.
module {module} (
    input wire clk,
    input wire write,
    input wire {address}write_address,
    input wire {data}write_data,
    input wire read,
    input wire {address}read_address,
    output reg {data}read_data
);
    reg {data}words [0:{last}];

    always @(posedge clk) begin
        if (write) words[write_address] <= write_data;
        if (read) read_data <= words[read_address];
    end
endmodule
"
        )
}

/// `part` is the name of its [`part`](SelectorShape::part).
pub(super) fn selector(shape: SelectorShape, module: &str, part: Option<&str>) -> String {
    let SelectorShape { entries, readers, width } = shape;
    let bits = Word::index_width(entries);
    let mut pick = format!("entries[index * {width} +: {width}]");
    if entries < 1 << bits {
        pick = format!("index < {bits}'d{entries} ? {pick} : {width}'d0");
    }
    let (who, body) = match part {
        None => ("Picks".to_owned(), format!("assign selected = {pick};")),
        Some(part) => (
            format!("Each of {readers} readers picks"),
            format!(
                "\
genvar reader;
    generate
        for (reader = 0; reader < {readers}; reader = reader + 1) begin : readers
            {part} u_pick (
                .entries(entries),
                .index(index[reader * {bits} +: {bits}]),
                .selected(selected[reader * {width} +: {width}])
            );
        end
    endgenerate"
            ),
        ),
    };
    let [all_entries, all_indices, all_selected] =
        [entries * width, readers * bits, readers * width].map(|bits| bits - 1);
    format!(
        "\
// {who} one of {entries} entries, or zero if the index is beyond them.
module {module} (
    input wire [{all_entries}:0] entries,
    input wire [{all_indices}:0] index,
    output wire [{all_selected}:0] selected
);
    {body}
endmodule
"
    )
}

pub(super) fn clock_gate(module: &str) -> String {
    format!(
        "\
// Passes those pulses of the clock that begin while either enable is high. Put your library's gating cell here.
module {module} (
    input wire clk,
    input wire enable,
    input wire test_enable,
    output wire gated_clk
);
    reg is_open;

    /* verilator lint_off LATCH */
    always @* if (!clk) is_open = enable | test_enable;
    /* verilator lint_on LATCH */
    assign gated_clk = clk & is_open;
endmodule
"
    )
}

pub(super) fn sentinel(module: &str) -> String {
    format!(
        "\
// A wire. In a simulation it also keeps an X that came in at a pin from raising the alarm.
module {module} (
    input wire mismatch,
    output reg alarm
);
    always @* begin
        if (mismatch) alarm = 1'b1;
        else alarm = 1'b0;
    end
endmodule
"
    )
}
