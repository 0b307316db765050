//! What revision 1 stored still opens, and is never taken for this revision's.

use std::fs;
use std::path::Path;

use flitforge_spec::REVISION;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::{Run, checkout, flitforge, program};

/// A copy of `revision-1`, with its folders of Verilog unpacked.
fn stored() -> TempDir {
    let work = tempdir().unwrap();
    let original = checkout().join("cli/tests/revision-1/.");
    Run::of(program("cp", &work).arg("-R").arg(original).arg(".")).expect(0);
    Run::of(program("tar", &work).args(["-xzf", "folders.tar.gz"])).expect(0);
    work
}

fn text(work: &TempDir, name: impl AsRef<Path>) -> String {
    fs::read_to_string(work.path().join(name)).unwrap()
}

fn json(work: &TempDir, name: &str) -> Value {
    serde_json::from_str(&text(work, name)).unwrap()
}

/// `new` may have more fields.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value) {
    for (field, value) in old.as_object().unwrap() {
        assert_eq!(&new[field], value, "`{field}`");
    }
}

/// Refused with the changes and no test's result. Returns the command that the message advises.
#[track_caller]
fn refused(work: &TempDir, arguments: &str) -> String {
    let Run { stdout, stderr, .. } = flitforge(work, arguments).expect(2);
    for part in ["is revision 1 of the chip", "What changed in revision 2", "CRC-32C"] {
        assert!(stderr.contains(part), "no `{part}` in: {stderr}");
    }
    assert_eq!(stdout, "");
    stderr.split_once("\n  flitforge ").unwrap().1.into()
}

#[test]
fn no_command_simulates_an_old_folder_and_the_advice_makes_the_same_chip_anew() {
    let work = stored();
    let advice = refused(&work, "cosim --verilog chip");
    for command in [
        "cosim --sim icarus",
        "perf",
        "perf --sweep load=0.5,1",
        "regress",
        "regress --slurm 2",
        "fabric cosim system.toml",
    ] {
        assert_eq!(refused(&work, &format!("{command} --verilog chip")), advice);
    }
    let for_netlist = advice.replace("generate", "synth").replace("--out chip", "--out gates");
    assert_eq!(refused(&work, "cosim --verilog gates"), for_netlist);

    let old = json(&work, "chip/manifest.json");
    assert_eq!(
        flitforge(&work, &format!("{advice} --json")).expect(0).json()["revision"],
        REVISION
    );
    let new = json(&work, "chip/manifest.json");
    assert_eq!((old.get("revision"), &new["revision"]), (None, &json!(REVISION)));
    assert_keeps(&old["config"], &new["config"]);
    assert!(text(&work, "chip/sw_switch.md").contains(&format!("revision {REVISION}")));

    flitforge(&work, "generate --config chip.toml --out fresh").expect(0);
    Run::of(program("diff", &work).args(["-r", "chip", "fresh"])).expect(0);
}

#[test]
fn without_its_manifest_an_old_chip_is_known_by_its_registers() {
    let work = stored();
    fs::remove_file(work.path().join("chip/manifest.json")).unwrap();
    for command in ["cosim", "regress"] {
        let advice = refused(&work, &format!("{command} --verilog chip --config chip.toml"));
        assert!(advice.starts_with("generate --preset "), "{advice}");
    }
}

#[test]
fn a_later_revision_is_refused_whatever_else_its_manifest_holds() {
    let work = stored();
    let mut manifest = json(&work, "chip/manifest.json");
    (manifest["revision"], manifest["unheard_of"]) = (json!(REVISION + 1), json!(true));
    fs::write(work.path().join("chip/manifest.json"), manifest.to_string()).unwrap();
    let later = format!("is revision {}", REVISION + 1);
    flitforge(&work, "cosim --verilog chip").expect_error(&[&later, "a later flitforge"]);
}

#[test]
fn old_folders_open_in_equiv_and_synth() {
    let work = stored();
    flitforge(&work, "equiv arbiter arbiter-gates").expect(0);
    flitforge(&work, "synth --block arbiter --ports 3 --out arbiter-gates").expect(0);
    assert_eq!(json(&work, "arbiter-gates/manifest.json")["revision"], REVISION);
    flitforge(&work, "equiv arbiter arbiter-gates").expect(0);
}

