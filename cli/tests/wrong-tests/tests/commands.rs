//! What a user gets from `flitforge::main!`, when the tests are wrong.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::tempdir;

/// The exit status and stdout of a line for a shell, in which `$TESTS` is the binary.
fn shell(folder: impl AsRef<Path>, line: &str) -> (i32, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(folder).env("TESTS", env!("CARGO_BIN_EXE_wrong-tests"));
    let output = shell.env_remove("CARGO_MANIFEST_DIR").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
fn json(folder: impl AsRef<Path>, arguments: &str, status: i32) -> Value {
    let (actual, stdout) = shell(folder, &format!("\"$TESTS\" {arguments} --json"));
    assert_eq!(actual, status, "{stdout}");
    serde_json::from_str(&stdout).unwrap()
}

#[test]
fn each_mistake_is_named_and_costs_only_its_own_test() {
    let work = tempdir().unwrap();
    let help = shell(&work, "\"$TESTS\" cosim --help").1;
    for (design, count) in [("", 23), ("--set port_interface=stream", 24)] {
        let report = json(&work, &format!("{design} --junit j.xml"), 1);
        let tests = report["tests"].as_array().unwrap();
        assert_eq!((tests.len(), report["suite"].as_str()), (count, Some("wrong-tests")));
        for test in tests {
            let name = test["name"].as_str().unwrap();
            let about = help.lines().find_map(|line| line.strip_prefix(&format!("  {name} ")));
            let (ending, part) = about.unwrap().trim().split_once(':').unwrap();
            let actual = test["failure"].get("kind").unwrap_or(&test["verdict"]);
            let failure = &test["failure"];
            let place = format!("on {}, port {}", failure["interface"], failure["port"]);
            let text = format!("{test} {}", place.replace('"', ""));
            assert!(actual == ending && text.contains(part.trim()), "{design}: {test:#}");
        }
        let junit = fs::read_to_string(work.path().join("j.xml")).unwrap();
        assert_eq!(junit.matches("<failure").count(), count - 2);
    }
}

#[test]
fn a_failure_has_a_life_a_log_and_waves() {
    let work = tempdir().unwrap();
    let report =
        json(&work, "--test other-packet --log log.txt --waves w.vcd --waves-scope pins", 1);
    let life = report["tests"][0]["failure"]["life"].to_string();
    assert!(life.contains("by ROUTE[") && life.contains("req_out"), "{life}");
    for (file, part) in [("log.txt", "req_in"), ("w.vcd", "apb_paddr"), ("w.gtkw", "pins.port_")] {
        assert!(fs::read_to_string(work.path().join(file)).unwrap().contains(part), "{file}");
    }
}

#[test]
fn a_whole_name_selects_one_test_and_a_wrong_one_is_an_error() {
    let work = tempdir().unwrap();
    assert_eq!(json(&work, "--test good", 0)["tests"].as_array().unwrap().len(), 1);
    assert_eq!(json(&work, "cosim --test goo", 3)["tests"].as_array().unwrap().len(), 2);
    for arguments in ["--test poison", "regress --test poison", "--test no-register"] {
        assert_eq!(json(&work, arguments, 2)["passed"], false);
    }
}

#[test]
fn a_regression_runs_in_shards_and_its_problems_replay() {
    let work = tempdir().unwrap();
    for shard in ["1/2", "2/2"] {
        json(&work, &format!("regress --seeds 2 --packets 9 --shard {shard}"), 1);
    }
    let report = json(&work, "regress --merge results", 1);
    assert_eq!(report["suite"], "wrong-tests");
    let counts = ["passed", "inconclusive", "failed"].map(|it| report["cases"][it].as_u64());
    assert_eq!(counts, [2, 2, 42].map(Some), "{report:#}");

    for name in ["other-packet", "panics", "falls-short"] {
        let mut problems = report["problems"].as_array().unwrap().iter();
        let problem = problems.rfind(|problem| problem["test"] == name).unwrap();
        let (status, stdout) = shell(&work, problem["replay"].as_str().unwrap());
        assert!(status == 1 && stdout.contains(problem["message"].as_str().unwrap()), "{stdout}");
    }
}
