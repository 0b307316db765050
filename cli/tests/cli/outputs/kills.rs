//! A kill spoils no output, and after a rerun nothing is left of it.

use std::fs;
use std::path::Path;
use std::process::{Child, Stdio};

use tempfile::tempdir;

use crate::{Run, SMALL, command, eventually, flitforge};

/// Ends a run that would never end by itself, even if the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and(self.0.wait()).unwrap();
    }
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let mut names = Vec::from_iter(entries.map(|entry| entry.file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_trace_that_is_cut_short_never_takes_the_place_of_the_last() {
    let work = tempdir().unwrap();
    let trace = work.path().join("trace.vcd");
    fs::write(&trace, "old").unwrap();
    let endless = format!("perf {SMALL} --sim native --cycles 100000000 --waves trace.vcd");
    let run = Running(command(work.path(), &endless).stdout(Stdio::null()).spawn().unwrap());
    eventually("a trace was begun", || names(work.path()).len() > 1);
    let living = names(work.path()).len();

    flitforge(&work, "fabric describe dgx2 --svg other.svg").expect(0);
    fs::remove_file(work.path().join("other.svg")).unwrap();
    drop(run);
    assert!(fs::read(&trace).unwrap() == b"old");
    assert_eq!(names(work.path()).len(), living, "a living run's file was cleared away");

    flitforge(&work, &endless.replace("100000000", "100 --warmup 20")).expect(0);
    assert_eq!(names(work.path()), ["trace.gtkw", "trace.vcd"]);
    assert!(fs::read_to_string(&trace).unwrap().contains("$enddefinitions"));
}

#[test]
fn the_tools_of_a_killed_run_leave_nothing_in_the_temporary_folder_after_the_next() {
    let (work, temporary) = (tempdir().unwrap(), tempdir().unwrap());
    let in_temporary = |arguments: &str| {
        let mut command = command(work.path(), arguments);
        command.env("TMPDIR", temporary.path());
        command
    };
    let run = Running(in_temporary("synth").spawn().unwrap());
    let is_script = |path: &Path| path.extension().is_some_and(|end| end == "ys");
    eventually("Yosys had a script", || {
        let mut entries = walkdir::WalkDir::new(&temporary).into_iter().flatten();
        entries.any(|entry| is_script(entry.path()))
    });
    drop(run);

    Run::of(&mut in_temporary("synth --block arbiter --ports 2")).expect(0);
    assert_eq!(names(temporary.path()), [""; 0]);
}
