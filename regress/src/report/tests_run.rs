//! The sections about tests and proofs, and about how good the tests are.

use flitforge_suites::chip::TESTS;
use flitforge_testbench::Verdict;
use flitforge_testbench::coverage::Tally;
use flitforge_verification::mutate::Fate;
use flitforge_verification::prove::{self, Outcome};
use maud::{Markup, html};

use super::saved::{Body, Configuration, CosimTest, Regression, Saved};
use super::section::{Card, Scope, Section, count};
use super::status::Status;
use crate::{Counts, Error, ProofReport};

const MOST_LISTED: usize = 100;

pub(super) fn of_cases(Counts { passed, failed, inconclusive, not_run }: Counts) -> Status {
    match (failed, inconclusive, not_run, passed) {
        (1.., ..) => Status::Failed,
        (_, 1.., ..) => Status::Inconclusive,
        (.., 0) => Status::NotRun,
        (_, _, 1.., _) => Status::Partly,
        _ => Status::Passed,
    }
}

pub(super) fn cosimulation(scope: Scope) -> Section {
    scope.section("Co-simulation", "regress", |saved| {
        let (statuses, packets, body) = match &saved.body {
            Body::Cosim { simulator, packets, tests, .. } => {
                let statuses = Vec::from_iter(tests.iter().map(|test| test.verdict.into()));
                (statuses, *packets, one_seed(simulator, tests))
            }
            Body::Regress(run) => {
                let statuses = Vec::from_iter(run.tests.iter().map(|test| of_cases(test.cases)));
                (statuses, run.packets, many_seeds(run))
            }
            Body::Configs { pairs, pairs_passed, configurations, .. } => {
                let headline = format!(
                    "{} configurations, and {pairs_passed} of {pairs} pairs of extremes passed",
                    configurations.len()
                );
                let body = html! { p { (headline) "." } (many_configurations(configurations)) };
                return Some(Card { status: saved.verdict.into(), headline, body });
            }
            _ => return None,
        };
        let passed = statuses.iter().filter(|&&status| status == Status::Passed).count();
        let config = saved.config.as_ref().unwrap_or(scope.config);
        let all = TESTS.iter().filter(|test| test.unmet_need(config).is_none()).count();
        // How many tests another revision has is not known here.
        let all = if saved.is_of_other_revision() { statuses.len() } else { all };
        let headline = format!("{passed} of {all} tests passed, {} packets", count(packets));
        let is_whole =
            passed == all && saved.shortcoming().is_none() && !saved.is_of_other_revision();
        let least = if is_whole { Status::Passed } else { Status::Partly };
        let body = html! {
            @if let Some(shortcoming) = saved.shortcoming() { p.other { (shortcoming) } }
            p { (headline) "." } (body)
        };
        Some(Card { status: least.max(saved.verdict.into()), body, headline })
    })
}

fn one_seed(simulator: &str, tests: &[CosimTest]) -> Markup {
    html! {
        @for CosimTest { name, failure, .. } in tests { @if let Some(failure) = failure {
            pre { (name) "\n  expected: " (failure.expected) "\n  actual:   " (failure.actual)
                "\n  replay:   " (failure.replay) }
        } }
        details { summary { "Each test, on the simulator " (simulator) } table { @for test in tests {
            tr { td { (Status::from(test.verdict)) } td { (test.name) }
                td { (test.reason.as_deref().unwrap_or_default()) } }
        } } }
    }
}

fn many_seeds(run: &Regression) -> Markup {
    html! {
        @for shard in &run.lost_shards { p.other { "Shard " (shard) " is missing, or did not end." } }
        @for problem in run.problems.iter().take(MOST_LISTED) {
            pre { (problem.test) ", seed " (problem.seed) ": " (problem) }
        }
        details {
            summary { "Each test, over " (run.seeds) " seeds"
                @if let Some(simulator) = &run.simulator { " on the simulator " (simulator) } }
            table { @for test in &run.tests {
                tr { td { (of_cases(test.cases)) } td { (test.name) } td { (test.cases) } }
            } }
        }
    }
}

fn many_configurations(all: &[Configuration]) -> Markup {
    html! {
        @for problem in all.iter().flat_map(|each| &each.problems).take(MOST_LISTED) {
            pre { (problem.test) ", seed " (problem.seed) ": " (problem) }
        }
        details { summary { "Each configuration" } table { @for each in all {
            tr { td { (Status::from(each.verdict)) } td { code { (each.arguments) } } }
        } } }
    }
}

