//! `flitforge synth`.

use std::fs;
use std::path::Path;
use std::time::Instant;

use tempfile::TempDir;

use crate::edited_verilog::BARE;
use crate::{Run, checkout, command, flitforge, program};

const LIBRARY: &str = r#"
library(tiny) {
  cell(BUF) { area: 2; pin(A) { direction: input; } pin(Y) { direction: output; function: "A"; } }
  cell(INV) { area: 1; pin(A) { direction: input; } pin(Y) { direction: output; function: "!A"; } }
  cell(NAND) {
    area: 2; pin(A) { direction: input; } pin(B) { direction: input; }
    pin(Y) { direction: output; function: "!(A*B)"; }
  }
  cell(NOR) {
    area: 2; pin(A) { direction: input; } pin(B) { direction: input; }
    pin(Y) { direction: output; function: "!(A+B)"; }
  }
  cell(DFF) {
    area: 8; ff(IQ, IQN) { clocked_on: "C"; next_state: "D"; }
    pin(C) { direction: input; clock: true; } pin(D) { direction: input; }
    pin(Q) { direction: output; function: "IQ"; }
  }
}"#;

#[test]
fn a_netlist_is_measured_and_proved_and_a_wrong_gate_in_it_is_found() {
    let work = TempDir::new().unwrap();
    let design = "--block arbiter --ports 18";
    let report =
        flitforge(&work, &format!("synth {design} --check --out gates --json")).expect(0).json();
    assert_eq!([&report["flops"], &report["ram_bits"]], [5 + 4, 0]);
    assert_eq!(report["check"]["verdict"], "equivalent");

    let path = work.path().join("gates/sw_arbiter.v");
    let netlist = fs::read_to_string(&path).unwrap();
    let arbiter = report["modules"]
        .as_array()
        .unwrap()
        .iter()
        .find(|each| each["name"] == "sw_arbiter")
        .unwrap();
    let gates = netlist
        .lines()
        .filter(|line| line.contains("assign") && line.contains(['&', '|', '^', '~']));
    assert_eq!(arbiter["gates"], gates.count());
    assert!((5..18).contains(&arbiter["depth"].as_u64().unwrap()), "{arbiter}");

    fs::write(path, netlist.replacen(" & ", " ^ ", 1)).unwrap();
    flitforge(&work, &format!("generate {design} --out rtl")).expect(0);
    flitforge(&work, "equiv rtl gates --waves w.vcd").expect(1);
    flitforge(&work, &format!("synth {design} --out gates")).expect_error(&["sw_arbiter.v"]);
}

#[test]
fn the_temporary_folder_may_have_a_space_in_its_name() {
    let work = TempDir::with_prefix("my #1 é ").unwrap();
    fs::write(work.path().join("cells.lib"), LIBRARY).unwrap();
    for options in ["", "--liberty cells.lib"] {
        let mut synth = command(work.path(), &format!("synth --block arbiter --check {options}"));
        Run::of(synth.env("TMPDIR", work.path())).expect(0);
    }
}

#[test]
fn rams_stay_macros_in_a_flat_netlist_of_library_cells() {
    let work = TempDir::new().unwrap();
    fs::write(work.path().join("my cells.lib"), LIBRARY).unwrap();
    let design = "--block tlb --set ecc=false";
    let generated =
        flitforge(&work, &format!("generate {design} --out rtl --json")).expect(0).json();
    let bits = |memory: &serde_json::Value| {
        ["depth", "width", "instances"]
            .map(|key| memory[key].as_u64().unwrap())
            .iter()
            .product::<u64>()
    };
    let options = "--flatten --liberty 'my cells.lib' --check --json";
    let report = flitforge(&work, &format!("synth {design} {options}")).expect(0).json();
    assert_eq!(
        report["ram_bits"],
        generated["memories"].as_array().unwrap().iter().map(bits).sum::<u64>()
    );
    assert!(report["area"].as_f64().unwrap() > 8.0 * report["flops"].as_f64().unwrap());
}

/// The text of the modules in `folder`, but for the RAMs.
fn logic(folder: &Path) -> String {
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    let list = read("files.f".to_owned());
    list.lines().filter(|name| !name.contains("_ram_")).map(|name| read(name.into())).collect()
}

fn osu_cells() -> String {
    let path = checkout().join(".tools/share/osu018_stdcells.lib");
    fs::read_to_string(path).expect("the OSU library is missing: run scripts/setup")
}