#[test]
fn old_results_are_all_shown_and_none_counts() {
    let work = stored();
    let report = flitforge(&work, "report results --json").expect(3).json();
    assert_eq!(report["unusable"], json!([]));
    assert_eq!(report["results"].as_array().unwrap().len(), 7);
    assert_eq!(report["other_revisions"], report["results"]);
    assert_eq!(report["not_run"].as_array().unwrap().len(), 7);

    let page = text(&work, "report.html");
    let [cosim, regress, mutate, perf] =
        ["cosim", "regress", "mutate", "perf"].map(|it| json(&work, &format!("results/{it}.json")));
    let tests = cosim["tests"].as_array().unwrap().len();
    let bins = &regress["coverage"]["functional"];
    for part in [
        format!("{tests} of {tests} tests passed"),
        format!("{} of {}", bins["hit"], bins["total"]),
        format!("{} survived", mutate["survived"]),
        format!("{:.3}", perf["throughput"].as_f64().unwrap()),
        "Revision 1 of the chip".into(),
    ] {
        assert!(page.contains(&part), "the page lacks `{part}`");
    }
}

#[test]
fn old_journals_merge_whole_and_never_pass_for_this_revision() {
    let work = stored();
    let merged = flitforge(&work, "regress --merge shards --json").expect(0);
    assert_keeps(&json(&work, "results/regress.json"), &merged.json());
    assert_eq!(merged.json()["revision"], 1);
    fs::write(work.path().join("merged.json"), merged.stdout).unwrap();
    flitforge(&work, "report merged.json").expect(3);
    let summary = flitforge(&work, "regress --merge shards --junit j.xml").expect(0).stdout;
    for text in [summary, text(&work, "j.xml")] {
        assert!(text.contains("revision 1 of the chip"), "{text}");
    }

    let again = "regress --config chip.toml --sim native --test poison --seeds 3 --coverage \
                 --shard 2/2 --out shards --json";
    let report = flitforge(&work, again).expect(0).json();
    assert_eq!((&report["resumed"], &report["revision"]), (&json!(0), &json!(REVISION)));
    flitforge(&work, "regress --merge shards").expect_error(&["they tested revisions"]);
}

#[test]
fn an_old_topology_and_its_jobs_mean_what_they_did() {
    let work = stored();
    let description = flitforge(&work, "fabric describe system.toml --json").expect(0).json();
    assert_keeps(&json(&work, "description.json"), &description);

    let old = json(&work, "plan/plan.json");
    flitforge(&work, "fabric plan system.toml --jobs jobs.toml --out plan").expect(0);
    let new = json(&work, "plan/plan.json");
    assert_keeps(&old["chip"], &new["chip"]);
    let jobs = |plan: &Value| -> Vec<Value> {
        let stages = plan["stages"].as_array().unwrap().iter();
        stages.flat_map(|stage| stage["jobs"].as_array().unwrap().clone()).collect()
    };
    assert_eq!((jobs(&old).len(), jobs(&new).len()), (3, 3));
    jobs(&old).iter().zip(jobs(&new)).for_each(|(old, new)| assert_keeps(old, &new));
}

#[test]
fn a_reader_of_old_counters_finds_all_its_fields() {
    let work = stored();
    let old = json(&work, "counters.json");
    flitforge(&work, "fabric cosim system.toml --test all-to-all --counters counters.json")
        .expect(0);
    let new = json(&work, "counters.json");
    assert_eq!((&old["format"], &old["system"]), (&new["format"], &new["system"]));
    let [old, new] = [&old, &new].map(|counters| counters["ports"].as_array().unwrap());
    assert_eq!((old.len(), new.len()), (4, 4));
    for (old, new) in old.iter().zip(new) {
        assert_eq!(old["neighbour"], new["neighbour"]);
        old.as_object().unwrap().keys().for_each(|key| assert!(new.get(key).is_some(), "{key}"));
    }
}
