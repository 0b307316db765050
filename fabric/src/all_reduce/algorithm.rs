//! The ways to all-reduce.

use serde::Serialize;

/// How the sum is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Algorithm {
    /// Whichever of the others real GPUs do faster, for each size.
    #[default]
    Auto,
    /// Each GPU writes to the next, once to sum and once to share.
    Ring,
    /// Each GPU load-reduces its slice, and multicasts it.
    Sharp,
}