pub(super) fn coverage(scope: Scope) -> Section {
    scope.section("Coverage", "regress --coverage", |saved| {
        let coverage = saved.coverage()?;
        let kinds = [
            ("functional", Some(&coverage.functional)),
            ("line", coverage.line.as_ref()),
            ("toggle", coverage.toggle.as_ref()),
        ];
        let body = html! {
            table { @for (name, tally) in kinds { (tally_row(name, tally)) } }
            details { summary { "Each cover group" }
                table { @for (name, tally) in &coverage.groups { (tally_row(name, Some(tally))) } } }
            @for (name, tally) in kinds { @if let Some(tally) = tally.filter(|it| it.hit < it.total) {
                details { summary { "Missed in " (name) " coverage, up to " (MOST_LISTED) }
                    pre { @for bin in tally.missed.iter().take(MOST_LISTED) { (bin) "\n" } } }
            } }
        };
        let Tally { hit, total, .. } = coverage.functional;
        Some(Card { status: Status::Measured, headline: format!("{hit} of {total} functional bins"), body })
    })
}

fn tally_row(name: &str, tally: Option<&Tally>) -> Markup {
    html! { tr { td { (name) } @match tally {
        Some(tally) => { td { meter value=(tally.hit) max=(tally.total) {} } td { (tally) } }
        None => { td { (Status::NotRun) } td { "It needs Verilator." } }
    } } }
}

pub(super) fn proofs(scope: Scope) -> Result<Section, Error> {
    let mut section = scope.section("Proofs", "prove", |saved| {
        let proofs = saved.proofs();
        let status = proofs.iter().map(|proof| Status::from(proof.result)).max()?;
        let body = html! { details open[status != Status::Passed] {
            summary { "Each proof, at each size" }
            table { @for ProofReport { name, size, result, reason } in proofs { tr {
                td { (Status::from(*result)) } td { (name) } td { code { (size) } }
                td { (reason.as_deref().unwrap_or_default()) }
            } } }
        } };
        Some(Card { status, headline: String::new(), body })
    });
    if section.status == Status::NotRun {
        return Ok(section);
    }

    let run = Vec::from_iter(scope.own().flat_map(Saved::proofs));
    let all = prove::names_and_sizes(&prove::Options::default())?;
    let runs_of = |(name, size): &(String, String)| {
        Vec::from_iter(
            run.iter().filter(|it| (&it.name, &it.size) == (name, size)).map(|it| it.result),
        )
    };
    let is_proved =
        |runs: &Vec<_>| runs.contains(&Outcome::Proved) && !runs.contains(&Outcome::Failed);
    let proved = all.iter().map(runs_of).filter(is_proved).count();
    let left = Vec::from_iter(all.iter().filter(|proof| runs_of(proof).is_empty()));
    section.headline = format!("{proved} of {} proved", all.len());
    section.status =
        section.status.max(if left.is_empty() { Status::Passed } else { Status::Partly });
    section.body = html! {
        p { (section.headline) ". Each is of a part at a stated size, whatever chip this page is about." }
        (section.body)
        @if !left.is_empty() { details { summary { (Status::NotRun) " " (left.len()) " others" }
            table { @for (name, size) in left { tr { td { (name) } td { code { (size) } } } } } } }
    };
    Ok(section)
}

pub(super) fn mutation(scope: Scope) -> Section {
    scope.section("Mutation", "mutate", |saved| {
        let Body::Mutate { killed, survived, harmless, score, mutants } = &saved.body else {
            return None;
        };
        let score = (score * 10.0).floor() / 10.0;
        let headline = format!("{score}% of {} killed", killed.saturating_add(*survived));
        let body = html! {
            p { meter value=(score) max="100" {} " " (headline) ". " (harmless) " more are proved harmless." }
            details { summary { (survived) " survived" } table {
                @for mutant in mutants.iter().filter(|mutant| mutant.fate == Fate::Survived) { tr {
                    td { (mutant.module) ".v:" (mutant.line) }
                    td { code { (format!("- {:.200}\n+ {:.200}", mutant.old, mutant.new)) } }
                } }
            } }
        };
        Some(Card { status: Status::from(saved.verdict).max(Status::Measured), headline, body })
    })
}

pub(super) fn rust_tests(scope: Scope) -> Markup {
    html! { @for saved in scope.all { @if let Body::RustTests(tests) = &saved.body {
        p { (Status::from(saved.verdict)) " " (tests.len()) " Rust tests, by " (saved.file) ". "
            (saved.reason.as_deref().unwrap_or_default())
            @for (name, _) in tests.iter().filter(|it| *it.1 == Verdict::Failed) { code { (name) } " " } }
    } } }
}
