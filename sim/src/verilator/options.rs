//! How a model is to be built.

use flitforge_eda::{Cache, Deadline, Toolbox};

use crate::SimError;

/// The settings of a [`VerilatorModel`](super::VerilatorModel)'s build.
#[derive(Clone, Debug)]
#[must_use]
pub struct BuildOptions {
    pub(super) toolbox: Toolbox,
    pub(super) cache: Cache,
    pub(super) deadline: Deadline,
    pub(super) traced: bool,
    pub(super) traced_parts: Vec<String>,
    pub(super) covered: bool,
}

impl BuildOptions {
    /// An untraced build with no time limit.
    pub fn new(toolbox: Toolbox, cache: Cache) -> Self {
        Self {
            toolbox,
            cache,
            deadline: Deadline::NEVER,
            traced: false,
            traced_parts: Vec::new(),
            covered: false,
        }
    }

    /// As [`new`](Self::new), with the user's tools and cache.
    pub fn from_env() -> Result<Self, SimError> {
        Ok(Self::new(Toolbox::from_env()?, Cache::from_env()?))
    }

    /// Gives the build up at `deadline`.
    pub fn deadline(self, deadline: Deadline) -> Self {
        Self { deadline, ..self }
    }

    /// Whether the model can write waves, which makes it slower to build and to run.
    pub fn traced(self, traced: bool) -> Self {
        Self { traced, ..self }
    }

    /// Traces only these instances of the top module, which is quicker to build. With none, it traces all.
    pub fn only_in(self, traced_parts: Vec<String>) -> Self {
        Self { traced_parts, ..self }
    }

    /// What says that to Verilator.
    pub(super) fn trace_directives(&self) -> String {
        let parts = self.traced_parts.iter().filter(|_| self.traced);
        let wanted =
            String::from_iter(parts.map(|part| format!("tracing_on -scope \"*.{part}.*\"\n")));
        if wanted.is_empty() {
            wanted
        } else {
            format!("`verilator_config\ntracing_off -scope \"*\"\n{wanted}")
        }
    }

    /// Whether the model notes which lines ran and which bits changed, which is slower too.
    pub fn covered(self, covered: bool) -> Self {
        Self { covered, ..self }
    }
}
