//! How something stands, in a word and a colour.

use flitforge_testbench::Verdict;
use flitforge_testbench::coverage::Tally;
use flitforge_verification::prove::Outcome;
use maud::{Markup, Render, html};

/// The last two outweigh all before them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Passed,
    /// A figure, which neither passes nor fails.
    Measured,
    Partly,
    NotRun,
    NotForChip,
    Unchecked,
    Inconclusive,
    Failed,
}

impl Status {
    /// Of a whole that needs all of its `parts`.
    pub fn of_all(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = parts.into_iter().filter(|&part| part != Self::NotForChip);
        let both = |a: Self, b: Self| match a.max(b) {
            worst if a == b || worst >= Self::Inconclusive => worst,
            _ => Self::Partly,
        };
        parts.reduce(both).unwrap_or(Self::NotForChip)
    }

    /// Of something that was tried any number of times.
    pub fn of_runs(runs: impl IntoIterator<Item = Self>) -> Self {
        runs.into_iter().filter(|&run| run != Self::NotRun).max().unwrap_or(Self::NotRun)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Measured => "measured",
            Self::Partly => "in part",
            Self::NotRun => "not run",
            Self::NotForChip => "not for this chip",
            Self::Unchecked => "unchecked",
            Self::Inconclusive => "inconclusive",
            Self::Failed => "failed",
        }
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Passed => "good",
            Self::Measured => "plain",
            Self::Partly | Self::Inconclusive => "open",
            Self::NotRun | Self::NotForChip | Self::Unchecked => "none",
            Self::Failed => "bad",
        }
    }
}

impl Render for Status {
    fn render(&self) -> Markup {
        html! { span.status.(self.class()) { (self.word()) } }
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Passed => Self::Passed,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::Failed => Self::Failed,
        }
    }
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        Verdict::from(outcome).into()
    }
}

impl From<&Tally> for Status {
    fn from(tally: &Tally) -> Self {
        if tally.hit == tally.total { Self::Passed } else { Self::Partly }
    }
}

#[cfg(test)]
mod tests {
    use super::Status::{self, *};

    #[test]
    fn a_whole_passes_only_if_each_part_that_applies_does() {
        let cases: [(&[Status], Status); 7] = [
            (&[Passed, NotForChip, Passed], Passed),
            (&[Passed, NotRun], Partly),
            (&[NotRun, NotRun], NotRun),
            (&[NotRun, Passed, NotRun], Partly),
            (&[Passed, Inconclusive, NotRun], Inconclusive),
            (&[Failed, Inconclusive, Passed], Failed),
            (&[], NotForChip),
        ];
        for (parts, whole) in cases {
            assert_eq!(Status::of_all(parts.iter().copied()), whole, "{parts:?}");
        }
    }
}
