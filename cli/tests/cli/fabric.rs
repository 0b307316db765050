//! `flitforge fabric`.

use std::fs;
use std::path::Path;
use std::process::Command;

use flitforge_eda::{Deadline, Tool, Toolbox};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::{Run, flitforge};

/// On `mini`, whose build other tests need too.
const SYSTEM: &str = "nodes = 2\ngpus_per_node = 2\nchip.preset = 'mini'\n\
                      planes = [{ links = 1, uplinks = 2, spines = 2 }]";

fn folder_with_system() -> TempDir {
    let work = tempdir().unwrap();
    fs::write(work.path().join("my system.toml"), SYSTEM).unwrap();
    work
}

fn text(work: &TempDir, name: &str) -> String {
    fs::read_to_string(work.path().join(name)).unwrap()
}

#[test]
fn describe_and_all_reduce_give_their_fields_and_pictures() {
    let work = tempdir().unwrap();
    let description = flitforge(&work, "fabric describe DGX2 --svg a.svg --json").expect(0).json();
    assert_eq!((&description["gpus"], &description["switches"]), (&16.into(), &12.into()));
    let table = flitforge(&work, "fabric describe dgx2").expect(0).stdout;
    assert!(table.contains("2.4 TB/s both ways summed, 1.2 TB/s each way"), "{table}");

    let one = "fabric all-reduce dgx-h100 --algorithm ring --gpus 4 --bytes 64MiB --json";
    let one = flitforge(&work, one).expect(0).json();
    let [time, busbw] = ["time_us", "busbw_gb_s"].map(|key| one[key].as_f64().unwrap());
    assert!((time * busbw * 1e3 / 1.5 - f64::from(64 << 20)).abs() < 1.0);
    assert!(one["fabric_limit"]["time_us"].as_f64().unwrap() < time);
    let sweep =
        flitforge(&work, "fabric all-reduce nvl72 --bytes 1M..1G --svg b.svg").expect(0).stdout;
    assert_eq!(sweep.lines().filter(|line| !line.starts_with('#')).count(), 11);
    assert!(text(&work, "a.svg").contains("dgx2") && text(&work, "b.svg").contains("nvl72"));
}

/// Prints each access, and answers each read with what its step wants, except in a skip and in the
/// step `argv[1]`.
const FIRMWARE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include "plan.h"
static const struct flitforge_step *next, *bad;
static int get(void *context, unsigned chip, uint32_t address, uint32_t *value) {
    (void)context;
    while (next->op > FLITFORGE_WAIT && next->op != FLITFORGE_SKIP) next++;
    *value = next == bad || next->op == FLITFORGE_SKIP ? ~(uint32_t)next->value : (uint32_t)next->value;
    if (next != bad) next++;
    return printf("read %u %lu\n", chip, (unsigned long)address) < 0;
}
static int put(void *context, unsigned chip, uint32_t address, uint32_t value) {
    (void)context;
    return printf("write %u %lu %lu\n", chip, (unsigned long)address, (unsigned long)value) < 0;
}
static int store(void *context, uint64_t address, uint64_t entry) {
    (void)context;
    return printf("store %llu %llu\n", (unsigned long long)address, (unsigned long long)entry) < 0;
}
static int clear(void *context, unsigned gpu, uint64_t address, uint64_t bytes) {
    (void)context;
    return printf("clear %u %llu %llu\n", gpu, (unsigned long long)address, (unsigned long long)bytes) < 0;
}
int main(int argc, char **argv) {
    struct flitforge_bus bus = {NULL, get, put, store, 2, clear};
    size_t stage;
    if (getenv("CANNOT_CLEAR")) bus.clear = NULL;
    if (argc > 1) bad = flitforge_stages[0].steps + atoi(argv[1]);
    for (stage = 0; stage < flitforge_stage_count; stage++) {
        puts(flitforge_stages[stage].change);
        next = flitforge_stages[stage].steps;
        if (flitforge_run(&flitforge_stages[stage], &bus)) return 1;
    }
    return 0;
}
"#;

