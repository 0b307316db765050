//! What is known of a block before its `update` is followed.

use super::signal::SignalInfo;
use crate::netlist::{DefinitionId, Path, Reset};

/// The fields of one block.
#[derive(Default)]
pub(super) struct Scope {
    pub signals: Vec<SignalInfo>,
    pub parts: Vec<Part>,
}

/// A block inside another.
pub(super) struct Part {
    pub path: Path,
    pub kind: PartKind,
    pub ports: Vec<SignalInfo>,
}

pub(super) enum PartKind {
    Register { reset: Option<Reset> },
    Instance { definition: DefinitionId, is_inline: bool },
    Broadcast { name: &'static str, is_source: bool },
}

/// What `#[exportable]` has read from the source.
#[derive(Default)]
pub struct Source {
    pub block: String,
    pub file: &'static str,
    /// The folder of the file's package.
    pub package: &'static str,
    /// The doc comments of the `impl`, of the struct and of its fields.
    pub about: &'static str,
    pub contract: &'static str,
    pub field_docs: &'static [(&'static str, &'static str)],
    pub is_inline: bool,
    /// It has `#[hdl_gen]`, and so clocks its parts itself.
    pub is_plain: bool,
}

impl Source {
    /// The same wherever the package was built, although cargo gives a dependency's path in full.
    pub(super) fn portable_file(&self) -> String {
        let [file, package] = [self.file, self.package].map(std::path::Path::new);
        let inside = package.parent().and_then(|around| file.strip_prefix(around).ok());
        inside.unwrap_or(file).display().to_string()
    }

    pub(super) fn doc_of(&self, path: &Path) -> &'static str {
        let field = path.0.split('$').next();
        self.field_docs.iter().find(|(name, _)| Some(*name) == field).map_or("", |(_, doc)| doc)
    }
}
