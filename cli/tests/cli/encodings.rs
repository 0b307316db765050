//! A file means the same in UTF-16, or behind a byte-order mark, as in plain UTF-8.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use crate::{SMALL, checkout, flitforge};

type Encoding = fn(&str) -> Vec<u8>;

const ENCODINGS: [Encoding; 3] = [
    |marked| marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |marked| marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    |marked| marked.into(),
];

fn save(path: &Path, text: &str, encoding: Encoding) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, encoding(&format!("\u{feff}{text}"))).unwrap();
}

#[test]
fn equiv_reads_lists_verilog_includes_images_and_libraries() {
    let cells = fs::read_to_string(checkout().join("cli/tests/cli/equiv/pairs/cells.lib")).unwrap();
    let files = [
        ("gold/files.f", "+incdir+headers\n-y library\ntop.v\n"),
        ("gold/headers/width.vh", "`define WIDTH 8\n"),
        ("gold/top.v", "module top(input a, output [7:0] y); rom rom(a, y); endmodule\n"),
        (
            "gold/library/rom.v",
            "`include \"width.vh\"
             module rom(input a, output [`WIDTH-1:0] y);
               reg [7:0] words [0:1]; initial $readmemh(\"words.hex\", words); assign y = words[a];
             endmodule\n",
        ),
        ("gold/words.hex", "12 34\n"),
        ("cells.lib", &cells),
    ];
    for encoding in ENCODINGS {
        let work = tempdir().unwrap();
        files.iter().for_each(|(name, text)| save(&work.path().join(name), text, encoding));
        for (word, status) in [("12", 0), ("13", 1)] {
            let gate = format!(
                "module top(input a, output [7:0] y); assign y = a ? 8'h34 : 8'h{word}; endmodule"
            );
            fs::write(work.path().join("gate.v"), gate).unwrap();
            flitforge(&work, "equiv gold/files.f gate.v --liberty cells.lib").expect(status);
        }
    }
}

#[test]
fn simulators_get_verilog_that_they_can_read() {
    let work = tempdir().unwrap();
    flitforge(&work, &format!("generate {SMALL} --out chip")).expect(0);
    let at = |name: &str| work.path().join(name);
    let text = |name: &str| fs::read_to_string(at(name)).unwrap();
    save(&at("common/top.vh"), &text("chip/sw_switch.v"), ENCODINGS[1]);
    save(&at("chip/sw_switch.v"), "`include \"../common/top.vh\"\n", ENCODINGS[2]);
    for name in ["chip/files.f", "chip/manifest.json"] {
        save(&at(name), &text(name), ENCODINGS[0]);
    }
    let cosim = |simulator| {
        flitforge(&work, &format!("cosim --verilog chip --test poison --sim {simulator}"))
    };
    cosim("icarus").expect(0);

    // Verilator gets as far as the mistake, and names the user's file.
    save(&at("chip/sw_switch.v"), "`include \"../common/top.vh\"\nmistake here !\n", ENCODINGS[0]);
    cosim("verilator").expect_error(&["sw_switch.v:2:", "mistake here"]);
}
