//! What a user sees when a configuration is wrong.

/// A configuration that cannot be built: where the fault is, and what would be allowed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct ConfigError {
    place: String,
    problem: String,
}

impl ConfigError {
    pub(crate) fn new(place: &str, problem: impl Into<String>) -> Self {
        Self { place: place.to_owned(), problem: problem.into() }
    }

    /// `name` is not one of `known`.
    pub(crate) fn unknown(place: &str, what: &str, name: &str, known: &[&str]) -> Self {
        Self::new(place, super::unknown(what, name, known))
    }
}
