//! The examples pass, and fail on what is broken.

use std::fs;
use std::path::Path;

use tempfile::{TempDir, tempdir};

use crate::{Run, checkout, flitforge, program};

fn copy_of_the_examples() -> TempDir {
    let work = tempdir().unwrap();
    let folders =
        ["cocotb", "ecp5", "ram-macro"].map(|name| checkout().join("examples").join(name));
    Run::of(program("cp", &work).arg("-R").args(folders).arg(".")).expect(0);
    work
}

fn replace(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert_eq!(text.matches(old).count(), 1, "`{old}`");
    fs::write(file, text.replace(old, new)).unwrap();
}

#[test]
fn cocotb_passes_packets_and_finds_a_flipped_bit() {
    let work = copy_of_the_examples();
    flitforge(&work, "generate --config cocotb/chip.toml --out v").expect(0);
    let cocotb = || Run::of(program("python", &work).args(["cocotb/run.py", "v", "build"]));
    assert!(cocotb().expect(0).stdout.contains("2 of 2 tests passed"));
    replace(
        &work.path().join("v/sw_ram_64x129.v"),
        "<= write_data;",
        "<= write_data ^ (129'd1 << 100);",
    );
    assert!(cocotb().expect(1).stdout.contains("1 of 2 tests passed"));
}

#[test]
fn the_ram_macro_passes_and_fails_with_an_inverted_enable() {
    let work = copy_of_the_examples();
    let check = || Run::of(program(work.path().join("ram-macro/run.sh"), &work).arg("my chip"));
    let own = "edited or added: macros/acme_sram_2p_64x132.v macros/sw_ram_64x129.v\n";
    assert!(check().expect(0).stderr.contains(own));
    replace(&work.path().join("ram-macro/sw_ram_64x129.v"), ".CENB(~write)", ".CENB(write)");
    assert!(check().expect(1).stdout.contains("FAILED"));
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_fpga_example_meets_its_clock_with_every_ram_in_block_ram() {
    let work = copy_of_the_examples();
    let script = "python -m venv pnr && . pnr/bin/activate && sed -n '/^pip /p' ecp5/README.md | sh -e && ecp5/run.sh chip";
    let printed = Run::of(program("sh", &work).args(["-c", script])).expect(0).stdout;
    let printed = printed.replace(' ', "");
    assert!(printed.contains("TRELLIS_RAMW:0/") && printed.contains("(PASSat50"), "{printed}");
}
