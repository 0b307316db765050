//! The frame of the page. `html!` escapes all text, whoever wrote it.

use flitforge_spec::{Config, REVISION};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::results::Results;
use super::saved::{Saved, keys};
use super::status::Status;
use super::{diagram, figures, plan_status, tests_run};
use crate::Error;

/// Where results come from, and which design they are judged for.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub all: &'a [Saved],
    pub config: &'a Config,
}

pub(super) struct Section {
    pub title: &'static str,
    pub status: Status,
    /// The one figure of its tile.
    pub headline: String,
    pub body: Markup,
}

/// What a section makes of one result.
pub(super) struct Card {
    pub status: Status,
    pub headline: String,
    pub body: Markup,
}

impl<'a> Scope<'a> {
    pub fn own(self) -> impl Iterator<Item = &'a Saved> {
        self.all.iter().filter(move |saved| saved.is_about(self.config))
    }

    /// A card for each result that `card` takes. Those of other designs are shown, but do not count.
    pub fn section(
        self,
        title: &'static str,
        command: &str,
        card: impl Fn(&Saved) -> Option<Card>,
    ) -> Section {
        let mut cards = Vec::from_iter(self.all.iter().filter_map(|it| Some((it, card(it)?))));
        // The first stands for the section: a bad one, or else the one that says most.
        cards.sort_by_key(|(saved, Card { status, .. })| {
            (
                !saved.is_about(self.config),
                *status != Status::Failed,
                *status != Status::Inconclusive,
                *status,
            )
        });
        let first = cards.first().filter(|(saved, _)| saved.is_about(self.config));
        let body = html! {
            @if first.is_none() {
                p { "To fill this in: " code { "flitforge " (command) " --json > results/" (slug(title)) ".json" } }
            }
            @for (saved, card) in &cards {
                article {
                    h3 { (card.status) " " code { (saved.command) } small { (saved.file) } }
                    @if let Some(other) = saved.other_subject(self.config) { p.other { (other) } }
                    @if let Some(reason) = &saved.reason { p { (reason) } }
                    (card.body)
                }
            }
        };
        let (status, headline) = first
            .map_or((Status::NotRun, String::new()), |(_, it)| (it.status, it.headline.clone()));
        Section { title, status, headline, body }
    }
}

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

fn slug(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}

/// With commas between the thousands.
pub(super) fn count(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}