/// What OpenSTA prints for the script that came with the netlist, and then for `more`.
fn timed(folder: &Path, top: &str, more: &str) -> String {
    let script = fs::read_to_string(folder.join(format!("{top}.tcl"))).unwrap();
    fs::write(folder.join("more.tcl"), script + more).unwrap();
    let run = Run::of(program("sta", folder).args(["-no_splash", "-exit", "more.tcl"])).expect(0);
    // It goes on after an error, and exits with 0.
    let printed = run.stdout + &run.stderr;
    let is_complaint = |line: &&str| line.starts_with("Error") || line.starts_with("Warning");
    // Those are the constant outputs.
    let mut complaints =
        printed.lines().filter(is_complaint).filter(|it| !it.contains("unconstrained"));
    assert_eq!(complaints.next(), None);
    printed
}

#[test]
fn opensta_times_a_buffered_hierarchy_with_rams() {
    let work = TempDir::new().unwrap();
    // OpenSTA takes its units from the first file, which must not change the period.
    let thresholds =
        ["input_threshold", "output_threshold", "slew_lower_threshold", "slew_upper_threshold"]
            .map(|name| format!("{name}_pct_rise : 50; {name}_pct_fall : 50;\n"))
            .concat();
    let picoseconds = format!("library (ps) {{ time_unit : \"1ps\";\n{thresholds} }}");
    fs::write(work.path().join("ps.lib"), picoseconds).unwrap();
    let untimed = r#"cell (UNTIMED) { area : 1; pin (A, B) { direction : input; }
        pin (Y) { direction : output; function : "A B"; } }
        cell (AND2X1)"#;
    let cells = osu_cells().replace("cell (AND2X1)", untimed);
    fs::write(work.path().join("osu [$1].lib"), cells).unwrap();
    Run::of(program("gzip", &work).arg("osu [$1].lib")).expect(0);
    let libraries = "--liberty ps.lib --liberty 'osu [$1].lib.gz'";
    flitforge(&work, &format!("synth --block tlb --set ecc=false {libraries} --out gates"))
        .expect(0);

    let queries = r#"
        report_checks -from [get_pins -hierarchical */read_data*] -format end
        set most 0
        foreach pin [concat [get_pins -hierarchical {*/Y */Q}] [get_ports rst]] {
            set most [expr {max($most, [llength [get_timing_edges -from $pin]])}]
        }
        puts "most loads: $most"
    "#;
    let gates = work.path().join("gates");
    let printed = timed(&gates, "sw_translation_unit", queries);
    assert!(printed.contains("0.640   clock clk (rise edge)"), "{printed}");
    assert!(printed.contains("(VIOLATED)") && printed.contains("(MET)"), "of a RAM: {printed}");
    let most_loads = printed.split("most loads: ").nth(1).unwrap().trim().parse().unwrap();
    assert!((10..=20).contains(&most_loads), "{most_loads}");
    assert!(logic(&gates).contains(" INVX4 "), "some cells are sized up");
}

fn timing(work: &TempDir, options: &str) -> serde_json::Value {
    fs::write(work.path().join("osu.lib"), osu_cells()).unwrap();
    let command = format!("synth --liberty osu.lib --timing --json {options}");
    flitforge(work, &command).expect(0).json()["timing"].take()
}

#[test]
fn the_period_is_that_of_the_netlist_and_follows_the_rams_times() {
    let (work, design) = (TempDir::new().unwrap(), "--block tlb --set ecc=false");
    let slow = timing(&work, &format!("{design} --ram-access 20000 --ram-setup 0 --out gates"));
    let (period, path) = (slow["period_ps"].as_f64().unwrap(), &slow["partitions"][0]);
    assert!(path["from"].as_str().unwrap().ends_with("_ram"), "{path}");
    assert!(slow["meets_clock"] == false && slow["clock_ps"] == 640.0, "{slow}");
    let arrivals = path["path"].as_array().unwrap().iter().map(|it| it["arrival_ps"].as_f64());
    assert!(arrivals.clone().is_sorted() && arrivals.flatten().any(|ps| ps == 20000.0), "{path}");

    // The script that comes with the netlist, whose clock has 608 ps to give.
    let printed = timed(&work.path().join("gates"), "sw_translation_unit", "");
    let slack: f64 = printed.split("worst slack ").nth(1).unwrap().trim().parse().unwrap();
    assert!((608.0 - 1000.0 * slack - period).abs() < 2.0, "{period} ps, but {printed}");

    let late = timing(&work, &format!("{design} --ram-setup 30000"));
    assert!(late["partitions"][0]["to"].as_str().unwrap().ends_with("_ram"), "{late}");
    assert!(late["period_ps"].as_f64() > Some(30000.0), "{late}");
}