/// With the plan in `work`.
fn compile(work: &TempDir, firmware: &str) -> impl Fn() -> Command {
    fs::write(work.path().join("firmware.c"), firmware).unwrap();
    let compiler = Toolbox::from_env().unwrap().find(Tool::Cxx).unwrap();
    let flags = "-x c -std=c99 -Wall -Wextra -Werror -pedantic firmware.c -x c plan.c -o firmware";
    compiler.job().args(flags.split(' ')).in_folder(work.path()).run(Deadline::NEVER).unwrap();
    || Command::new(work.path().join("firmware"))
}

fn accesses(step: &Value) -> Vec<String> {
    let [switch, address, value] = ["switch", "address", "value"].map(|key| &step[key]);
    match step["op"].as_str().unwrap() {
        "store" => vec![format!("store {address} {value}")],
        "clear" => vec![format!("clear {} {address} {}", step["gpu"], step["bytes"])],
        "write" => (0..step["count"].as_u64().unwrap())
            .map(|index| {
                format!("write {switch} {} {value}", address.as_u64().unwrap() + 4 * index)
            })
            .collect(),
        _ => vec![format!("read {switch} {address}")],
    }
}

#[test]
fn the_plan_in_c_makes_the_accesses_of_the_plan_in_json() {
    let work = folder_with_system();
    let jobs = r#"--job '*/ "é\??/=0,2' --job b=1,3 --lock --fail switch2 --fail switch2"#;
    let command = format!("fabric plan 'my system.toml' {jobs} --out . --json");
    let plan = flitforge(&work, &command).expect(0).json();
    assert_eq!(plan, serde_json::from_str::<Value>(&text(&work, "plan.json")).unwrap());
    let mut expected = Vec::new();
    for stage in plan["stages"].as_array().unwrap() {
        expected.push(stage["change"].as_str().unwrap().to_owned());
        expected.extend(stage["steps"].as_array().unwrap().iter().flat_map(accesses));
    }
    assert!(expected.len() > 500);

    let firmware = compile(&work, FIRMWARE);
    assert_eq!(Vec::from_iter(Run::of(&mut firmware()).expect(0).stdout.lines()), expected);
    assert_eq!(Run::of(firmware().env("CANNOT_CLEAR", "1")).expect(1).stdout.lines().count(), 1);
    // Step 3 expects the number of ports, and step 11 waits for `ready`.
    for (step, reads) in [("3", 4), ("11", 11 + 3)] {
        assert_eq!(Run::of(firmware().arg(step)).expect(1).stdout.lines().count(), 1 + reads);
    }
}

/// Runs stage 1 on switches that have this plan's seeds, and of which the first three are locked.
const LOCKED_FIRMWARE: &str = r#"
#include <stdio.h>
#include "plan.h"
static int get(void *context, unsigned chip, uint32_t address, uint32_t *value) {
    const struct flitforge_step *steps = flitforge_stages[1].steps;
    (void)context;
    *value = address == steps[1].address ? (uint32_t)steps[1].value : chip < 3;
    return 0;
}
static int put(void *context, unsigned chip, uint32_t address, uint32_t value) {
    (void)context;
    return printf("%u %lx %lu\n", chip, (unsigned long)address, (unsigned long)value) < 0;
}
int main(void) {
    const struct flitforge_bus bus = {NULL, get, put, NULL, 2, NULL};
    return flitforge_run(&flitforge_stages[1], &bus) != NULL;
}
"#;

#[test]
fn in_c_a_lock_that_stopped_half_way_is_finished() {
    let work = folder_with_system();
    let plan = flitforge(&work, "fabric plan 'my system.toml' --lock --boot 7 --out . --json");
    assert_eq!(plan.expect(0).json()["next_boot"], 8);
    assert_eq!(Run::of(&mut compile(&work, LOCKED_FIRMWARE)()).expect(0).stdout, "3 40 1\n");
}

