//! Each promise of the test plan, by the results of its checks.

use std::collections::BTreeMap;

use flitforge_suites::chip::TESTS;
use flitforge_verification::plan::{self, Promise};
use maud::html;

use super::saved::{Body, Saved};
use super::section::{Scope, Section};
use super::status::Status;
use super::tests_run::{of_cases, rust_tests};

type Judge = fn(&str, Scope) -> Status;
type Check<'a> = (&'static str, &'a str, Status);

pub(super) fn section(scope: Scope) -> Section {
    let pages = plan::pages();
    let judged = Vec::from_iter(pages.iter().map(|page| {
        let promises = page.promise.iter().map(|promise| {
            let checks = checks(promise, scope);
            let status = match promise.unchecked {
                Some(_) => Status::Unchecked,
                None => Status::of_all(checks.iter().map(|check| check.2)),
            };
            (promise, status, checks)
        });
        (&page.page, Vec::from_iter(promises))
    }));
    let statuses = Vec::from_iter(judged.iter().flat_map(|(_, all)| all).map(|it| it.1));
    let body = html! {
        p { "Each promise of the manual passes when all its checks have. " (tally(statuses.clone())) }
        (rust_tests(scope))
        @for (page, promises) in &judged {
            details open[promises.iter().any(|it| it.1 >= Status::Inconclusive)] {
                summary { b { (page) } " " (tally(promises.iter().map(|it| it.1))) }
                table { @for (promise, status, checks) in promises { tr {
                    td { (status) }
                    td { (promise.quote) }
                    td {
                        @for (kind, name, status) in checks {
                            div { (status) " " small { (kind) } " " code { (name) } }
                        }
                        (promise.unchecked.as_deref().unwrap_or_default())
                    }
                } } }
            }
        }
    };
    let passed = statuses.iter().filter(|&&status| status == Status::Passed).count();
    let headline = format!("{passed} of {} promises passed", statuses.len());
    let checked = statuses.into_iter().filter(|&status| status != Status::Unchecked);
    Section { title: "Test plan", status: Status::of_all(checked), headline, body }
}

fn tally(statuses: impl IntoIterator<Item = Status>) -> maud::Markup {
    let mut counts = BTreeMap::<Status, usize>::new();
    statuses.into_iter().for_each(|status| *counts.entry(status).or_default() += 1);
    html! { @for (status, count) in counts {
        span.status.(status.class()) { (count) " " (status.word()) } " "
    } }
}

fn checks<'a>(promise: &'a Promise, scope: Scope) -> Vec<Check<'a>> {
    let kinds: [(_, _, Judge); 4] = [
        ("cosim", &promise.cosim, cosim_test),
        ("proof", &promise.proofs, property),
        ("cover", &promise.covers, cover),
        ("Rust test", &promise.tests, rust_test),
    ];
    let judged = kinds.into_iter().flat_map(|(kind, names, judge)| {
        names.iter().map(move |name| (kind, name.as_str(), judge(name, scope)))
    });
    judged.collect()
}

fn cosim_test(name: &str, scope: Scope) -> Status {
    let mut tests = TESTS.iter();
    if tests.any(|test| test.name() == name && test.unmet_need(scope.config).is_some()) {
        return Status::NotForChip;
    }
    Status::of_runs(scope.own().filter_map(|saved| {
        let status = match &saved.body {
            Body::Cosim { tests, .. } => tests.iter().find(|it| it.name == name)?.verdict.into(),
            Body::Regress(run) => of_cases(run.tests.iter().find(|it| it.name == name)?.cases),
            _ => return None,
        };
        Some(saved.shortcoming().map_or(status, |_| status.max(Status::Partly)))
    }))
}

/// At whichever sizes were run, which the section of the proofs lists.
fn property(name: &str, scope: Scope) -> Status {
    let proofs = scope.own().flat_map(Saved::proofs);
    let own = proofs.filter(|proof| name.split('.').next() == Some(&proof.name));
    Status::of_runs(own.map(|proof| proof.result.into()))
}

/// One run that fills the group is enough.
fn cover(name: &str, scope: Scope) -> Status {
    let groups = scope.own().filter_map(|saved| Some(saved.coverage()?.groups.get(name)));
    groups
        .map(|group| group.map_or(Status::NotForChip, Status::from))
        .min()
        .unwrap_or(Status::NotRun)
}

fn rust_test(name: &str, scope: Scope) -> Status {
    Status::of_runs(scope.own().filter_map(|saved| match &saved.body {
        Body::RustTests(tests) => Some((*tests.get(name)?).into()),
        _ => None,
    }))
}
