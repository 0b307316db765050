//! `flitforge mutate` and `cosim --coverage`, which measure the tests.

use serde_json::Value;

use crate::edited_verilog::{BARE, STREAMS};
use crate::flitforge;

fn stage_mutants(options: &str, status: i32) -> Value {
    let design = format!("--ports 3 {BARE} {STREAMS} --module sw_stage --mutants 12");
    flitforge(".", &format!("mutate {design} {options} --json")).expect(status).json()
}

#[test]
fn a_weak_test_leaves_a_survivor_that_a_better_one_kills() {
    let better = stage_mutants("--test handshake --least-score 90", 0);
    let count = |fate: &str| better[fate].as_u64().unwrap();
    assert_eq!(count("killed") + count("survived") + count("harmless"), 12);
    let is_confined =
        |it: &&Value| it["instance"].as_str().is_some_and(|path| path.ends_with(".u_leaving"));
    let mut confined = better["mutants"].as_array().unwrap().iter().filter(is_confined);
    // An idle chip shows only what is wrong with `tvalid`.
    let is_in_data = |it: &&Value| it["old"].as_str().is_some_and(|old| !old.contains("is_full"));
    let killed = confined.find(|it| it["fate"] == "killed" && is_in_data(it));
    let number = &killed.expect("none was killed")["number"];

    let weak = stage_mutants(&format!("--test registers --only {number} --least-score 90"), 1);
    let survivor = &weak["mutants"][0];
    assert_eq!([&survivor["fate"], &survivor["module"]], ["survived", "sw_stage"]);
    assert!(survivor["line"].as_u64() > Some(1), "{survivor}");
}

#[test]
fn bad_input_is_named_and_a_time_limit_is_inconclusive() {
    flitforge(".", "mutate --module nothing").expect_error(&["nothing"]);
    flitforge(".", "mutate --test nothing").expect_error(&["nothing"]);
    flitforge(".", "mutate --mutants 5 --only 5").expect_error(&["mutant 5"]);
    stage_mutants("--time-limit 0", 3);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_tests_kill_98_percent_of_the_mutants_on_links() {
    println!("{}", flitforge(".", "mutate --least-score 98").expect(0).stdout);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_tests_kill_98_percent_of_the_mutants_on_streams() {
    println!("{}", flitforge(".", &format!("mutate {STREAMS} --least-score 98")).expect(0).stdout);
}

#[test]
fn a_collision_that_a_ram_never_has_is_no_missed_line() {
    let command =
        format!("cosim --ports 3 {BARE} {STREAMS} --coverage --test random-traffic --json");
    let report = flitforge(".", &command).expect(0).json();
    let missed = report["coverage"]["line"]["missed"].to_string();
    // An input never reads the slot that it writes.
    assert!(!missed.contains("sw_ram_1024x129.v"), "{missed}");
}

/// The shares of the functional bins, lines and toggles that a run reaches.
fn coverage(options: &str) -> [f64; 3] {
    let report = flitforge(".", &format!("cosim --coverage {options} --json")).expect(0).json();
    ["functional", "line", "toggle"].map(|kind| {
        let tally = &report["coverage"][kind];
        tally["hit"].as_f64().unwrap() / tally["total"].as_f64().unwrap()
    })
}

#[test]
fn one_test_covers_less_than_all() {
    let design = format!("--ports 3 {BARE} {STREAMS} --quick");
    let (one, all) = (coverage(&format!("{design} --test poison")), coverage(&design));
    assert!((0..3).all(|kind| 0.0 < one[kind] && one[kind] < all[kind]), "{one:?}, {all:?}");
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_tests_cover_every_bin_and_98_percent_of_the_lines() {
    let [functional, line, toggle] = coverage("");
    println!("functional {functional}, line {line}, toggle {toggle}");
    assert!(functional == 1.0 && line >= 0.98);
}