#[test]
fn each_partition_is_timed_and_a_bus_comes_later_for_its_buffers() {
    let work = TempDir::new().unwrap();
    let design = format!("--ports 3 {BARE} --set fec=false --set clock_ghz=0.005");
    flitforge(&work, &format!("generate {design} --out v")).expect(0);
    let manifest = fs::read(work.path().join("v/manifest.json")).unwrap();
    let listed =
        serde_json::from_slice::<serde_json::Value>(&manifest).unwrap()["partitions"].take();

    let timing = timing(&work, &format!("{design} --input-delay 100000"));
    let partitions = timing["partitions"].as_array().unwrap();
    assert_eq!(partitions.len(), listed.as_array().unwrap().len());
    let named = |module| partitions.iter().find(|it| it["module"] == module).unwrap();
    assert_eq!(["sw_manager", "sw_crossbar_output"].map(|it| &named(it)["instances"]), [1, 6]);
    assert_eq!(timing["period_ps"], partitions[0]["period_ps"]);
    let start = |it: &serde_json::Value| it["path"][0]["arrival_ps"].as_f64().unwrap();
    assert!(partitions.iter().all(|it| start(it) >= 100_000.0 && it["area"].as_f64() > Some(0.0)));
    let [far, near] =
        ["sw_port", "sw_crossbar_column"].map(|it| named(it)["latest_input_ps"].as_f64());
    assert!(far > Some(100_100.0) && near == Some(100_000.0), "{timing}");
    assert!(timing["meets_clock"] == true && timing["clock_ps"] == 200_000.0, "{timing}");
}

#[test]
fn what_cannot_be_timed_is_refused() {
    let work = TempDir::new().unwrap();
    fs::write(work.path().join("cells.lib"), LIBRARY).unwrap();
    for (options, problem) in [
        ("--timing", "--liberty"),
        ("--timing --liberty cells.lib", "cells have delays"),
        ("--liberty cells.lib --ram-access 300", "--timing"),
        ("--timing --liberty cells.lib --ram-setup 50ps", "without its unit"),
        ("--timing --liberty cells.lib --ram-load NaN", "from 0"),
    ] {
        flitforge(&work, &format!("synth --block arbiter {options}")).expect_error(&[problem]);
    }
}

