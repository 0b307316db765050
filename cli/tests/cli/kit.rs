//! The files that go with the Verilog are accepted by the tools that they are for.

use std::fs;

use tempfile::{TempDir, tempdir};

use crate::{Run, SMALL, flitforge, program};

fn read(work: &TempDir, file: &str) -> String {
    fs::read_to_string(work.path().join(file)).unwrap()
}

#[test]
fn fusesoc_lints_the_core_and_finds_a_warning() {
    let work = tempdir().unwrap();
    flitforge(&work, "generate --ports 2 --out v").expect(0);
    let lint = || {
        let mut fusesoc = program("fusesoc", &work);
        fusesoc.env("XDG_CACHE_HOME", work.path()).env("XDG_DATA_HOME", work.path());
        Run::of(fusesoc.args(
            "--cores-root v run --clean --target lint flitforge:generated:sw_switch".split(' '),
        ))
    };
    lint().expect(0);
    let edited = read(&work, "v/sw_switch.v").replace("endmodule", "wire idle;\nendmodule");
    fs::write(work.path().join("v/sw_switch.v"), edited).unwrap();
    let Run { stdout, stderr, .. } = lint().expect(1);
    assert!((stdout + &stderr).contains("UNUSEDSIGNAL"));
}

#[test]
fn chips_with_different_prefixes_compile_together_from_their_templates() {
    let work = tempdir().unwrap();
    let compile = |prefixes: [&str; 2]| {
        let mut verilator = program("verilator", &work);
        verilator.args(
            "--lint-only -Wall -Wno-UNDRIVEN -Wno-UNUSEDSIGNAL --top-module board board.v"
                .split(' '),
        );
        let mut board = String::from("module board (input wire clk, input wire rst);\n");
        for (folder, prefix, design) in [("a", prefixes[0], "--ports 2"), ("b", prefixes[1], SMALL)]
        {
            flitforge(&work, &format!("generate {design} --prefix {prefix} --out {folder}"))
                .expect(0);
            verilator.args(["-F", &format!("{folder}/files.f")]);
            board += &read(&work, &format!("{folder}/{prefix}switch.veo"));
        }
        fs::write(work.path().join("board.v"), board + "endmodule\n").unwrap();
        Run::of(&mut verilator)
    };
    compile(["leaf_", "spine_"]).expect(0);
    assert!(compile(["same_", "same_"]).expect(1).stderr.contains("MODDUP"));
}

#[test]
fn the_constraints_and_the_data_sheet_name_every_port_and_memory() {
    let work = tempdir().unwrap();
    for (design, top) in
        [("", "sw_switch"), (SMALL, "sw_switch"), ("--block fp-add-f16", "sw_float_adder")]
    {
        let report =
            flitforge(&work, &format!("generate {design} --out v --json")).expect(0).json();
        let [verilog, sdc, sheet] =
            ["v", "sdc", "md"].map(|end| read(&work, &format!("v/{top}.{end}")));
        let (inputs, outputs) = sdc.split_once("set_output_delay").unwrap();
        let ports = verilog
            .lines()
            .map(|line| Vec::from_iter(line.split("//").next().unwrap().split_whitespace()));
        let ports =
            Vec::from_iter(ports.filter(|words| matches!(words[..], ["input" | "output", ..])));
        assert!(ports.len() >= 3);
        for words in ports {
            let (name, is_input) =
                (words.last().unwrap().trim_end_matches(','), words[0] == "input");
            let top_bit = words.iter().find_map(|word| word.strip_prefix('[')?.strip_suffix(":0]"));
            let bits = top_bit.map_or(1, |bit| bit.parse::<usize>().unwrap() + 1);
            let row = format!("| `{name}` | {} | {bits} |", if is_input { "in" } else { "out" });
            assert!(sheet.contains(&row), "{row}");
            let line = format!(" {name}{}\n", if top_bit.is_some() { "[*]" } else { "" });
            assert!(
                name == "clk" || if is_input { inputs } else { outputs }.contains(&line),
                "{line}"
            );
        }
        assert_eq!(sdc.contains("[get_ports clk]"), verilog.contains("clk"));
        for memory in report["memories"].as_array().unwrap() {
            let [depth, width, instances] = ["depth", "width", "instances"].map(|key| &memory[key]);
            assert!(
                sheet.contains(&format!("x{width}` | {depth} | {width} | {instances} |")),
                "{memory}"
            );
            for place in memory["uses"].as_array().unwrap() {
                let [path, holds] = ["path", "holds"].map(|key| place[key].as_str().unwrap());
                let row = format!("x{width}` | {} | {holds} |", place["instances"]);
                assert!(sheet.lines().any(|it| it.contains(path) && it.ends_with(&row)), "{place}");
            }
        }
    }
}

