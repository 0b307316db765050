//! A failure explains itself: by its packet's life, a log, waves, and what was edited.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use fst_reader::{FstHierarchyEntry, FstReader};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::edited_verilog::{BARE, STREAMS, edit_files, generated_chip, with_a_stuck_data_bit};
use crate::{Run, flitforge, program};

const FAILING: &str = "cosim --verilog 'my copy' --test poison --json";

fn read(folder: impl AsRef<Path>, name: &str) -> String {
    fs::read_to_string(folder.as_ref().join(name)).unwrap()
}

/// The last time, and each signal's path, as the library behind Surfer reads them.
fn read_fst(path: &Path) -> (u64, Vec<String>) {
    let mut reader = FstReader::open(BufReader::new(File::open(path).unwrap())).unwrap();
    let (header, mut scopes, mut signals) = (reader.get_header(), Vec::new(), Vec::new());
    let note = |entry| match entry {
        FstHierarchyEntry::Scope { name, .. } => scopes.push(name),
        FstHierarchyEntry::UpScope => drop(scopes.pop()),
        FstHierarchyEntry::Var { name, .. } => {
            signals.push(format!("{}.{}", scopes.join("."), name.replace(' ', "")))
        }
        _ => {}
    };
    reader.read_hierarchy(note).unwrap();
    (header.end_time, signals)
}

#[test]
fn a_failure_has_its_packets_life_and_a_log_that_ends_with_it() {
    let work = with_a_stuck_data_bit();
    let report = flitforge(&work, &format!("{FAILING} --log log.txt")).expect(1).json();
    let failure = &report["tests"][0]["failure"];
    let life =
        Vec::from_iter(failure["life"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()));
    let [came, route, list, left] = life[..] else { panic!("{life:#?}") };
    assert!(
        came.contains("_in ") && came.ends_with(&format!("forwarded to port {}", failure["port"]))
    );
    assert!(route.contains("by ROUTE[") && list.contains("by PORT_LIST["));
    assert!(left.trim_start().starts_with(&failure["cycle"].to_string()));
    let log = read(&work, "log.txt");
    assert!(log.contains(came.trim()) && log.trim_end().ends_with(left.trim()), "{log}");
}

#[test]
fn the_log_has_a_request_before_and_after_its_translation_and_the_walk_between() {
    let work = tempdir().unwrap();
    flitforge(&work, "cosim --quick --test tlb-hits --log log.json").expect(0);
    let log: Vec<Value> = serde_json::from_str(&read(&work, "log.json")).unwrap();
    let first = |event: &str| log.iter().position(|each| each["event"] == event).unwrap();
    assert!(["write", "in", "walk", "out"].map(first).is_sorted());
    let (came, left) = (&log[first("in")], &log[first("out")]);
    assert_eq!(left["network_address"], came["packet"]["address"]);
    assert_ne!(left["network_address"], left["packet"]["address"]);
    assert!(
        came["entries"].as_array().unwrap().iter().any(|entry| entry["register"] == "PARTITION")
    );
}

#[test]
fn waves_keep_to_their_window_and_scope_and_their_layout_names_signals_that_are_there() {
    let work = with_a_stuck_data_bit();
    let run = |options: &str| flitforge(&work, &format!("{FAILING} --waves-window 50 {options}"));
    let report = run("--waves w.fst --waves-scope ports_1").expect(1).json();
    let failure = &report["tests"][0]["failure"];
    let (end, signals) = read_fst(&work.path().join("w.fst"));
    let cycle = failure["cycle"].as_u64().unwrap();
    assert_eq!(end, 2 * cycle + 1);
    let (inside, pins): (Vec<_>, Vec<_>) =
        signals.iter().partition(|it| it.starts_with("sw_switch."));
    assert!(inside.len() > 100 && inside.iter().all(|it| it.starts_with("sw_switch.u_ports_1.")));

    let layout = read(&work, "w.gtkw");
    let shown = Vec::from_iter(layout.lines().filter(|line| line.starts_with(char::is_alphabetic)));
    assert!(shown.iter().all(|name| signals.iter().any(|it| it == name)), "{layout}");
    assert!(layout.contains(&format!(
        "pins.port_{}.{}_tdata",
        failure["port"],
        failure["interface"].as_str().unwrap()
    )));

    fs::write(work.path().join("w.gtkw"), "mine").unwrap();
    run("--waves w.vcd --waves-scope pins").expect(1);
    let vcd = read(&work, "w.vcd");
    assert_eq!(vcd.matches("$var ").count(), pins.len());
    let first_time = vcd.lines().find_map(|line| line.strip_prefix('#')?.parse().ok());
    assert_eq!(first_time, Some(2 * (cycle - 50)));
    assert_eq!(read(&work, "w.gtkw"), "mine");
    let mistyped = run("--waves w.vcd --waves-scope ports_9").expect(1).json();
    assert!(mistyped["notes"].to_string().contains("no instance is called `ports_9`"));
}

#[test]
fn the_modules_that_differ_are_named_with_a_command_that_compares_them() {
    let work = generated_chip(&format!("{BARE} {STREAMS}"));
    edit_files(&work, "sw_manager", |text| text.replace("apb_pslverr = ", "apb_pslverr = !"));
    edit_files(&work, "sw_input_buffer", |text| text.replace(";\n", " ; // mine\n"));
    let edits = flitforge(&work, &format!("{FAILING} --time-limit 0")).json()["edits"].take();
    assert_eq!(edits["changed"], json!(["sw_manager"]));
    let command = edits["equiv"].as_str().unwrap();
    let comparison = Run::of(program("sh", &work).args(["-c", command])).expect(1);
    assert!(comparison.stdout.contains("apb_pslverr"), "{}", comparison.stdout);
}
