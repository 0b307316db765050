//! The exported register maps, as a C compiler and a SystemRDL compiler read them.

mod c_header;
mod system_rdl;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::{self, Cause, Register};
use tempfile::{TempDir, tempdir};

use crate::flitforge;

const BARE: &str = "port_interface=stream ecc=false telemetry=false";
const TLB: &str = "tlb_ways=2 tlb_sets=8 tlb_large_sets=2";

/// A prefix and a chip: with everything, the largest, without a TLB, without tenants, and with nothing.
fn chips() -> [(&'static str, Config); 5] {
    let config = |preset, keys: &str| {
        Config::from_preset(preset, &Vec::from_iter(keys.split_whitespace())).unwrap()
    };
    [
        ("sw_", config("mini", &format!("tenants=8 {TLB}"))),
        ("Big", config("gen4", &format!("ports=128 groups=1024 tenants=256 {TLB}"))),
        ("gen1_", config("gen1", "ports=3 tenants=1")),
        ("open_", config("gen1", "ports=2 tenants=0")),
        ("", config("gen1", &format!("ports=2 endpoints=5 tenants=0 {BARE}"))),
    ]
}

/// A folder with the maps of all those chips.
fn exported() -> TempDir {
    let work = tempdir().unwrap();
    for (name, text) in chips().iter().flat_map(|(prefix, chip)| registers::exports(chip, prefix)) {
        fs::write(work.path().join(name), text).unwrap();
    }
    work
}

fn registers_of(config: &Config) -> impl Iterator<Item = &'static Register> {
    registers::ALL.iter().filter(|register| register.entries(config) > 0)
}

fn causes_of(config: &Config) -> impl Iterator<Item = (String, u64)> {
    let is_logged = |cause: &&Cause| match cause.code() {
        10..=14 => config.has(Feature::Translation),
        2 | 3 | 5..=7 | 9 => config.has(Feature::Isolation),
        19 => config.has(Feature::Groups) && config.has(Feature::Supervision),
        17 | 20 => config.has(Feature::Links),
        18 => config.has(Feature::Ecc),
        _ => config.has(Feature::Supervision),
    };
    let named = |cause: &Cause| (cause.to_string().replace('-', "_"), cause.code());
    Cause::ALL.iter().filter(is_logged).map(named)
}

/// An error names the lines that only one side has.
fn compare(expected: &BTreeSet<String>, output: &str) -> Result<(), String> {
    let actual = BTreeSet::from_iter(output.lines().map(str::to_owned));
    let [missing, extra] = [(expected, &actual), (&actual, expected)]
        .map(|(one, other)| Vec::from_iter(one.difference(other)));
    if actual == *expected {
        Ok(())
    } else {
        Err(format!("missing {missing:#?}, extra {extra:#?}"))
    }
}

/// After each edit of `file`, `check` must fail and mention the edit's third part.
fn assert_catches(file: &str, check: impl Fn(&Path) -> Result<(), String>, edits: &[[&str; 3]]) {
    for [from, to, complaint] in edits {
        let work = exported();
        let text = fs::read_to_string(work.path().join(file)).unwrap();
        assert!(text.contains(from), "no `{from}` in {file}");
        fs::write(work.path().join(file), text.replacen(from, to, 1)).unwrap();
        let error = check(work.path()).expect_err(to);
        assert!(error.contains(complaint), "{to}: {error}");
    }
}

#[test]
fn the_maps_come_with_the_switch_and_are_protected_like_its_modules() {
    let work = tempdir().unwrap();
    let out = work.path().join("v");
    let generate = |options| flitforge(&work, &format!("generate --out v --prefix my_ {options}"));
    let text = |name: &str| fs::read_to_string(out.join(name)).unwrap();
    let report = generate("--preset gen1 --ports 2 --json").expect(0).json();
    let manifest: serde_json::Value = serde_json::from_str(&text("manifest.json")).unwrap();

    let maps = registers::exports(&Config::from_preset("gen1", &["ports=2"]).unwrap(), "my_");
    assert_eq!(report["register_maps"], serde_json::json!(["my_registers.h", "my_registers.rdl"]));
    for (index, (name, expected)) in maps.iter().enumerate() {
        assert_eq!(manifest["register_maps"][index]["name"], **name);
        assert!(text(name) == *expected && !text("files.f").contains(name));
        fs::write(out.join(name), "edited").unwrap();
        generate("--block arbiter").expect_error(&[name, "it was edited"]);
        fs::write(out.join(name), expected).unwrap();
    }
    generate("--block arbiter").expect(0);
    assert!(maps.iter().all(|(name, _)| !out.join(name).exists()));
    fs::write(out.join("my_registers.h"), "mine").unwrap();
    generate("--preset gen1 --ports 2").expect_error(&["my_registers.h", "did not write it"]);
}