#[test]
fn the_data_sheet_has_the_measured_rate_of_a_chip_whose_buffers_slow_it() {
    let (work, design) = (tempdir().unwrap(), format!("{SMALL} --set output_buffer_flits=17"));
    flitforge(&work, &format!("generate {design} --out v")).expect(0);
    assert!(read(&work, "v/sw_switch.md").contains("| requests | 11 | 27 |"));
    let perf =
        flitforge(&work, &format!("perf {design} --traffic permutation --cycles 4400 --json"));
    let throughput = perf.expect(0).json()["throughput"].as_f64().unwrap();
    assert!((17.0 / 27.2..17.0 / 25.0).contains(&throughput), "{throughput}");
}

#[test]
fn a_clock_that_the_chip_does_not_meet_is_called_so() {
    let work = tempdir().unwrap();
    for (ghz, needs, is_met) in [(1.5625, "25 GB/s", true), (3.125, "50 GB/s", false)] {
        flitforge(&work, &format!("generate {SMALL} --set clock_ghz={ghz} --out v")).expect(0);
        for text in ["md", "sdc"].map(|end| read(&work, &format!("v/sw_switch.{end}"))) {
            let warnings = ["320 ps", "NOT meet", "2 such cores"].map(|it| !text.contains(it));
            assert!(text.contains(needs) && warnings == [is_met; 3], "{text}");
        }
    }
}

#[test]
fn the_data_sheet_has_the_measured_latency() {
    let work = tempdir().unwrap();
    let streams = "--set port_interface=stream";
    for (design, fec) in
        [("", ""), ("", "--fec"), ("--preset gen1", ""), (SMALL, ""), (streams, "")]
    {
        flitforge(&work, &format!("generate {design} --out v")).expect(0);
        let perf =
            flitforge(&work, &format!("perf {design} {fec} --warmup 200 --cycles 500 --json"));
        let row = if fec.is_empty() { "idle switch" } else { "FEC turned on" };
        let row = format!("{row} | {} |", perf.expect(0).json()["min_latency_cycles"]);
        assert!(read(&work, "v/sw_switch.md").contains(&row), "{design}: {row}");
    }
}

#[test]
fn a_folder_from_before_the_kit_is_read_and_gains_one() {
    let work = tempdir().unwrap();
    flitforge(&work, "generate --block arbiter --out v").expect(0);
    let before = read(&work, "v/manifest.json");
    let mut manifest: serde_json::Value = serde_json::from_str(&before).unwrap();
    for file in manifest.as_object_mut().unwrap().remove("kit").unwrap().as_array().unwrap() {
        fs::remove_file(work.path().join("v").join(file["name"].as_str().unwrap())).unwrap();
    }
    fs::write(work.path().join("v/manifest.json"), manifest.to_string()).unwrap();
    flitforge(&work, "generate --block arbiter --out v").expect(0);
    assert_eq!(read(&work, "v/manifest.json"), before);

    fs::write(work.path().join("v/sw_arbiter.sdc"), "mine").unwrap();
    flitforge(&work, "generate --block arbiter --out v")
        .expect_error(&["sw_arbiter.sdc", "edited"]);
}
