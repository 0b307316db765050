//! All that goes into a folder.

use crate::Design;

/// All that goes into a folder.
#[derive(Debug)]
pub struct Package<'a, C> {
    /// The modules.
    pub design: &'a Design,
    /// For the manifest.
    pub config: &'a C,
    /// For the manifest, if the design has revisions.
    pub revision: Option<u32>,
    /// The name and text of some register maps (`.h`, `.rdl`) and files for other flows (`.core`,
    /// `.sdc`, `.veo`, `.md`, `.lib`, `.tcl`).
    pub extras: &'a [(String, String)],
}
