//! No files or folders import each other in a circle.
//!
//! The rule holds in each folder, between its files, its folders as wholes, and its own `mod.rs`, `lib.rs`
//! or `main.rs`. A name counts for the file that defines it, by whichever re-export it is reached. So
//! a `mod.rs` may be above its children or below them, but not both. Methods are not imported, so one type's
//! may be spread over several files.

mod modules;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::iter::successors;
use std::path::{Path, PathBuf};

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use tempfile::tempdir;

use self::modules::Modules;
use crate::layering::metadata;

/// For each circle, a line for every step, with the names that make it.
fn circles(root: &Path) -> Vec<String> {
    let modules = Modules::read(root);
    let file = |module: usize| modules.0[module].file.as_path();
    let short = |path: &Path| path.strip_prefix(root.parent().unwrap()).unwrap_or(path).to_owned();
    // From the root down, with one entry for each file.
    let lineage = |module: usize| {
        let upwards = successors(Some(module), |&module| modules.0[module].parent);
        let mut files = Vec::from_iter(upwards.map(file));
        files.dedup();
        files.reverse();
        files
    };

    let mut steps = BTreeMap::<[PathBuf; 2], BTreeMap<PathBuf, BTreeSet<&str>>>::new();
    for user in 0..modules.0.len() {
        for (name, home) in modules.uses(user).filter(|&(_, home)| file(home) != file(user)) {
            let ends = [user, home].map(lineage);
            let shared = ends[0].iter().zip(&ends[1]).take_while(|(a, b)| a == b).count();
            let step = ends.map(|files| match files.get(shared) {
                Some(part) if part.ends_with("mod.rs") => short(part).with_file_name(""),
                Some(part) => short(part),
                None => short(files[shared - 1]),
            });
            steps.entry(step).or_default().entry(short(file(user))).or_default().insert(name);
        }
    }

    let graph = DiGraphMap::<_, ()>::from_edges(steps.keys().map(|[from, to]| (from, to)));
    let describe = |parts: Vec<&PathBuf>| {
        let mut text = String::new();
        for ([from, to], users) in &steps {
            if parts.contains(&from) && parts.contains(&to) {
                let uses = users.iter().map(|(file, names)| {
                    let names = Vec::from_iter(names.iter().copied()).join(", ");
                    if file == from { names } else { format!("{}: {names}", file.display()) }
                });
                let uses = Vec::from_iter(uses).join("; ");
                writeln!(text, "{} -> {} ({uses})", from.display(), to.display()).unwrap();
            }
        }
        text
    };
    tarjan_scc(&graph).into_iter().filter(|parts| parts.len() > 1).map(describe).collect()
}

#[test]
fn no_files_or_folders_import_each_other_in_a_circle() {
    let metadata = metadata();
    let checkout = Path::new(metadata["workspace_root"].as_str().unwrap());
    let packages = metadata["packages"].as_array().unwrap().iter();
    let mut found = String::new();
    for target in packages.flat_map(|package| package["targets"].as_array().unwrap()) {
        let root = Path::new(target["src_path"].as_str().unwrap());
        let place = root.strip_prefix(checkout).unwrap();
        for circle in circles(root) {
            writeln!(found, "beside {}:\n{circle}", place.display()).unwrap();
        }
    }
    assert!(found.is_empty(), "\n{found}");
}

/// The steps of the circles in a crate that is given as lines of `FILE: TEXT`.
fn steps_in(files: &str) -> Vec<String> {
    let folder = tempdir().unwrap();
    for (name, text) in files.lines().map(|line| line.trim().split_once(": ").unwrap()) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let found = circles(&folder.path().join("lib.rs")).concat();
    found.lines().map(|line| line.split(" (").next().unwrap().to_owned()).collect()
}

#[test]
fn a_circle_is_found_however_its_names_are_reached() {
    let ways_back = [
        "use crate::a::A;",
        "use super::{a::{A as Renamed}};",
        "use crate::A;",
        "use crate::a::{self}; fn f(_: a::A) {}",
        "use super::*; fn f(_: Vec<A>) {}",
        "pub use crate::A; fn f() { A::new() }",
        "fn f() { use crate::a::A; }",
        "fn f() { println!(\"{}\", super::A::NAME) }",
        "fn f() { crate::exported!() }",
        "fn f() { crate::a() }",
        "fn f() { crate::a::made_by_a_macro() }",
        "mod inner { use super::super::A; }",
    ];
    for way_back in ways_back {
        let steps = steps_in(&format!(
            "lib.rs: mod a; mod b; pub use a::{{A, a}};
             a.rs: pub struct A(crate::b::B); pub fn a() {{}} #[macro_export] macro_rules! exported {{}}
             b.rs: pub struct B; {way_back}"
        ));
        assert_eq!(steps, ["a.rs -> b.rs", "b.rs -> a.rs"], "{way_back}");
    }
}

#[test]
fn a_folder_counts_as_a_whole() {
    let steps = steps_in(
        "lib.rs: mod a; mod b;
         a/mod.rs: pub mod high; pub mod low;
         a/high.rs: use crate::b::B;
         a/low.rs: pub struct Low;
         b.rs: pub struct B(crate::a::low::Low);",
    );
    assert_eq!(steps, ["a/ -> b.rs", "b.rs -> a/"]);
}

#[test]
fn a_parent_is_above_its_child_or_below_it() {
    let with = |parent: &str, child: &str| {
        steps_in(&format!(
            "lib.rs: mod a;
             a/mod.rs: mod child; pub use child::Child; pub struct Parent; {parent}
             a/child.rs: pub struct Child; {child}"
        ))
    };
    let (down, up) = ("fn f(_: Child) {}", "use super::Parent;");
    assert_eq!(with(down, up), ["a/child.rs -> a/mod.rs", "a/mod.rs -> a/child.rs"]);
    for (parent, child) in
        [(down, ""), ("", up), (down, "#[cfg(test)] mod tests { use crate::a::Parent; }")]
    {
        assert_eq!(with(parent, child), [""; 0], "{parent} {child}");
    }
}
