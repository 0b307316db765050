//! Cargo runs these in the crate's folder, and sets `CARGO_PKG_NAME` to `flitforge-hdl`.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::{TempDir, tempdir};

use crate::folder::{inputs, read};

/// `empty` names further files, between spaces.
fn folder_with(texts: &[(&str, &str)], empty: &str) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, text) in texts.iter().copied().chain(empty.split_whitespace().map(|it| (it, ""))) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn paths(names: &str) -> Vec<PathBuf> {
    names.split(' ').map(PathBuf::from).collect()
}

#[test]
fn comments_are_passed_over_and_variables_are_replaced() {
    let list = "/* gone.v\n gone.v\n */ $CARGO_PKG_NAME/a.v/* */${CARGO_PKG_NAME}_b.v // /*\n\
                \"c d.v\" -I$(CARGO_PKG_NAME) -DLOG=$display +define+S=\"/*\"+N=$CARGO_PKG_NAME";
    let sources = "flitforge-hdl/a.v flitforge-hdl_b.v";
    let at = folder_with(&[("files.f", list), ("c d.v", "")], &format!("{sources} gone.v"));
    let folder = read(at.path().join("files.f")).unwrap();
    assert_eq!(folder.files, [paths(sources), vec!["c d.v".into()]].concat());
    assert_eq!(folder.include_folders, paths("flitforge-hdl"));
    assert_eq!(folder.defines, ["LOG=$display", "S=\"/*\"", "N=flitforge-hdl"]);
    assert_eq!(read(&at).unwrap().files, [paths("gone.v"), folder.files].concat());
}

#[test]
fn lists_nest_and_all_are_inputs() {
    let lists = [
        ("top.vc", "-F ip/own.f -f\nip/shared.f -v cells.v top.v"),
        ("ip/own.f", "+incdir+. a.v"),
        ("ip/shared.f", "ip/a.v ip/b.v c.v"),
    ];
    let at = folder_with(&lists, "a.v ip/a.v ip/b.v ip/c.v cells.v top.v");
    let folder = read(at.path().join("top.vc")).unwrap();
    assert_eq!(folder.files, paths("ip/a.v ip/b.v ip/c.v cells.v top.v"));
    assert_eq!((&*folder.path, folder.include_folders), (at.path(), paths("ip")));

    let found = inputs(&at.path().join("top.vc"));
    let is_input = |name| found.contains(&at.path().join(name));
    assert_eq!(["top.vc", "ip/own.f", "ip/c.v", "a.v"].map(is_input), [true, true, true, false]);
}

#[test]
fn a_library_folder_gives_only_the_modules_that_are_missing() {
    let texts = [
        ("top.f", "top.v -y lib +libext+.vl+.v"),
        ("top.v", "module top; own a(); used b(); /* noted */ endmodule // noted\nmodule own;"),
        ("lib/used.vl", "module used; deep c(); endmodule"),
    ];
    let at = folder_with(&texts, "lib/used.v lib/own.v lib/noted.v lib/deep.v lib/spare.v");
    assert_eq!(read(at.path().join("top.f")).unwrap().files, paths("top.v lib/used.vl lib/deep.v"));
}

#[test]
fn paths_may_start_from_the_working_folder() {
    let at = folder_with(&[("top.f", "+incdir+./src src/lib.rs")], "src/other.v");
    let folder = read(at.path().join("top.f")).unwrap();
    assert_eq!(folder.path, Path::new(".").canonicalize().unwrap());
    assert_eq!([folder.files, folder.include_folders], [paths("src/lib.rs"), paths("src")]);
}

#[test]
fn a_list_that_is_not_understood_is_refused() {
    for (list, problem) in [
        ("a.v\n$NO_SUCH_ROOT/a.v", "line 2: the environment variable `NO_SUCH_ROOT` is not set"),
        ("${HOME/a.v", "line 1: a variable in `${HOME/a.v` is never closed"),
        ("a.v\n/* a.v\n", "line 2: `/*` is never closed"),
        ("-F back.f", "back.f: line 1: top.f: is a list that leads back to itself"),
        ("-f none.f", "line 1: none.f: No such file"),
        ("a.v -f", "line 1: nothing follows `-f`"),
        ("a.v +vcs+lic+wait", "line 1: `+vcs+lic+wait` is not supported"),
        ("a.v +é+", "line 1: `+é+` is not supported"),
        ("Cargo.toml", "line 1: `Cargo.toml` is both in "),
        ("b.v", "b.v: No such file"),
        ("// a.v", "top.f: names no Verilog file"),
    ] {
        let at = folder_with(&[("top.f", list), ("back.f", "-F top.f")], "a.v Cargo.toml");
        let error = read(at.path().join("top.f")).expect_err(list).to_string();
        assert!(error.contains(problem), "{error}");
    }
}
