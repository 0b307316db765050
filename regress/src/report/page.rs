//! The frame of the page. `html!` escapes all text, whoever wrote it.

use flitforge_spec::{Config, REVISION};
use maud::{DOCTYPE, PreEscaped, html};

use super::results::Results;
use super::saved::keys;
use super::section::{Scope, Section, slug};
use super::status::Status;
use super::{diagram, figures, plan_status, tests_run};
use crate::Error;

/// The page, and the titles of its sections that were not run.
pub(super) fn render(
    results: &Results,
    config: &Config,
) -> Result<(String, Vec<&'static str>), Error> {
    let scope = Scope { all: &results.all, config };
    let sections = [
        plan_status::section(scope),
        tests_run::cosimulation(scope),
        tests_run::coverage(scope),
        tests_run::proofs(scope)?,
        tests_run::mutation(scope),
        figures::area(scope),
        figures::latency(scope),
    ];
    let not_run = sections.iter().filter(|section| section.status == Status::NotRun);
    let not_run = Vec::from_iter(not_run.map(|section| section.title));
    let title = format!("A {}-port flitforge switch, revision {REVISION}", config.ports());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                p {
                    "All " (results.all.len()) " results together: " (Status::from(results.verdict(config)))
                    @if !not_run.is_empty() { " Not run: " (not_run.join(", ").to_lowercase()) "." }
                }
                @for why in &results.unusable { p.other { "Unusable: " (why) } }
                nav { @for Section { title, status, headline, .. } in &sections {
                    a href={ "#" (slug(title)) } { b { (title) } (status) span { (headline) } }
                } }
                section #chip {
                    h2 { "The chip" }
                    figure { (diagram::svg(config)) }
                    details { summary { "Configuration" } table { @for (key, value) in keys(config) {
                        tr { td { code { (key) } } td { (value) } }
                    } } }
                }
                @for Section { title, status, body, .. } in &sections {
                    section id=(slug(title)) { h2 { (title) " " (status) } (body) }
                }
                footer { "flitforge " (env!("CARGO_PKG_VERSION")) }
            }
        }
    };
    Ok((page.into_string(), not_run))
}
