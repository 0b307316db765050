use std::fs;
use std::path::{Path, PathBuf};

use tempfile::{TempDir, tempdir};

use super::{journals, junit_counts};
use crate::{Run, SMALL, checkout, command, flitforge, program};

/// Awkward for a shell, and for Slurm's patterns.
const OUT: &str = "l'été 100%a $(touch pwned)";

fn script(work: &TempDir, design: &str) -> PathBuf {
    let arguments =
        format!("regress {design} --test poison --seeds 6 --slurm 3 --junit 'a b.xml' --json");
    let mut command = command(work.path(), &arguments);
    command.args(["--out", OUT]).env("FLITFORGE_CACHE", work.path().join("the cache"));
    work.path().join(Run::of(&mut command).expect(0).json()["script"].as_str().unwrap())
}

/// Runs `script` beside an `scontrol` that prints `config`, and an `sbatch` that prints its options
/// and runs the array's tasks in turn.
fn submit_to_stand_in(script: &Path, config: &str, arguments: &[&str]) -> Run {
    let slurm = r#"
        scontrol() { echo "$CONFIG"; }
        sbatch() {
            while [ "${1#--}" != "$1" ]; do
                echo "sbatch $1"
                case $1 in --array=*) last=${1#--array=1-};; esac
                shift
            done
            for task in $(seq "$last"); do SLURM_ARRAY_TASK_ID=$task "$@"; done
        }
        . "$0""#;
    Run::of(
        program("sh", "/").args(["-c", slurm]).arg(script).args(arguments).env("CONFIG", config),
    )
}

/// The values that `sbatch` got for an option, in order.
fn values<'a>(run: &'a Run, option: &str) -> Vec<&'a str> {
    let start = format!("sbatch --{option}=");
    run.stderr.lines().filter_map(|line| line.strip_prefix(&start)).collect()
}

#[test]
fn the_array_fits_the_cluster_and_has_time_for_all_shards_of_a_task() {
    for (config, array, minutes) in [
        ("MaxArraySize            = 4", "1-3", "12"),
        ("MaxArraySize            = 3", "1-2", "24"),
        ("MaxArraySize = 1001\nSchedulerParameters = defer,max_array_tasks=1,x=9", "1-1", "36"),
    ] {
        let work = tempdir().unwrap();
        let script = script(&work, &format!("{SMALL} --sim native --time-limit 600.5"));
        let run = submit_to_stand_in(&script, config, &["--time=5"]).expect(0);
        assert_eq!(values(&run, "array"), [array]);
        // The last one counts.
        assert_eq!(values(&run, "time"), [minutes, "5"]);
        assert_eq!(values(&run, "open-mode"), ["append"]);
        assert_eq!(junit_counts(&work.path().join("a b.xml")), [6, 0, 0]);
        submit_to_stand_in(&script, "MaxArraySize = 0", &[]).expect_error(&["no job arrays"]);
    }
}

#[test]
fn by_default_an_array_ends_at_1000_and_has_the_time_limit_of_its_partition() {
    let work = tempdir().unwrap();
    let arguments = format!("regress {SMALL} --sim native --test poison --seeds 1001 --slurm 1001");
    let script = work.path().join(flitforge(&work, &arguments).expect(0).stdout.trim());
    // With no tasks run, the merge finds no shard.
    let run = submit_to_stand_in(&script, "", &["--array=1-0"]).expect(2);
    assert_eq!(values(&run, "array"), ["1-1000", "1-0"]);
    assert_eq!(values(&run, "time"), [""; 0]);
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
    let submit = || submit_to_stand_in(&script, "", &[]);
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
    let script = script(&work, &format!("{SMALL} --time-limit 600"));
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
    assert_eq!(log.matches("shard 1/3").count(), 2, "the first run's log is gone: {log}");
    assert!(!built.is_empty() && built == builds());
}
