//! `regress` passes only if every case of every shard has.

mod broken;
mod more_than_seeds;
mod slurm;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::{SMALL, command, eventually, flitforge};

/// The journals of the one regression in `out`.
fn journals(out: &Path) -> Vec<PathBuf> {
    let list =
        |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let mut files = Vec::from_iter(list(out).flat_map(|folder| Vec::from_iter(list(&folder))));
    files.retain(|file| file.extension().is_some_and(|end| end == "jsonl"));
    files.sort();
    files
}

fn recorded_cases(out: &Path) -> usize {
    let texts = journals(out).into_iter().map(|file| fs::read_to_string(file).unwrap());
    texts.map(|text| text.matches("{\"case\"").count()).sum()
}

/// The cases, failures and errors of a JUnit file.
fn junit_counts(file: &Path) -> [usize; 3] {
    let text = fs::read_to_string(file).unwrap();
    let xml = roxmltree::Document::parse(&text).unwrap();
    ["testcase", "failure", "error"]
        .map(|tag| xml.descendants().filter(|it| it.has_tag_name(tag)).count())
}

fn assert_same_results(a: &Value, b: &Value) {
    for field in ["verdict", "cases", "tests", "packets", "cycles", "coverage"] {
        assert!(a[field] == b[field], "`{field}` differs");
    }
}

#[test]
fn shards_merge_into_what_one_run_gives_and_a_lost_one_fails() {
    let work = tempdir().unwrap();
    let regress = |more: &str| {
        flitforge(&work, &format!("regress {SMALL} --seeds 3 --test re --coverage --json {more}"))
    };
    let merge = || flitforge(&work, "regress --merge shards --junit all.xml --json");
    let whole = regress("--out whole").expect(0).json();
    let cases = 3 * whole["tests"].as_array().unwrap().len();
    assert!(cases > 3 && whole["cases"]["passed"] == cases && whole["simulator"] == "verilator");

    let first = regress("--out shards --shard 1/3").expect(0).json();
    assert!(first["shard"] == "1/3" && first["cases"]["passed"] == cases / 3);
    for kind in ["functional", "toggle"] {
        let hits = |report: &Value| report["coverage"][kind]["hit"].as_u64().unwrap();
        assert!(0 < hits(&first) && hits(&first) < hits(&whole), "{kind}");
    }
    regress("--out shards --shard 3/3").expect(0);
    assert_eq!(merge().expect(1).json()["lost_shards"], json!(["2/3"]));
    assert_eq!(junit_counts(&work.path().join("all.xml"))[1], 1);

    regress("--out shards --shard 2/3").expect(0);
    assert_same_results(&merge().expect(0).json(), &whole);
    assert_eq!(junit_counts(&work.path().join("all.xml")), [cases, 0, 0]);

    // However a journal is cut short, its shard is lost.
    let journal = &journals(&work.path().join("shards"))[1];
    let text = fs::read_to_string(journal).unwrap();
    for length in [0, 10, text.find('\n').unwrap() + 1, text.len() - 30, text.len() - 1] {
        fs::write(journal, &text[..length]).unwrap();
        assert_eq!(merge().expect(1).json()["lost_shards"], json!(["2/3"]), "{length}");
    }
    fs::write(journal, text.replacen("\"passed\"", "\"pasted\"", 1)).unwrap();
    merge().expect_error(&["shard-2-of-3.jsonl:3", "damaged"]);
    fs::write(journal, text.replacen("\"format\":1", "\"format\":2", 1)).unwrap();
    merge().expect_error(&["format 2"]);
    fs::write(journal, text).unwrap();

    regress("--out shards --shard 2/3 --seed 9").expect(0);
    merge().expect_error(&["different regressions"]);
}

#[test]
fn one_seed_of_a_regression_is_a_run_of_cosim() {
    let work = tempdir().unwrap();
    let run = |command: &str| {
        flitforge(&work, &format!("{command} {SMALL} --seed 5 --coverage --json")).expect(0).json()
    };
    let (regress, cosim) = (run("regress --seeds 1"), run("cosim"));
    for field in ["packets", "cycles", "coverage"] {
        assert!(regress[field] == cosim[field], "`{field}` differs");
    }
}

#[test]
fn a_killed_run_is_a_failure_until_it_is_resumed() {
    let work = tempdir().unwrap();
    let arguments =
        format!("regress {SMALL} --test random-traffic --packets 30000 --seeds 12 --jobs 2 --json");
    let mut child = command(work.path(), &arguments).stdout(Stdio::null()).spawn().unwrap();
    let out = work.path().join("results");
    eventually("two cases were done", || recorded_cases(&out) >= 2);
    child.kill().and(child.wait()).unwrap();
    let done = recorded_cases(&out);
    assert!(done < 12, "the run was too quick for this test");
    flitforge(&work, "regress --merge results").expect(1);

    let resumed = flitforge(&work, &arguments).expect(0).json();
    assert!(resumed["resumed"] == done && recorded_cases(&out) == 12);
    assert_same_results(&resumed, &flitforge(&work, &format!("{arguments} --out anew")).json());
}

#[test]
fn no_time_limit_gives_a_pass() {
    let work = tempdir().unwrap();
    let endless = format!(
        "regress {SMALL} --sim native --test random-traffic --packets 1000000000 --seeds 2"
    );
    for (limit, counter) in [
        ("--case-time-limit 0.2", "inconclusive"),
        ("--time-limit 0 --out unstarted", "not_run"),
        ("--time-limit 3 --out cut", "not_run"),
    ] {
        let report =
            flitforge(&work, &format!("{endless} {limit} --junit j.xml --json")).expect(3).json();
        assert_eq!(report["cases"][counter], 2, "{limit}");
        let [cases, _, errors] = junit_counts(&work.path().join("j.xml"));
        assert!(cases == errors && errors > 0, "{limit}");
    }
    flitforge(&work, "regress --merge results").expect(3);
}

#[test]
fn senseless_regressions_are_refused() {
    let work = tempdir().unwrap();
    for (arguments, message) in [
        ("--shard 0/4", "from 1 to N"),
        ("--shard 5/4", "from 1 to N"),
        ("--seeds 0", "from 1 to 100000"),
        ("--seeds 18446744073709551615", "from 1 to 100000"),
        ("--seed 18446744073709551615 --seeds 2", "64 bits"),
        ("--test poison --seeds 2 --shard 1/3", "from 1 to 2"),
        ("--test absent", "`absent`"),
        ("--packets 0", "at least 1"),
        ("--prove absent", "no proof matches `absent`"),
        ("--configs 0", "from 1 to 10000"),
        ("--configs 2 --shard 1/3", "from 3 to"),
        ("--configs 2 --preset gen4", "cannot be used with"),
        ("--configs 2 --set tenants=0 --set tlb_ways=2", "no effect"),
        ("--sim icarus", "Icarus"),
        ("--bit-error-rate 2", "below 1"),
        ("--bit-error-rate nan", "below 1"),
        ("--merge .", "no shard has left results"),
        ("--merge absent", "absent"),
        ("--merge . --seeds 3", "cannot be used with"),
        ("--merge . --preset gen4", "cannot be used with"),
    ] {
        flitforge(&work, &format!("regress {arguments}")).expect_error(&[message]);
    }
    assert_eq!(fs::read_dir(&work).unwrap().count(), 0);
}
