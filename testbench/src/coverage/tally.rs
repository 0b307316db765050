//! How much was reached, for a report.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// More are only in the JSON.
const MOST_SHOWN: usize = 20;

const MOST_LISTED: usize = 1000;

/// The coverage of all the tests of a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The bins of all cover groups, as seen at the pins.
    pub functional: Tally,
    /// The same, group by group.
    pub groups: BTreeMap<String, Tally>,
    /// Under Verilator: the lines of which every statement and branch was reached.
    pub line: Option<Tally>,
    /// Under Verilator: each bit of each signal rising, and falling.
    pub toggle: Option<Tally>,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            ("functional", Some(&self.functional), MOST_SHOWN),
            ("line", self.line.as_ref(), MOST_SHOWN),
            ("toggle", self.toggle.as_ref(), 0),
        ];
        for (kind, tally, shown) in kinds {
            let Some(tally) = tally else { continue };
            writeln!(f, "{:<21}{tally}", format!("{kind} coverage"))?;
            tally
                .missed
                .iter()
                .take(shown)
                .try_for_each(|name| writeln!(f, "    missed {name}"))?;
        }
        Ok(())
    }
}

/// How many of something were reached.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// Those that were.
    pub hit: usize,
    /// All of them.
    pub total: usize,
    /// The first thousand of the others.
    pub missed: Vec<String>,
}

impl Tally {
    pub(super) fn add(&mut self, is_hit: bool, name: impl FnOnce() -> String) {
        self.total += 1;
        self.hit += usize::from(is_hit);
        self.missed.extend((!is_hit && self.missed.len() < MOST_LISTED).then(name));
    }
}

impl fmt::Display for Tally {
    /// It rounds down, so that 100% means all.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = self.hit.saturating_mul(1000).checked_div(self.total).unwrap_or(0);
        write!(f, "{:>3}.{}%, {} of {}", tenths / 10, tenths % 10, self.hit, self.total)
    }
}
