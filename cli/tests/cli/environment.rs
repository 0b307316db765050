//! Awkward paths, Ctrl-C, kills and a full disk.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::tempdir;

use crate::{Run, SMALL, command, eventually, program};

/// With a cache and a temporary folder of its own, which also marks all processes that it starts.
fn at_home(home: &Path, arguments: &str) -> Command {
    let mut command = command(home, arguments);
    command.env("FLITFORGE_CACHE", home.join("mémoire cache")).env("TMPDIR", home);
    command
}

/// The command lines of the processes that come from [`at_home`].
fn processes_at(home: &Path) -> Vec<String> {
    let read = |path| Some(String::from_utf8_lossy(&fs::read(path).ok()?).replace('\0', " "));
    let mark = format!("FLITFORGE_CACHE={}", home.display());
    let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let ours = all.filter(|at| read(at.join("environ")).is_some_and(|text| text.contains(&mark)));
    ours.filter_map(|at| read(at.join("cmdline"))).collect()
}

fn interrupt_when(home: &Path, arguments: &str, is_due: impl Fn(&[String]) -> bool) {
    let mut command = at_home(home, arguments);
    let mut child = command.process_group(0).stdout(Stdio::null()).spawn().unwrap();
    eventually("it was under way", || is_due(&processes_at(home)));
    // As a terminal does it. A job in the background may have been told to ignore INT.
    let signal = |name| format!("kill -s {name} -- -{}", child.id());
    Run::of(
        program("sh", home)
            .args(["-c", &format!("{}; sleep 1; {} || true", signal("INT"), signal("TERM"))]),
    )
    .expect(0);
    assert!(child.wait().unwrap().signal().is_some());
    eventually("no process was left", || processes_at(home).is_empty());
}

#[test]
fn in_an_awkward_folder_an_interrupt_leaves_no_process_and_harms_no_build() {
    let work = tempdir().unwrap();
    let home = &work.path().join("Zoë's (old) files");
    fs::create_dir(home).unwrap();
    let run = |arguments: &str| Run::of(&mut at_home(home, arguments)).expect(0);
    run(&format!("generate {SMALL} --out 'le modèle'"));

    let endless =
        "regress --verilog 'le modèle' --test random-traffic --packets 1000000000 --jobs 2";
    interrupt_when(home, endless, |all| all.iter().any(|line| line.contains("fast_")));
    // Both find the killed build. One builds again, and the other waits for it.
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| run("cosim --verilog 'le modèle' --test poison"));
        }
    });
    let workers =
        |all: &[String]| all.iter().filter(|line| line.contains("regress-worker")).count();
    interrupt_when(home, endless, |all| workers(all) >= 2 && home.join("results").exists());

    run("generate --block arbiter --out 'un arbitre'");
    run("synth --block arbiter --check --out 'ses portes'");
    run("equiv 'un arbitre' 'ses portes'");
    run("prove --test 'arbiter ports=3'");
    run("cosim --verilog 'le modèle' --test poison --sim icarus");
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_full_disk_is_named_and_leaves_no_bad_build() {
    let work = tempdir().unwrap();
    let script = format!(
        r#"export FLITFORGE_CACHE=$PWD/disk; mkdir disk; mount -t tmpfs tmpfs disk || exit 9
        for size in 4k 200k 500k 1m 2m 3m 100m 256m; do
            mount -o remount,size=$size disk || continue
            flitforge cosim {SMALL} --test poison >log 2>&1
            echo "$size $? $(grep -c -e 'No space left' -e 'disk may be full' log)"
        done"#
    );
    let mut unshare = program("unshare", &work);
    let lines =
        Run::of(unshare.args(["--map-root-user", "--mount", "sh", "-c", &script])).expect(0).stdout;
    println!("{lines}");
    assert!(lines.starts_with("4k 2") && lines.ends_with("256m 0 0\n"), "{lines}");
    for line in lines.lines() {
        let words = Vec::from_iter(line.split(' '));
        assert!(words[1] == "0" || (words[1] == "2" && words[2] != "0"), "{line}");
    }
}