#[test]
fn an_impossible_request_writes_nothing_and_no_file_of_the_users_is_lost() {
    let work = folder_with_system();
    let twice = "--job a=0-7 --job b=7-9";
    flitforge(&work, &format!("fabric plan dgx2 {twice} --out out"))
        .expect_error(&["gpu7", "two jobs"]);
    flitforge(&work, &format!("fabric cosim nvl576 {twice}")).expect_error(&["gpu7", "two jobs"]);
    flitforge(&work, "fabric plan nvl72 --set ports=64 --out out")
        .expect_error(&["72 links", "64 ports"]);
    flitforge(&work, "fabric plan dgx1 --out out").expect_error(&["dgx1 has no switches"]);
    let jobs = tempfile::NamedTempFile::new().unwrap();
    fs::write(&jobs, "jobs = [{ name = 'a', gpus = 0 }]\n[[changes]]\nfail = 'gpu16'").unwrap();
    for command in ["plan --out out", "cosim"] {
        flitforge(&work, &format!("fabric {command} dgx2 --jobs '{}'", jobs.path().display()))
            .expect_error(&[":2: there is no gpu16"]);
    }
    assert!(!work.path().join("out").exists());

    fs::write(work.path().join("plan.c"), "mine").unwrap();
    flitforge(&work, "fabric plan dgx2 --out .")
        .expect_error(&["plan.c is not from an earlier plan"]);
    flitforge(&work, "fabric describe 'my system.toml' --svg './my system.toml'")
        .expect_error(&["is an input"]);
    assert_eq!([text(&work, "plan.c"), text(&work, "my system.toml")], ["mine", SYSTEM]);
    assert_eq!(fs::read_dir(&work).unwrap().count(), 2);

    flitforge(&work, "fabric plan dgx2 --out out").expect(0);
    flitforge(&work, "fabric plan dgx-a100 --out out").expect(0);
    assert!(text(&work, "out/plan.json").contains("dgx-a100"));
}

#[test]
fn a_cosim_that_checks_nothing_is_no_pass() {
    let run = |arguments| flitforge(Path::new("."), &format!("fabric cosim {arguments}"));
    run("dgx2 --test all-reduce").expect_error(&["needs switches that reduce"]);
    run("dgx2 --test nothing").expect_error(&["`nothing`", "all-to-all"]);
    run("dgx2 --packets 0").expect_error(&["at least 1"]);
    run("dgx2 --cable-delay 101").expect_error(&["at most the chip's 100"]);
    run("dgx2 --sim golden --bit-error-rate 0.1").expect_error(&["--bit-error-rate"]);
    let lifeless = run("dgx-a100 --sim golden --fail switch0-5").expect(3).stdout;
    assert!(lifeless.contains("no request reached a GPU"), "{lifeless}");
    for simulator in ["golden", "native", "verilator"] {
        let run =
            flitforge(".", &format!("fabric cosim dgx2 --sim {simulator} --time-limit 0 --json"));
        assert_eq!(run.expect(3).json()["passed"], false);
    }
}

#[test]
fn cosim_exports_the_counters_in_both_formats() {
    let work = folder_with_system();
    let command = "fabric cosim 'my system.toml' --counters c.json --prometheus c.prom --json";
    let report = flitforge(&work, command).expect(0).json();
    assert_eq!((&report["passed"], &report["simulator"]), (&true.into(), &"verilator".into()));
    let stored: Value = serde_json::from_str(&text(&work, "c.json")).unwrap();
    assert_eq!((&stored["format"], &stored["ports"]), (&1.into(), &report["counters"]));

    let ports = stored["ports"].as_array().unwrap();
    let count = |port: &Value| port["packets_out"].as_u64().unwrap();
    let to_gpus =
        ports.iter().filter(|port| port["neighbour"].as_str().unwrap().starts_with("gpu"));
    assert_eq!(
        (ports.len(), to_gpus.map(count).sum::<u64>()),
        (12, report["packets"].as_u64().unwrap())
    );
    let (metrics, name) = (text(&work, "c.prom"), "flitforge_packets_out_total");
    assert!(metrics.contains(&format!("# TYPE {name} counter\n")));
    for port in ports {
        let labels = format!(
            r#"switch="{}",port="{}",neighbour={}"#,
            port["switch"], port["port"], port["neighbour"]
        );
        assert!(metrics.contains(&format!("{name}{{{labels}}} {}\n", count(port))));
    }
}
