use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use flitforge_files::{OutputFolder, Writer};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::write::plan;
use super::{Package, inputs, read, write};
use crate::{Design, Memory, VerilogFile};

/// Modules in this order, the last being the top. Their text depends on `version`.
fn design(modules: &[&str], version: u32) -> Design {
    let file =
        |name| VerilogFile { name: format!("{name}.v"), text: format!("{name} {version}\n") };
    Design {
        arrays: Vec::new(),
        netlist: Default::default(),
        top: modules[modules.len() - 1].into(),
        files: modules.iter().map(file).collect(),
        clocked: true,
        ports: Vec::new(),
        memories: vec![Memory {
            module: "ram".into(),
            depth: 4,
            width: 8,
            instances: 2,
            uses: vec![],
        }],
        partitions: vec!["top".into()],
    }
}

fn config() -> Value {
    json!({ "ports": 4 })
}

fn written(design: &Design) -> TempDir {
    let folder = tempfile::Builder::new().prefix("ma puce é").tempdir().unwrap();
    write(design, &config(), &folder).unwrap();
    folder
}

fn allowed(folder: &Path) -> OutputFolder {
    Writer::default().into_folder(folder).unwrap()
}

fn generated() -> TempDir {
    written(&design(&["ram", "queue", "top"], 1))
}

/// Every name in `folder`, with its text or the target of its link.
fn snapshot(folder: &(impl AsRef<Path> + ?Sized)) -> BTreeMap<String, String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let describe = |path: PathBuf| match path.read_link() {
        Ok(target) => format!("link to {target:?}"),
        Err(_) => fs::read_to_string(path).unwrap_or_else(|error| error.to_string()),
    };
    entries.map(|at| (at.file_name().into_string().unwrap(), describe(at.path()))).collect()
}

fn put(folder: &Path, name: &str, text: &str) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn edit(folder: &Path, name: &str, from: &str, to: &str) {
    let text = fs::read_to_string(folder.join(name)).unwrap();
    assert!(text.contains(from));
    put(folder, name, &text.replace(from, to));
}

fn remove(folder: &Path, name: &str) {
    fs::remove_file(folder.join(name)).unwrap();
}

#[test]
fn the_files_are_as_documented() {
    let files = snapshot(&written(&design(&["top"], 1)));
    assert_eq!(files.keys().collect::<Vec<_>>(), ["files.f", "manifest.json", "top.v"]);
    assert_eq!((&*files["files.f"], &*files["top.v"]), ("top.v\n", "top 1\n"));
    let sha256 = "53e9c7ae27c325ae42d2038b1a884078621f6532a53483897416250ad68aa1c5";
    let manifest = json!({
        "format": 1,
        "revision": null,
        "top": "top",
        "config": { "ports": 4 },
        "memories": [{ "module": "ram", "depth": 4, "width": 8, "instances": 2, "uses": [] }],
        "partitions": ["top"],
        "files": [{ "name": "top.v", "sha256": sha256 }],
    });
    assert_eq!(serde_json::from_str::<Value>(&files["manifest.json"]).unwrap(), manifest);
}

#[test]
fn a_rewrite_equals_a_fresh_write_and_keeps_the_users_files() {
    let (folder, next) = (generated(), design(&["fifo", "top"], 2));
    put(folder.path(), "mine.v", "mine");
    remove(folder.path(), "ram.v");
    write(&next, &config(), &folder).unwrap();
    let mut expected = snapshot(&written(&next));
    expected.insert("mine.v".into(), "mine".into());
    assert_eq!(snapshot(&folder), expected);
}

