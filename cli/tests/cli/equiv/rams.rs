//! Replacements for the generated RAMs.

use std::fs;

use tempfile::TempDir;

use super::expect;
use crate::flitforge;

const READ: &str = "if (read) read_data <= words[read_address];";
const WRITE_THROUGH: &str = "if (read) read_data <= write && write_address == read_address ? write_data : words[read_address];";

/// A TLB, and a copy with each of its RAMs edited.
fn replace(old: &str, new: &str) -> TempDir {
    let work = TempDir::new().unwrap();
    for folder in ["gold", "gate"] {
        flitforge(&work, &format!("generate --block tlb --set ecc=false --out {folder}")).expect(0);
    }
    let files = fs::read_dir(work.path().join("gate")).unwrap().map(|entry| entry.unwrap().path());
    for path in files.filter(|path| path.to_string_lossy().contains("/sw_ram_")) {
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old));
        fs::write(path, text.replace(old, new)).unwrap();
    }
    work
}

#[test]
fn one_that_keeps_the_contract_is_accepted() {
    for new in [WRITE_THROUGH, &WRITE_THROUGH.replace("? write_data", "? 'bx")] {
        let report = expect(flitforge(replace(READ, new), "equiv gold gate --json"), "equivalent");
        assert!(report["modules"].to_string().contains("contract"), "{report}");
    }
}

#[test]
fn one_that_keeps_it_is_not_different_when_time_is_short() {
    let work = replace(READ, WRITE_THROUGH);
    let rams = fs::read_dir(work.path().join("gold")).unwrap().map(|it| it.unwrap().file_name());
    let mut rams =
        Vec::from_iter(rams.filter(|name| name.to_string_lossy().starts_with("sw_ram_")));
    rams.sort();
    for ram in &rams[1..] {
        fs::copy(work.path().join("gold").join(ram), work.path().join("gate").join(ram)).unwrap();
    }
    let report = flitforge(&work, "equiv gold gate --effort 0.05 --json --waves w.vcd").json();
    assert_ne!(report["verdict"], "different", "{report}");
}

#[test]
fn one_that_breaks_it_is_different() {
    let edits = [
        ("if (read) read_data", "read_data"),
        ("if (write) words", "if (write && !read) words"),
        (READ, "if (read) read_data <= write ? write_data : words[read_address];"),
    ];
    for (old, new) in edits {
        let work = replace(old, new);
        let names =
            fs::read_dir(work.path().join("gate")).unwrap().map(|entry| entry.unwrap().file_name());
        let ram = names
            .map(|name| name.into_string().unwrap())
            .filter(|name| name.starts_with("sw_ram_"))
            .min()
            .unwrap();
        expect(
            flitforge(&work, &format!("equiv gold/{ram} gate/{ram} --json --waves w.vcd")),
            "different",
        );
    }
}

#[test]
fn other_logic_may_rely_on_more_than_the_contract() {
    let design = format!(
        "module top(input clk, input a, input d, output q);
            sw_ram_2x1 ram(.clk(clk), .write(1'b1), .write_address(a), .write_data(d), .read(1'b1), .read_address(a), .read_data(q));
        endmodule
        module sw_ram_2x1(input clk, write, write_address, write_data, read, read_address, output reg read_data);
            reg words [0:1];
            always @(posedge clk) begin if (write) words[write_address] <= write_data; {READ} end
        endmodule"
    );
    super::check(&design, &[(READ, WRITE_THROUGH)], "different");
}
