//! How a user's Verilog differs from the generated chip.

use std::fmt;

use serde::Serialize;

/// A report for people names so many modules of each kind.
const MOST_NAMED: usize = 12;

/// The modules that differ, by their names.
#[derive(Clone, Debug, Serialize)]
pub struct Edits {
    /// Those whose text is not the generated one.
    pub changed: Vec<String>,
    /// Those that the generated chip lacks.
    pub added: Vec<String>,
    /// Those that only the generated chip has.
    pub missing: Vec<String>,
    /// A shell command that would prove the two chips equivalent.
    pub equiv: String,
}

impl fmt::Display for Edits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds =
            [("changed", &self.changed), ("added", &self.added), ("missing", &self.missing)];
        if kinds.iter().all(|(_, names)| names.is_empty()) {
            return writeln!(f, "Every module is as generated.");
        }
        writeln!(f, "Modules that differ from the generated ones:")?;
        for (kind, names) in kinds.into_iter().filter(|(_, names)| !names.is_empty()) {
            let (named, others) = names.split_at(names.len().min(MOST_NAMED));
            let others = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            writeln!(f, "  {:<9} {}{others}", format!("{kind}:"), named.join(" "))?;
        }
        writeln!(f, "To prove that no cycle has changed:\n  {}", self.equiv)
    }
}