#[test]
fn whatever_is_in_the_way_stops_the_write_before_any_change() {
    #[track_caller]
    fn check(problem: &str, meddle: impl FnOnce(&Path)) {
        let folder = generated();
        meddle(folder.path());
        let before = snapshot(&folder);
        let error = write(&design(&["fifo", "top"], 2), &config(), &folder).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
        assert_eq!(snapshot(&folder), before);
    }
    check("top.v: is in the way, as it was edited", |at| put(at, "top.v", "mine"));
    check("queue.v: is in the way, as it was edited", |at| put(at, "queue.v", "stale, but mine"));
    check("files.f: is in the way, as it was edited", |at| edit(at, "files.f", "ram", "macro"));
    check("fifo.v: is in the way, as flitforge did not", |at| put(at, "fifo.v", "mine"));
    check("files.f: is in the way, as flitforge did not", |at| remove(at, "manifest.json"));
    check("not a plain file", |at| put(at, "fifo.v/inside", "mine"));
    check("symbolic link", |at| symlink("nowhere", at.join("fifo.v")).unwrap());
    check("symbolic link", |at| {
        fs::rename(at.join("top.v"), at.join("kept")).unwrap();
        symlink("kept", at.join("top.v")).unwrap();
    });
    check("not a manifest", |at| put(at, "manifest.json", r#"{ "name": "my app" }"#));
    check("not a manifest", |at| put(at, "manifest.json", r#"{ "format": 1, "to"#));
    check("not a manifest", |at| {
        edit(at, "manifest.json", "\"format\"", "\"note\": 0, \"format\"")
    });
    check("has format 2", |at| edit(at, "manifest.json", "\"format\": 1", "\"format\": 2"));
    check("`../ram.v` is not", |at| edit(at, "manifest.json", "ram.v", "../ram.v"));
    check("damaged", |at| put(at, super::JOURNAL, r#"[{ "name": "../x.v", "sha256": "" }]"#));
}

#[test]
fn a_design_cannot_name_a_file_outside_the_folder() {
    let parent = tempdir().unwrap();
    assert!(write(&design(&["../top"], 1), &config(), parent.path().join("out")).is_err());
    for name in ["../map.h", "top.v", "files.f"] {
        let (top, maps) = (design(&["top"], 1), [(name.into(), String::new())]);
        let package = Package { design: &top, config: &(), revision: None, extras: &maps };
        assert!(package.write(&allowed(&parent.path().join("out"))).is_err());
    }
    assert!(snapshot(&parent).is_empty());
}

#[test]
fn any_design_can_follow_a_write_interrupted_at_any_step() {
    let interrupted = design(&["fifo", "ram", "top"], 2);
    let maps = ["map.h", "map.rdl"].map(|name| (name.to_owned(), name.to_owned()));
    let package =
        Package { design: &interrupted, config: &config(), revision: None, extras: &maps };
    let steps_in = |at: &Path| plan(at, package.contents(at).unwrap()).unwrap();
    for start in [generated, || tempdir().unwrap()] {
        for next in [&interrupted, &design(&["arbiter", "top"], 3)] {
            for done in 1..steps_in(start().path()).len() {
                let folder = start();
                for step in &steps_in(folder.path())[..done] {
                    step.apply(&allowed(folder.path())).unwrap();
                }
                put(folder.path(), ".flitforge-scratch-AbCd1234", "half a fi");
                assert!(read(&folder).unwrap_err().to_string().contains("half written"));
                write(next, &config(), &folder).unwrap();
                assert_eq!(snapshot(&folder), snapshot(&written(next)), "after {done} steps");
            }
        }
    }
}

#[test]
fn a_folder_reads_back() {
    let folder = read(generated()).unwrap();
    assert_eq!((folder.top.as_deref(), folder.config), (Some("top"), Some(config())));
    assert_eq!(folder.files, ["ram.v", "queue.v", "top.v"].map(PathBuf::from));
}

#[test]
fn nothing_that_a_user_adds_is_passed_over() {
    #[track_caller]
    fn check(sources: &str, meddle: impl FnOnce(&Path)) {
        let folder = generated();
        meddle(folder.path());
        let expected: Vec<_> = sources.split(' ').map(PathBuf::from).collect();
        assert_eq!(read(&folder).unwrap().files, expected);
    }
    check("ram.v queue.v top.v", |at| put(at, "top.v", "edited"));
    check("ram.v queue.v top.v", |at| remove(at, "files.f"));
    check("ram.v queue.v top.v", |at| put(at, ".git/old.v", ""));
    check("ram.v queue.v top.v", |at| symlink("nowhere", at.join(".#top.v")).unwrap());
    check("sram.v ram.v queue.v top.v", |at| put(at, "sram.v", ""));
    check("ip/sram.SV ram.v queue.v top.v", |at| put(at, "ip/sram.SV", ""));
    check("sram.v queue.v top.v", |at| {
        put(at, "sram.v", "");
        edit(at, "files.f", "ram.v", "./sram.v");
    });
    check("ram.v queue.v top.v", |at| {
        put(at, "ram.v", "edited, though no longer listed");
        edit(at, "files.f", "ram.v", "");
    });
    check("ram.v queue.v top.v", |at| {
        put(at, "body.v", "");
        put(at, "top.v", "  `include \"body.v\"\n");
    });
    check("netlist.vg", |at| {
        ["ram.v", "queue.v", "top.v"].iter().for_each(|name| remove(at, name));
        put(at, "netlist.vg", "");
    });
}

#[test]
fn a_netlist_needs_no_manifest() {
    let (alone, among_others) = (tempdir().unwrap(), generated());
    put(alone.path(), "netlist.v", "");
    put(among_others.path(), "netlist.v", "");
    for path in [alone.path(), &among_others.path().join("netlist.v")] {
        let folder = read(path).unwrap();
        assert_eq!((folder.top, folder.files), (None, vec!["netlist.v".into()]));
        assert!(folder.path.join("netlist.v").exists());
    }
}

#[test]
fn a_file_list_may_have_comments_includes_and_defines() {
    let folder = generated();
    put(folder.path(), "my ram.v", "");
    let list =
        "\u{feff}// mine\r\n+incdir+a+b +define+N=2\r\nmy ram.v\r\n\r\nqueue.v top.v # end\r\n";
    put(folder.path(), "files.f", list);
    let folder = read(&folder).unwrap();
    assert_eq!(folder.files, ["my ram.v", "queue.v", "top.v"].map(PathBuf::from));
    assert_eq!(folder.include_folders, ["a", "b"].map(PathBuf::from));
    assert_eq!(folder.defines, ["N=2"]);
}

#[test]
fn a_folder_that_cannot_be_understood_is_refused() {
    #[track_caller]
    fn check(problem: &str, meddle: impl FnOnce(&Path)) {
        let folder = generated();
        meddle(folder.path());
        let error = read(&folder).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
    check("line 2: `-x` is not supported", |at| edit(at, "files.f", "queue.v", "-x lib"));
    check("typo.v: No such file", |at| edit(at, "files.f", "ram.v", "typo.v"));
    check("sram.v: No such file", |at| symlink("nowhere", at.join("sram.v")).unwrap());
    check("has format 2", |at| edit(at, "manifest.json", "\"format\": 1", "\"format\": 2"));
    check("holds no Verilog", |at| snapshot(at).keys().for_each(|name| remove(at, name)));
    check("No such file", |at| fs::remove_dir_all(at).unwrap());
}

#[test]
fn the_inputs_are_all_that_a_tool_may_read_even_in_a_broken_folder() {
    let folder = generated();
    let at = folder.path();
    put(at, "files.f", "-x\n+incdir+headers +define+BY_LIST=\"listed.inc\"\n.ip/macro.x top.v");
    let top = r#"module top; `include "first.vh"
        `define LATER "by macro.vh"
        `include `QUOTE(unquoted.vh)
        rom #(.CONTENTS("rom.hex")) rom ();
        $dumpfile("waves.vcd");"#;
    put(at, "top.v", top);
    put(at, "headers/first.vh", "`include \"deep/second.vh\"");
    put(at, "headers/deep/second.vh", "`include \"third.vh\"\n`include \"../first.vh\"");
    let read = ["listed.inc", ".ip/macro.x", "by macro.vh", "unquoted.vh", "rom.hex", "ip/added.v"];
    let read = [&read[..], &["headers/deep/third.vh"]].concat();
    let unread = ["waves.vcd", "report.xml", "headers/report.xml"];
    read.iter().chain(&unread).for_each(|name| put(at, name, ""));
    symlink("nowhere", at.join("a.v")).unwrap();

    let found = inputs(at);
    for name in read.iter().chain(&["files.f", "manifest.json", "ram.v", "headers/first.vh"]) {
        assert!(found.contains(&at.join(name)), "{name}");
    }
    unread.iter().for_each(|name| assert!(!found.contains(&at.join(name)), "{name}"));
    let alone = inputs(&at.join("top.v"));
    assert!(alone.contains(&at.join("rom.hex")) && !alone.contains(&at.join("ram.v")));
}
