//! Every output of every command spares the inputs, and is replaced whole.

mod kills;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use flitforge_files::Writer;
use walkdir::WalkDir;

use self::table::{FILES, FOLDERS, INPUT_OPTIONS, Output, REFUSED_ONLY, workspace};
use crate::help::helps;
use crate::{Run, flitforge};

fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = WalkDir::new(folder).min_depth(1).into_iter().map(|it| it.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

/// What a run that was killed while it wrote `output` would have left.
fn leftover_of(output: &Path) -> PathBuf {
    let path = Writer::default().claim(output).unwrap().draft().unwrap().path().to_owned();
    fs::write(&path, "half a fi").unwrap();
    path
}

#[track_caller]
fn assert_refused(work: &Path, arguments: &str) {
    let before = snapshot(work);
    let Run { status, stderr, .. } = flitforge(work, arguments);
    assert!(snapshot(work) == before, "`{arguments}` changed a file");
    assert!(status == 2 && stderr.contains("would be overwritten"), "{arguments}: {stderr}");
}

#[test]
fn the_table_has_every_option_that_names_a_file() {
    for (command, help) in helps("") {
        let named =
            help.lines().filter_map(|line| match Vec::from_iter(line.split_whitespace())[..] {
                [option, "<FILE>" | "<DIR>" | "<DIR>...", ..] => Some(option),
                _ => None,
            });
        let outputs = BTreeSet::from_iter(named.filter(|option| !INPUT_OPTIONS.contains(option)));
        let rows = FILES.iter().chain(FOLDERS).filter(|row| row.command == command.trim());
        assert_eq!(outputs, rows.map(|row| row.option).collect(), "{command}");
    }
}

#[test]
fn no_name_of_an_input_is_taken_as_an_output() {
    let work = workspace();
    let at = |name: &str| work.path().join(name);
    symlink(".", at("here")).unwrap();
    for row in FILES.iter().chain(FOLDERS).chain(REFUSED_ONLY) {
        for input in row.inputs {
            fs::hard_link(at(input), at("hard")).and(symlink(input, at("soft"))).unwrap();
            for name in [input, &*format!("here/v/../{input}"), "hard", "soft"] {
                assert_refused(work.path(), &row.writing(name));
            }
            fs::remove_file(at("hard")).and(fs::remove_file(at("soft"))).unwrap();
        }
    }
}

#[test]
fn two_outputs_cannot_be_one_file() {
    let work = workspace();
    let at = |name: &str| work.path().join(name);
    fs::write(at("old"), "old").and(fs::hard_link(at("old"), at("hard"))).unwrap();
    symlink("new", at("soft")).unwrap();
    for (command, other) in [
        ("cosim --junit", "--waves"),
        ("perf --sweep load=1 --csv", "--svg"),
        ("regress --junit", "--out"),
        ("fabric cosim system.toml --counters", "--prometheus"),
    ] {
        for (first, second) in [("new", "./new"), ("new", "soft"), ("old", "hard")] {
            assert_refused(work.path(), &format!("{command} {first} {other} {second}"));
        }
    }
}

#[test]
fn a_file_is_replaced_in_one_step_behind_its_link_and_keeps_its_permissions() {
    let work = workspace();
    let at = |name: &str| work.path().join(name);
    fs::create_dir(at("out")).and(symlink("out/file", at("link"))).unwrap();
    for row @ Output { status, .. } in FILES {
        fs::write(at("out/file"), "old").unwrap();
        fs::set_permissions(at("out/file"), Permissions::from_mode(0o640)).unwrap();
        // It shows what a reader sees who has the old file open.
        fs::hard_link(at("out/file"), at("reader")).unwrap();
        leftover_of(&at("out/file"));

        let arguments = row.writing("link");
        flitforge(&work, &arguments).expect(*status);
        assert_eq!(fs::read_to_string(at("reader")).unwrap(), "old", "{arguments}");
        let new = at("out/file").metadata().unwrap();
        assert!(new.len() > 100 && at("link").is_symlink(), "{arguments}");
        assert_eq!(new.permissions().mode() & 0o777, 0o640, "{arguments}");
        assert_eq!(Vec::from_iter(snapshot(&at("out")).into_keys()), [at("out/file")]);
        fs::remove_file(at("reader")).unwrap();
    }
}

#[test]
fn a_rerun_clears_a_folder_of_leftovers_and_spares_an_input_in_it() {
    for row @ Output { status, inputs, .. } in FOLDERS {
        let work = workspace();
        let (out, arguments) = (work.path().join("out"), row.writing("out"));
        flitforge(&work, &arguments).expect(*status);
        let files = || Vec::from_iter(snapshot(&out).into_keys().filter(|path| path.is_file()));
        let written = files();
        leftover_of(&written[0]);
        flitforge(&work, &arguments).expect(*status);
        assert_eq!(files(), written, "{arguments}");

        fs::remove_file(&written[0]).unwrap();
        fs::hard_link(work.path().join(inputs[0]), &written[0]).unwrap();
        let before = snapshot(work.path());
        let name = written[0].file_name().unwrap().to_str().unwrap();
        flitforge(&work, &arguments).expect_error(&[name]);
        assert!(snapshot(work.path()) == before, "{arguments}");
    }
}

#[test]
fn a_stream_gets_the_contents_beside_what_is_printed() {
    let run = flitforge(".", "fabric describe dgx2 --svg /dev/stdout").expect(0);
    let (picture, table) = run.stdout.split_once("</svg>").unwrap();
    assert!(picture.contains("<svg") && table.contains("TB/s"));
    flitforge(".", "fabric describe dgx2 --svg /dev/full").expect_error(&["/dev/full", "No space"]);
}
