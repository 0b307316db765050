//! Holds the test plan in `plan/` against the manual, and against the tests, covers and proofs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use flitforge_suites::chip::TESTS;
use flitforge_testbench::coverage::cover_groups;
use flitforge_verification::plan::{Page, Promise, pages as plan};
use walkdir::WalkDir;

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(checkout().join(folder)).into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name == "target" || name.starts_with('.'))
    });
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn rust_tests() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for path in files("", "rs") {
        let text = fs::read_to_string(path).unwrap();
        let functions = text.split("#[test]").skip(1).filter_map(|rest| rest.split_once("fn "));
        names.extend(functions.filter_map(|(_, rest)| Some(rest.split_once('(')?.0.to_owned())));
    }
    names
}

fn properties() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for path in files("verification/proofs", "toml") {
        let proof: toml::Table = fs::read_to_string(&path).unwrap().parse().unwrap();
        let stem = path.file_stem().unwrap().display();
        let properties = proof["property"].as_array().unwrap().iter();
        names.extend(properties.map(|each| format!("{stem}.{}", each["name"].as_str().unwrap())));
    }
    names
}

fn mismatches_with_checks(plan: &[Page]) -> Vec<String> {
    let promises = || plan.iter().flat_map(|page| &page.promise);
    let mut found = Vec::new();
    let mut compare = |kind, of: fn(&Promise) -> &Vec<String>, real: BTreeSet<String>| {
        let named = BTreeSet::from_iter(promises().flat_map(of).cloned());
        found.extend(named.difference(&real).map(|name| format!("there is no {kind} `{name}`")));
        // Most Rust tests are about the tools, and not about the chip.
        let unplanned = real.difference(&named).filter(|_| kind != "Rust test");
        found.extend(unplanned.map(|name| format!("no promise has the {kind} `{name}`")));
    };
    let cosim_tests = TESTS.iter().map(|test| test.name().to_owned());
    compare("cosim test", |each| &each.cosim, cosim_tests.collect());
    compare("Rust test", |each| &each.tests, rust_tests());
    compare("cover", |each| &each.covers, cover_groups().into_iter().map(str::to_owned).collect());
    compare("property", |each| &each.proofs, properties());
    for Promise { quote, cosim, tests, proofs, unchecked, .. } in promises() {
        let is_checked = [cosim, tests, proofs].iter().any(|checks| !checks.is_empty());
        if is_checked == unchecked.is_some() {
            found.push(format!("`{quote}` needs either a check or `unchecked`"));
        }
    }
    found
}

fn mismatches_with_manual(Page { format, page, promises_nothing, promise }: &Page) -> Vec<String> {
    assert_eq!(*format, 1);
    let text = fs::read_to_string(checkout().join("docs").join(page)).unwrap();
    let on_one_line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let is_in = |text: &str, promise: &Promise| {
        !promise.quote.is_empty() && on_one_line(text).contains(&promise.quote)
    };
    let stale = promise.iter().filter(|promise| !is_in(&text, promise));
    let sections = text.split("\n## ").skip(1);
    let bare = sections.filter(|section| !promise.iter().any(|promise| is_in(section, promise)));
    let bare = bare.filter_map(|section| section.lines().next());
    (stale.map(|promise| format!("{page} does not say `{}`", promise.quote)))
        .chain(
            bare.filter(|title| !promises_nothing.iter().any(|excused| excused == title))
                .map(|title| format!("the plan has nothing from `{title}` in {page}")),
        )
        .collect()
}

fn mismatches(plan: &[Page]) -> String {
    let all = plan.iter().flat_map(mismatches_with_manual).chain(mismatches_with_checks(plan));
    Vec::from_iter(all).join("\n")
}

#[test]
fn the_plan_agrees_with_the_manual_and_the_checks() {
    let mismatches = mismatches(&plan());
    assert!(mismatches.is_empty(), "{mismatches}");
}

#[test]
fn each_way_for_the_plan_to_go_stale_is_named() {
    let check = |edit: fn(&mut Promise), message: &str| {
        let mut plan = plan();
        let mut promises = plan.iter_mut().flat_map(|page| &mut page.promise);
        edit(promises.find(|promise| promise.cosim == ["regrouping"]).unwrap());
        let mismatches = mismatches(&plan);
        assert!(mismatches.contains(message), "no `{message}` in: {mismatches}");
    };
    check(|promise| promise.quote.push('!'), "sharp.md does not say");
    check(|promise| promise.quote.clear(), "nothing from `Members and groups`");
    check(|promise| promise.cosim.clear(), "no promise has the cosim test `regrouping`");
    check(|promise| promise.cosim.clear(), "needs either a check or `unchecked`");
    check(|promise| promise.tests.push("mismatches".into()), "no Rust test `mismatches`");
    check(|promise| promise.covers.push("moods".into()), "no cover `moods`");
    check(|promise| promise.proofs.push("arbiter.kind".into()), "no property `arbiter.kind`");
}
