//! Checks the register description, and that the manual is made from it.

use flitforge_spec::Config;
use flitforge_spec::registers::{self, Window};

#[test]
fn the_manual_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/registers.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, registers::manual()).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap();
    assert!(stored == registers::manual(), "run UPDATE_DOCS=1 cargo test -p flitforge-spec");
}

#[test]
fn registers_do_not_overlap_in_the_largest_chip() {
    let config =
        Config::from_preset("gen4", &["ports=128", "groups=1024", "tenants=256", "tlb_ways=8"])
            .unwrap();
    for pair in registers::ALL.windows(2).filter(|pair| pair[0].scope == pair[1].scope) {
        let end = pair[0].offset + 4 * pair[0].entries(&config);
        assert!(end <= pair[1].offset, "{} runs into {}", pair[0].name, pair[1].name);
    }
}

#[test]
fn addresses_are_pinned() {
    assert_eq!(registers::HASH_SEED_HIGH.address(Window::Chip, 0), 0x000_0034);
    assert_eq!(registers::ROUTE.address(Window::AllPorts, 5), 0x7f0_1014);
    assert_eq!(registers::PORT_LIST.address(Window::Port(127), 1023), 0xff0_2ffc);
}

#[test]
fn the_manual_has_every_latency() {
    let row = |each: &flitforge_spec::latency::Latency| {
        let most = if each.is_bound { "at most " } else { "" };
        format!("| {} | {most}{} |\n", each.about, each.cycles)
    };
    let table = String::from_iter(flitforge_spec::latency::ALL.iter().map(row));
    let manual = include_str!("../../docs/integration.md");
    assert!(manual.contains(&format!("| --- |\n{table}\n")), "it should have:\n{table}");
}
