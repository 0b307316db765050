//! Bits flip in every RAM of a running chip, behind the back of its ECC.

use std::collections::HashSet;

use serde_json::Value;

use crate::edited_verilog::{edit_files, generated_chip};
use crate::flitforge;

/// FEC's delay line has no ECC, since the CRC comes after it. The tests of the link block upset it.
const DELAY_LINE: &str = "sw_ram_32x128";

/// Flips one bit of a stored word, just before the RAM's first read and one in 64 of the others.
/// A word gets no second upset until it is written again.
const UPSET: &str = r#"
    reg [DEPTH - 1:0] is_hit = 0;
    reg has_been_hit = 0;
    reg [WIDTH - 1:0] damaged;
    always @(posedge clk) begin
        if (read) read_data <= words[read_address];
        if (read && !is_hit[read_address] && (!has_been_hit || $urandom % 64 == 0)) begin
            damaged = words[read_address] ^ (1 << $urandom % WIDTH);
            {read_data, words[read_address]} <= {2{damaged}};
            {is_hit[read_address], has_been_hit} <= 2'b11;
            $display("upset in %m");
        end
        if (write) {words[write_address], is_hit[write_address]} <= {write_data, 1'b0};
    end
endmodule
"#;

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn ten_thousand_upsets_over_all_rams_change_nothing() {
    let work = generated_chip("");
    let manifest = std::fs::read_to_string(work.path().join("my copy/manifest.json")).unwrap();
    let manifest: Value = serde_json::from_str(&manifest).unwrap();
    let mut rams = 0;
    for memory in manifest["memories"].as_array().unwrap() {
        let module = memory["module"].as_str().unwrap();
        if module != DELAY_LINE {
            rams += memory["instances"].as_u64().unwrap() as usize;
            let upset = UPSET.replace("DEPTH", &memory["depth"].to_string());
            let upset = upset.replace("WIDTH", &memory["width"].to_string());
            edit_files(&work, &format!("{module}.v"), |text| {
                text.split_once("    always").unwrap().0.to_owned() + &upset
            });
        }
    }
    // The scoreboard expects no corrections, so they are printed instead of counted.
    edit_files(&work, "sw_monitor.v", |text| {
        let print = r#"always @(posedge clk) if (!rst && health[0]) $display("corrected");"#;
        text.replace("|(health & CORRECTED)", "1'b0")
            .replace("endmodule", &format!("{print} endmodule"))
    });

    let run = flitforge(&work, "cosim --verilog 'my copy' --json");
    let report = run.json();
    let tests = report["tests"].as_array().unwrap().iter();
    // Errors that these inject themselves would add to the upsets.
    let injects = [
        "upsets",
        "error-counts",
        "record-errors",
        "tlb-errors",
        "double-errors",
        "flip-flop-alarms",
        "busy-tables",
        "high-counts",
    ];
    let others = tests.filter(|test| !injects.iter().any(|&name| test["name"] == name));
    let failed = Vec::from_iter(others.filter(|test| test["verdict"] != "passed"));
    assert!(failed.is_empty(), "{failed:#?}");

    let upsets = Vec::from_iter(run.stderr.lines().filter(|line| line.starts_with("upset in ")));
    let corrections = run.stderr.lines().filter(|&line| line == "corrected").count();
    println!("{} upsets in {rams} RAMs; {corrections} corrections", upsets.len());
    assert_eq!(HashSet::<_>::from_iter(&upsets).len(), rams);
    assert!(upsets.len() >= 10_000 && corrections >= 10_000);
}
