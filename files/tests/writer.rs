//! The writer on awkward paths. `cli/tests` holds every command to it.

use std::os::unix::fs::{FileTypeExt, symlink};
use std::process::Command;
use std::{fs, thread};

use flitforge_files::{Writer, write_together};
use tempfile::tempdir;

#[test]
fn what_cannot_be_written_is_refused_by_name_and_nothing_is_made() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("folder")).and(fs::write(at("file"), "old")).unwrap();
    symlink("loop", at("loop")).and(symlink("absent/file", at("dangling"))).unwrap();
    for name in ["folder", "new/", "new/.", "absent/file", "file/below", "loop", "dangling"] {
        let error = Writer::default().claim(&at(name)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("cannot write {}: ", at(name).display())), "{error}");
    }
    for name in ["file", "file/below", "loop"] {
        assert!(Writer::default().into_folder(&at(name)).is_err(), "{name}");
    }
    assert!(Writer::default().claim("".as_ref()).is_err());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}

#[test]
fn of_files_that_go_together_none_is_replaced_unless_all_can_be() {
    let (kept, lost) = (tempdir().unwrap(), tempdir().unwrap());
    let [first, second] =
        [&kept, &lost].map(|folder| Writer::default().claim(&folder.path().join("a")).unwrap());
    first.write("old").unwrap();
    drop(lost);
    write_together([(&first, "new"), (&second, "new")]).unwrap_err();
    assert_eq!(fs::read_to_string(first.path()).unwrap(), "old");
    assert_eq!(fs::read_dir(&kept).unwrap().count(), 1);
}

#[test]
fn a_pipe_stays_one_and_gets_the_contents() {
    let folder = tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let file = Writer::default().claim(&pipe).unwrap();
    let writing = thread::spawn(move || file.clear().and(file.write("text")).unwrap());
    assert_eq!(fs::read_to_string(&pipe).unwrap(), "text");
    writing.join().unwrap();
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
}

#[test]
fn writers_of_one_file_neither_mix_nor_clear_away_their_contents() {
    let folder = tempdir().unwrap();
    let file = &Writer::default().claim(&folder.path().join("shared")).unwrap();
    thread::scope(|scope| {
        for byte in 0..4 {
            scope.spawn(move || {
                for _ in 0..25 {
                    file.write([byte; 10_000]).unwrap();
                    let read = fs::read(file.path()).unwrap();
                    assert!(read == [read[0]; 10_000]);
                }
            });
        }
    });
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
