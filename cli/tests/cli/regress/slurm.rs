use std::fs;
use std::path::PathBuf;

use tempfile::{TempDir, tempdir};

use super::{journals, junit_counts};
use crate::{Run, SMALL, checkout, command, program};

/// Awkward for a shell, and for Slurm's patterns.
const OUT: &str = "l'été 100%a $(touch pwned)";

fn script(work: &TempDir, design: &str) -> PathBuf {
    let arguments =
        format!("regress {design} --test poison --seeds 6 --slurm 3 --junit 'a b.xml' --json");
    let mut command = command(work.path(), &arguments);
    command.args(["--out", OUT]).env("FLITFORGE_CACHE", work.path().join("the cache"));
    work.path().join(Run::of(&mut command).expect(0).json()["script"].as_str().unwrap())
}

#[test]
fn the_job_script_runs_a_shard_as_a_task_and_keeps_names_as_text() {
    let work = tempdir().unwrap();
    let script = script(&work, &format!("{SMALL} --sim native"));
    Run::of(program("shellcheck", &work).arg("--severity=warning").arg(&script)).expect(0);
    Run::of(program(&script, "/").arg("task").env("SLURM_ARRAY_TASK_ID", "2")).expect(0);
    let journals = journals(&work.path().join(OUT));
    assert_eq!(journals, [script.with_file_name("shard-2-of-3.jsonl")]);
    assert!(!work.path().join("pwned").exists());

    let mut two_lines = command(work.path(), &format!("regress {SMALL} --sim native --slurm 2"));
    Run::of(two_lines.args(["--out", "a\n#SBATCH --hold"])).expect_error(&["cannot hold the name"]);
}

#[test]
fn the_job_script_does_not_pass_a_changed_design_on_older_results() {
    let work = tempdir().unwrap();
    fs::write(work.path().join("chip.toml"), "ecc = false").unwrap();
    let script = script(&work, &format!("--config chip.toml {SMALL} --sim native"));
    let sbatch =
        "sbatch() { shift 4; for i in 1 2 3; do SLURM_ARRAY_TASK_ID=$i \"$@\"; done; }; . \"$0\"";
    let submit = || Run::of(program("sh", "/").args(["-c", sbatch]).arg(&script));
    let text = fs::read_to_string(&script).unwrap();
    submit().expect(0);
    assert_eq!(junit_counts(&work.path().join("a b.xml")), [6, 0, 0]);
    assert_eq!(fs::read_to_string(&script).unwrap(), text);

    fs::write(work.path().join("chip.toml"), "endpoints = 64").unwrap();
    submit().expect_error(&["not as it was"]);
    assert_eq!(fs::read(work.path().join("a b.xml")).unwrap(), b"");
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_real_slurm_runs_the_array_on_one_build_and_a_lost_task_fails_it() {
    let work = tempdir().unwrap();
    let script = script(&work, SMALL);
    let builds = || {
        let entries =
            fs::read_dir(work.path().join("the cache/builds")).unwrap().map(Result::unwrap);
        let folders = entries.filter(|entry| entry.path().is_dir());
        Vec::from_iter(folders.map(|entry| entry.metadata().unwrap().modified().unwrap()))
    };
    let submit = |options: &[&str]| {
        Run::of(program(checkout().join("scripts/with-slurm"), "/").arg(&script).args(options))
    };
    let built = builds();

    let short = submit(&["--array=1,3"]).expect(1);
    assert!(short.stdout.contains("shard 2/3 is missing"), "{}", short.stdout);
    let whole = submit(&[]).expect(0);
    println!("{}", whole.stdout);
    assert_eq!(junit_counts(&work.path().join("a b.xml")), [6, 0, 0]);
    let log = fs::read_to_string(script.with_file_name("shard-1.log")).unwrap();
    assert!(log.contains("2 are from an earlier run"), "{log}");
    assert!(!built.is_empty() && built == builds());
}
