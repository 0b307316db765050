//! The commands of `docs/tutorial.md` do what it shows. Those that install are tried in `install.rs`.

use std::fs;

use tempfile::tempdir;

use crate::{Run, checkout, program};

#[test]
fn each_command_prints_what_the_tutorial_shows() {
    let work = tempdir().unwrap();
    let files = checkout().join("examples/tutorial/.");
    Run::of(program("cp", &work).arg("-R").arg(files).arg(".")).expect(0);

    let page = fs::read_to_string(checkout().join("docs/tutorial.md")).unwrap();
    let blocks = page.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
    let steps = Vec::from_iter(blocks.flat_map(|block| block.split("\n$ ").skip(1)));
    assert_eq!(steps.len(), page.matches("\n$ ").count(), "a command is outside the blocks");
    assert!(steps.len() >= 10);
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let status = command.split_once("# exits with ").map_or(0, |it| it.1.parse().unwrap());
        println!("$ {command}");
        let stdout = Run::of(program("sh", &work).args(["-c", command])).expect(status).stdout;
        // The page may leave out lines, and the ends of lines.
        let mut printed = stdout.lines();
        for line in shown.lines() {
            assert!(printed.any(|it| it.starts_with(line)), "no `{line}` in order in:\n{stdout}");
        }
    }
}
