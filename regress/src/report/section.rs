//! What each section of the page is made from, and what it gives.

use flitforge_spec::Config;
use maud::{Markup, html};

use super::saved::Saved;
use super::status::Status;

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

/// With commas between the thousands.
pub(super) fn count(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

pub(super) fn slug(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}