#[test]
fn only_usable_cells_are_left_in_a_netlist() {
    let work = TempDir::new().unwrap();
    let others = r#"library(others) {
      cell(BANNED) {
        area: 0.1; dont_use: true; pin(A, B) { direction: input; }
        pin(Y) { direction: output; function: "A B"; }
      }
      cell(HIGH) { area: 1; pin(Y) { direction: output; function: "1"; } }
      cell(LOW) { area: 1; pin(Y) { direction: output; function: "0"; } }
    }"#;
    fs::write(work.path().join("others.lib"), others).unwrap();
    fs::write(work.path().join("cells.lib"), LIBRARY.replace(r#""IQ";"#, r#""IQN";"#)).unwrap();
    let options = "--liberty cells.lib --liberty others.lib --out gates --json";
    let report =
        flitforge(&work, &format!("synth --block tlb --set ecc=false {options}")).expect(0).json();

    let netlist = logic(&work.path().join("gates"));
    for unwanted in ["BANNED", "$_", "'h", "~", "&", "|", "^", "always"] {
        assert_eq!(netlist.lines().find(|line| line.contains(unwanted)), None);
    }
    assert!(netlist.contains(" HIGH ") && netlist.contains(" LOW "));
    let flops =
        report["modules"].as_array().unwrap().iter().map(|it| it["flops"].as_u64().unwrap());
    assert_eq!(flops.sum::<u64>(), netlist.matches(" DFF ").count() as u64);
}

#[test]
fn a_library_that_will_not_do_is_refused() {
    let work = TempDir::new().unwrap();
    let banned = |cell: &str| {
        LIBRARY.replace(&format!("({cell}) {{"), &format!("({cell}) {{ dont_use: true;"))
    };
    let in_picoseconds = LIBRARY.replace("cell(BUF)", "time_unit: \"1ps\"; cell(BUF2)");
    for (first, second, problem) in [
        (banned("INV"), banned("INV"), "no inverter"),
        (banned("DFF"), banned("DFF"), "no flip-flop"),
        (LIBRARY.into(), in_picoseconds, "b.lib has other units of time or capacitance than a.lib"),
        (LIBRARY.into(), "library(l) {\n cell(".into(), "b.lib:2: this `(` is never closed"),
    ] {
        fs::write(work.path().join("a.lib"), first).unwrap();
        fs::write(work.path().join("b.lib"), second).unwrap();
        flitforge(&work, "synth --block arbiter --liberty a.lib --liberty b.lib")
            .expect_error(&[problem]);
    }
}

#[test]
fn the_longest_path_goes_across_modules() {
    let synth =
        |options| flitforge(".", &format!("synth --block fp-add-f16 --json {options}")).json();
    let (apart, flat) = (synth(""), synth("--flatten"));
    assert_eq!(flat["longest_path"]["gates"], flat["depth"]);

    let path = &apart["longest_path"];
    let through: Vec<(String, u64)> = serde_json::from_value(path["through"].clone()).unwrap();
    let (instances, gates): (Vec<_>, Vec<_>) = through.into_iter().unzip();
    assert_eq!(instances, ["u_align", "u_add", "u_normalise", "u_round"]);
    assert!(path["gates"] == gates.iter().sum::<u64>() && path["to"] == "sum", "{path}");
    assert!(path["gates"].as_u64() > apart["depth"].as_u64(), "{apart}");

    let pipelined = flitforge(".", "synth --block crossbar --ports 2 --json").json();
    assert!(
        pipelined["longest_path"]["gates"].as_u64().unwrap() < 48,
        "registers and RAMs end a path"
    );
}

#[test]
fn a_missing_library_is_named_and_a_time_limit_is_inconclusive() {
    flitforge(".", "synth --block arbiter --liberty none.lib").expect_error(&["none.lib"]);
    flitforge(".", "synth --block alu --time-limit 0").expect(3);
}

/// Its routing has a multiplier, on which a checker stalls if synthesis rebuilds it.
#[test]
fn a_bare_chip_is_proved() {
    let bare = "--set port_interface=stream --set ecc=false --set telemetry=false";
    flitforge(".", &format!("synth --preset gen1 --ports 2 {bare} --check --time-limit 300"))
        .expect(0);
}

#[test]
#[ignore = "takes many minutes"]
fn whole_chips_are_proved() {
    for preset in ["mini", "gen4"] {
        let started = Instant::now();
        flitforge(".", &format!("synth --preset {preset} --check")).expect(0);
        println!("{preset}: {:.0?}", started.elapsed());
    }
}

/// Gates times depth, against the peers of `docs/performance.md`.
#[test]
#[ignore = "the figures hold for the pinned Yosys"]
fn the_blocks_beat_their_peers() {
    for (block, peer, share) in [
        ("arbiter --ports 18", 265 * 14, 0.85),
        ("arbiter --ports 72", 1159 * 17, 0.85),
        ("fp-add-f16", 1299 * 83, 0.6),
        ("fp-add-bf16", 1050 * 77, 0.6),
        ("fp-add-f32", 3161 * 100, 0.6),
        ("fp-add-f64", 7711 * 125, 0.6),
    ] {
        let report =
            flitforge(".", &format!("synth --flatten --json --block {block}")).expect(0).json();
        let [gates, depth] = ["gates", "depth"].map(|key| report[key].as_f64().unwrap());
        let ours = gates * depth / f64::from(peer);
        println!("{block}: {gates} x {depth}, {ours:.2} of its peer");
        assert!(ours <= share, "{block}");
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn no_path_of_the_largest_chip_passes_48_gates() {
    let report = flitforge(".", "synth --preset gen4 --json").expect(0).json();
    let path = &report["longest_path"];
    println!("{path}");
    assert!(path["gates"].as_u64().unwrap() <= 48);
}

#[test]
fn a_gating_cell_stays_one_and_adds_no_path_of_its_own() {
    let work = TempDir::new().unwrap();
    let small = "--ports 2 --set port_interface=stream --set endpoints=2 --set port_list_entries=2";
    let timing = timing(&work, &format!("{small} {BARE} --set clock_gating=true --out gates"));
    let gates = work.path().join("gates");
    assert!(fs::read_to_string(gates.join("sw_switch.v")).unwrap().contains("sw_clock_gate "));
    // All but the set-up time is in the path.
    let last = timing["partitions"][0]["path"].as_array().unwrap().last().unwrap();
    let unseen = timing["period_ps"].as_f64().unwrap() - last["arrival_ps"].as_f64().unwrap();
    assert!((0.0..400.0).contains(&unseen), "{timing}");
    assert!(!timed(&gates, "sw_switch", "").contains("unclocked"));
}
