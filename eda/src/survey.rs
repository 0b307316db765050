//! The report of the `doctor` command.

use std::fmt;

use serde::Serialize;

use crate::{Tool, Toolbox};

/// What was found of every tool. Its `Display` is a report for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Survey {
    /// One finding for each of [`Tool::ALL`].
    pub tools: Vec<Finding>,
}

/// What was found of one tool.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Which one.
    pub tool: Tool,
    /// What flitforge uses it for.
    pub purpose: &'static str,
    /// The oldest version that is supported.
    pub least_version: &'static str,
    /// Where it is, if it is usable.
    pub path: Option<String>,
    /// Its version, if it is usable.
    pub version: Option<String>,
    /// Otherwise why not, and how to get it.
    pub problem: Option<String>,
}

impl Survey {
    /// Looks for every tool.
    pub fn of(toolbox: &Toolbox) -> Self {
        Self { tools: Tool::ALL.iter().map(|&tool| Finding::of(tool, toolbox)).collect() }
    }

    /// Whether every tool that is not optional is usable.
    pub fn is_complete(&self) -> bool {
        self.tools.iter().all(|finding| finding.problem.is_none() || finding.tool.is_optional())
    }
}

impl Finding {
    fn of(tool: Tool, toolbox: &Toolbox) -> Self {
        let found = toolbox.find(tool);
        Self {
            tool,
            purpose: tool.facts().purpose,
            least_version: tool.facts().least_version,
            path: found.as_ref().ok().map(|program| program.path().display().to_string()),
            version: found.as_ref().ok().map(|program| program.version().to_owned()),
            problem: found.err().map(|error| error.to_string()),
        }
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Finding { tool, purpose, path, version, problem, .. } in &self.tools {
            writeln!(f, "{tool} {purpose}")?;
            if let (Some(version), Some(path)) = (version, path) {
                writeln!(f, "    found: {version} at {path}")?;
            }
            if let Some(problem) = problem {
                let weight = if tool.is_optional() { "optional" } else { "PROBLEM" };
                writeln!(f, "    {weight}: {problem}")?;
            }
        }
        Ok(())
    }
}
