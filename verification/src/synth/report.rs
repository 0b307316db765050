//! What came of a synthesis.

use std::cmp::Reverse;
use std::fmt;

use flitforge_testbench::Verdict;
use serde::Serialize;

use super::Path;
use super::size::Size;
use super::timing::Timing;
use crate::equiv;

/// The result of a run. It serialises to the JSON of `synth`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether there is a netlist, and any check has proved it.
    pub passed: bool,
    /// The same, with time limits apart.
    pub verdict: Verdict,
    /// Why there is no netlist, if there is none.
    pub reason: Option<String>,
    /// Of all instances together. Its `depth` is the greatest of any module.
    #[serde(flatten)]
    pub total: Size,
    /// Of the whole design, across the borders of its modules.
    pub longest_path: Option<Path>,
    /// Those with the most gates in all come first.
    pub modules: Vec<ModuleReport>,
    /// If it was asked for.
    pub timing: Option<Timing>,
    /// Likewise.
    pub check: Option<equiv::Report>,
}

/// One module of the netlist.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModuleReport {
    /// Its name.
    pub name: String,
    /// How many there are in the whole design.
    pub instances: usize,
    /// Of one, without its parts.
    #[serde(flatten)]
    pub own: Size,
    /// Of those that end in it, wherever they start.
    pub longest_path: Option<Path>,
}

impl Report {
    pub(super) fn new(
        mut modules: Vec<ModuleReport>,
        timing: Option<Timing>,
        check: Option<equiv::Report>,
    ) -> Self {
        modules.sort_by_key(|each| {
            Reverse((each.instances * each.own.gates, each.instances * each.own.ram_bits))
        });
        let sum = |of: fn(&Size) -> usize| {
            modules.iter().map(|each| each.instances * of(&each.own)).sum()
        };
        let areas = modules.iter().filter_map(|each| Some(each.instances as f64 * each.own.area?));
        let total = Size {
            gates: sum(|size| size.gates),
            flops: sum(|size| size.flops),
            ram_bits: sum(|size| size.ram_bits),
            depth: modules.iter().map(|each| each.own.depth).max().unwrap_or(0),
            area: areas.reduce(|a, b| a + b),
        };
        let verdict = match check.as_ref().map(|check| check.verdict) {
            None | Some(equiv::Verdict::Equivalent) => Verdict::Passed,
            Some(equiv::Verdict::Different) => Verdict::Failed,
            Some(equiv::Verdict::Inconclusive) => Verdict::Inconclusive,
        };
        let paths = modules.iter().filter_map(|each| each.longest_path.as_ref());
        let longest_path = paths.max_by_key(|path| path.gates).cloned();
        let passed = verdict == Verdict::Passed;
        Self { passed, verdict, reason: None, total, longest_path, modules, timing, check }
    }

    pub(super) fn inconclusive(reason: String) -> Self {
        let (verdict, reason) = (Verdict::Inconclusive, Some(reason));
        Self { passed: false, verdict, reason, ..Self::new(Vec::new(), None, None) }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(reason) = &self.reason {
            return write!(f, "inconclusive: {reason}");
        }
        let area = if self.total.area.is_some() { "         area" } else { "" };
        writeln!(
            f,
            "{:<34}instances     gates    flops   RAM bits  depth{area}",
            "module, without its parts"
        )?;
        for ModuleReport { name, instances, own, .. } in &self.modules {
            writeln!(f, "{name:<37}{instances:>6}{own}")?;
        }
        writeln!(f, "{:<43}{}", "all instances", self.total)?;
        if let Some(timing) = &self.timing {
            write!(f, "\n{timing}")?;
        } else if let Some(Path { gates, from, to, through }) = &self.longest_path {
            writeln!(f, "\nThe longest path has {gates} gates, from {from} to {to}:")?;
            for (instance, gates) in through {
                writeln!(
                    f,
                    "{gates:>6} in {}",
                    if instance.is_empty() { "the top" } else { instance }
                )?;
            }
        }
        self.check.iter().try_for_each(|check| write!(f, "\n{check}"))
    }
}
