//! What a user sees when a configuration is wrong.

/// A configuration that cannot be built: where the fault is, and what would be allowed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct ConfigError {
    place: String,
    problem: String,
}

impl ConfigError {
    pub(super) fn new(place: &str, problem: impl Into<String>) -> Self {
        Self { place: place.to_owned(), problem: problem.into() }
    }

    /// `name` is not one of `known`.
    pub(super) fn unknown(place: &str, what: &str, name: &str, known: &[&str]) -> Self {
        let (nearest, all) = (nearest(name, known), known.join(", "));
        let problem =
            format!("there is no {what} `{name}`; the nearest is `{nearest}` (allowed: {all})");
        Self::new(place, problem)
    }
}

pub(super) fn nearest<'a>(name: &str, known: &[&'a str]) -> &'a str {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), other);
    let best = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.copied().unwrap_or_default()
}
