//! Finding and running tools, with shell scripts standing in for them.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use flitforge_eda::{Deadline, EdaError, Job, Survey, Tool, Toolbox};
use tempfile::TempDir;

/// A folder with a program `name`, which prints `banner` when it is asked for its version.
fn install(name: &str, banner: &str) -> TempDir {
    let folder = tempfile::Builder::new().prefix("mes outils é").tempdir().unwrap();
    let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stand-in.sh");
    symlink(stand_in, folder.path().join(name)).unwrap();
    fs::write(folder.path().join("banner"), banner).unwrap();
    folder
}

fn shell_job(folder: &Path, script: &str) -> Job {
    let program = Toolbox::in_folders([folder]).find(Tool::Yosys).unwrap();
    program.job().in_folder(folder).arg(script)
}

fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "never happened: {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Starts a grandchild that would run for long, and leaves its process ID in the file `pid`.
const LINGER: &str = "sleep 100 & echo $! > pid.new; mv pid.new pid";

fn assert_grandchild_ends(folder: &Path) {
    let pid = fs::read_to_string(folder.join("pid")).unwrap();
    eventually("the grandchild ends", || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap();
        matches!(state.stdout.trim_ascii().first(), None | Some(b'Z'))
    });
}

#[test]
fn the_real_tools_are_installed() {
    let survey = Survey::of(&Toolbox::from_env().unwrap());
    assert!(survey.is_complete(), "{survey}");
}

#[test]
fn versions_are_read_from_banners() {
    let cases = [
        (Tool::Verilator, "verilator", "Verilator 5.006 2023-01-22 rev (Debian 5.006-3)", "5.006"),
        (Tool::Verilator, "verilator", "perl: warning: no locale.\nVerilator 5.052 x", "5.052"),
        (Tool::Yosys, "yosys", "Yosys 0.100+12 (git sha1 9f09efc, g++ 15.3.0)", "0.100"),
        (Tool::Icarus, "iverilog", "Icarus Verilog version 13.0 (stable) (v13_0)", "13.0"),
        (Tool::Cxx, "g++", "g++ (Debian 12.2.0-14+deb12u1) 12.2.0", "12.2.0"),
    ];
    for (tool, name, banner, version) in cases {
        let folder = install(name, banner);
        assert_eq!(Toolbox::in_folders([&folder]).find(tool).unwrap().version(), version);
    }
}

#[test]
fn the_first_folder_wins_even_with_an_unusable_tool() {
    let [new, old, mute] =
        ["Verilator 5.052", "Verilator 4.228", "hello"].map(|banner| install("verilator", banner));
    let find = |first, second| Toolbox::in_folders([first, second]).find(Tool::Verilator);
    assert_eq!(find(&new, &old).unwrap().path(), new.path().join("verilator"));
    assert!(find(&old, &new).unwrap_err().to_string().contains("4.228, which is too old"));
    assert!(find(&mute, &new).unwrap_err().to_string().contains("gives no version"));
}

#[test]
fn a_tool_upgraded_in_place_has_a_new_identity() {
    let folder = install("yosys", "Yosys 0.69 (git sha1 aaaa)");
    let identity = || Toolbox::in_folders([&folder]).find(Tool::Yosys).unwrap().identity();
    let before = identity();
    fs::write(folder.path().join("banner"), "Yosys 0.69 (git sha1 bbbb)").unwrap();
    assert_ne!(identity(), before);
}

#[test]
fn the_survey_says_what_was_found_and_how_to_get_the_rest() {
    let folder = install("yosys", "Yosys 0.69");
    let survey = Survey::of(&Toolbox::in_folders([&folder]));
    assert!(!survey.is_complete());
    let tools = &serde_json::to_value(&survey).unwrap()["tools"];
    assert_eq!(tools[0]["tool"], "verilator");
    assert!(tools[0]["problem"].as_str().unwrap().contains("scripts/setup"));
    assert_eq!(tools[1]["version"], "0.69");
    assert_eq!(tools[1]["path"], folder.path().join("yosys").to_str().unwrap());
}

#[test]
fn a_failure_quotes_the_first_error_and_keeps_the_whole_log() {
    let folder = install("yosys", "Yosys 0.69");
    let log = folder.path().join("log");
    let job = shell_job(folder.path(), "seq 100; echo 'ERROR: the cause' >&2; seq 100; exit 3");
    let error = job.log_to(&log).run(Deadline::NEVER).unwrap_err().to_string();
    assert!(error.starts_with("Yosys failed:\nERROR: the cause\n"), "{error}");
    assert!(error.ends_with("(exit status: 3)") && error.lines().count() < 40, "{error}");
    assert_eq!(fs::read_to_string(log).unwrap().lines().count(), 201);
}

#[test]
fn a_crash_is_a_failure() {
    let folder = install("yosys", "Yosys 0.69");
    let result = shell_job(folder.path(), "kill -s KILL $$").run(Deadline::NEVER);
    assert!(matches!(result, Err(EdaError::Failed { .. })), "{result:?}");
}

#[test]
fn the_time_limit_kills_grandchildren() {
    let folder = install("yosys", "Yosys 0.69");
    let job = shell_job(folder.path(), &format!("{LINGER}; wait"));
    let result = job.run(Deadline::after(Duration::from_secs(2)));
    assert!(matches!(result, Err(EdaError::TimedOut { .. })), "{result:?}");
    assert_grandchild_ends(folder.path());
}

#[test]
fn a_finished_tool_leaves_no_process() {
    let folder = install("yosys", "Yosys 0.69");
    let log = shell_job(folder.path(), &format!("{LINGER}; echo done")).run(Deadline::NEVER);
    assert_eq!(log.unwrap(), "done\n");
    assert_grandchild_ends(folder.path());
}

#[test]
fn a_killed_tool_leaves_no_temporary_file() {
    let folder = install("yosys", "Yosys 0.69");
    shell_job(folder.path(), "mktemp > name; kill -s KILL $$").run(Deadline::NEVER).unwrap_err();
    let name = fs::read_to_string(folder.path().join("name")).unwrap();
    assert!(name.starts_with('/') && !Path::new(name.trim_end()).exists(), "{name}");
}

#[test]
fn killing_us_kills_the_tool() {
    // The test runs itself as the process to be killed.
    if let Some(folder) = env::var_os("VICTIM_FOLDER") {
        shell_job(folder.as_ref(), &format!("{LINGER}; wait")).run(Deadline::NEVER).unwrap();
        return;
    }
    let folder = install("yosys", "Yosys 0.69");
    let mut victim = Command::new(env::current_exe().unwrap())
        .args(["--exact", "killing_us_kills_the_tool"])
        .env("VICTIM_FOLDER", folder.path())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the tool starts", || folder.path().join("pid").exists());
    victim.kill().unwrap();
    victim.wait().unwrap();
    assert_grandchild_ends(folder.path());
}
