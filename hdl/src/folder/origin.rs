//! What the manifest of any revision says, though this flitforge may not know the rest of it.

use std::path::Path;

use flitforge_files::read_text;
use serde::Deserialize;
use serde_json::Value;

use super::MANIFEST;

/// That of whatever was stored without a revision.
pub const FIRST_REVISION: u32 = 1;

/// How a folder was made.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// The design's revision, unless its writer said that it knew of none.
    #[serde(default = "first_revision")]
    pub revision: Option<u32>,
    /// The top module.
    pub top: String,
    /// The configuration.
    pub config: Value,
    #[serde(default)]
    kit: Value,
}

impl Origin {
    /// Whether it has a FuseSoC core, as RTL does and a netlist does not.
    pub fn has_kit(&self) -> bool {
        let mut names = self.kit.as_array().into_iter().flatten().map(|file| file["name"].as_str());
        names.any(|name| name.is_some_and(|name| name.ends_with(".core")))
    }
}

fn first_revision() -> Option<u32> {
    Some(FIRST_REVISION)
}

/// `None` without a manifest. If one is damaged, [`read`](super::read()) says how.
pub fn origin(folder: &Path) -> Option<Origin> {
    serde_json::from_str(&read_text(&folder.join(MANIFEST)).ok()?).ok()
}
