//! What every reader of a user's text file needs.

mod error;
mod source;

pub use self::error::ConfigError;
pub use self::source::Source;

/// A user's `text`, fit for a message of one line.
pub(crate) fn excerpt(text: &str) -> String {
    printable(text, 80)
}

/// The first `most` characters, with escapes for those that cannot be seen.
fn printable(text: &str, most: usize) -> String {
    let shown = text.chars().take(most).map(|each| match each {
        '"' | '\'' | '\\' => each.to_string(),
        _ => each.escape_debug().to_string(),
    });
    String::from_iter(shown.chain(text.chars().nth(most).map(|_| "…".into())))
}

/// Says that `name` is not one of `known`.
pub fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let name = excerpt(name);
    let (nearest, all) = (nearest(&name, known), known.join(", "));
    format!("there is no {what} `{name}`; the nearest is `{nearest}` (allowed: {all})")
}

pub(crate) fn nearest<'a>(name: &str, known: &[&'a str]) -> &'a str {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), other);
    let best = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.copied().unwrap_or_default()
}
