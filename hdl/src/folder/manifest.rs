//! `manifest.json`: what was generated, and proof of which files are ours.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{FILE_LIST, FolderError};
use crate::{Design, Memory};

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    format: u64,
    pub top: String,
    pub config: Value,
    memories: Vec<Memory>,
    pub files: Vec<Fingerprint>,
}

/// A file with certain contents.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fingerprint {
    pub name: String,
    sha256: String,
}

impl Fingerprint {
    pub fn of(name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self { name: name.to_owned(), sha256: format!("{:x}", Sha256::digest(contents)) }
    }

    /// Whether the name is `IDENTIFIER.v`, and so cannot lead out of the folder.
    pub fn names_a_module(&self) -> bool {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.name
            .strip_suffix(".v")
            .is_some_and(|stem| !stem.is_empty() && stem.chars().all(is_word))
    }
}

impl Manifest {
    pub fn of(design: &Design, config: Value) -> Self {
        Self {
            format: FORMAT,
            top: design.top.clone(),
            config,
            memories: design.memories.clone(),
            files: design
                .files
                .iter()
                .map(|file| Fingerprint::of(&file.name, &file.text))
                .collect(),
        }
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, FolderError> {
        let foreign =
            |why| FolderError::new(path, format!("is not a manifest that flitforge wrote ({why})"));
        let json: Value = serde_json::from_slice(bytes).map_err(foreign)?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format != FORMAT) {
            let problem = format!("has format {format}, and this flitforge knows only {FORMAT}");
            return Err(FolderError::new(path, problem));
        }
        let manifest: Self = serde_json::from_value(json).map_err(foreign)?;
        manifest.check_names(path)?;
        Ok(manifest)
    }

    pub fn check_names(&self, path: &Path) -> Result<(), FolderError> {
        match self.files.iter().find(|file| !file.names_a_module()) {
            Some(Fingerprint { name, .. }) => {
                Err(FolderError::new(path, format!("`{name}` is not the file name of a module")))
            }
            None => Ok(()),
        }
    }

    /// The text of the `files.f` that goes with this manifest.
    pub fn file_list(&self) -> String {
        self.files.iter().flat_map(|file| [&file.name, "\n"]).collect()
    }

    /// Every file that was written beside this manifest.
    pub fn companions(&self) -> impl Iterator<Item = Fingerprint> {
        self.files.iter().cloned().chain([Fingerprint::of(FILE_LIST, self.file_list())])
    }
}
