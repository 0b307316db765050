//! `manifest.json`: what was generated, and proof of which files are ours.

use std::path::Path;

use flitforge_files::text_of;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{FILE_LIST, FolderError, Package};
use crate::Memory;

const FORMAT: u64 = 1;
const REGISTER_MAPS: &[&str] = &[".h", ".rdl"];
const KIT: &[&str] = &[".core", ".sdc", ".veo", ".md", ".lib", ".tcl"];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    format: u64,
    /// Always written, since to lack it is to be of the first revision.
    revision: Option<u32>,
    pub top: String,
    pub config: Value,
    memories: Vec<Memory>,
    #[serde(default)]
    partitions: Vec<String>,
    pub files: Vec<Fingerprint>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    register_maps: Vec<Fingerprint>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    kit: Vec<Fingerprint>,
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

    pub fn names_a_module(&self) -> bool {
        self.is_identifier_and(".v")
    }

    pub fn names_an_extra(&self) -> bool {
        REGISTER_MAPS.iter().chain(KIT).any(|extension| self.is_identifier_and(extension))
    }

    /// Such a name cannot lead out of the folder.
    fn is_identifier_and(&self, extension: &str) -> bool {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.name
            .strip_suffix(extension)
            .is_some_and(|stem| !stem.is_empty() && stem.chars().all(is_word))
    }
}

impl Manifest {
    pub fn of(
        &Package { design, extras, revision, .. }: &Package<impl Serialize>,
        config: Value,
    ) -> Self {
        let extras = extras.iter().map(|(name, text)| Fingerprint::of(name, text));
        let (register_maps, kit) =
            extras.partition(|file| REGISTER_MAPS.iter().any(|end| file.name.ends_with(end)));
        Self {
            format: FORMAT,
            revision,
            top: design.top.clone(),
            config,
            memories: design.memories.clone(),
            partitions: design.partitions.clone(),
            files: design
                .files
                .iter()
                .map(|file| Fingerprint::of(&file.name, &file.text))
                .collect(),
            register_maps,
            kit,
        }
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, FolderError> {
        let foreign =
            |why| FolderError::new(path, format!("is not a manifest that flitforge wrote ({why})"));
        let json: Value = serde_json::from_str(&text_of(bytes)).map_err(foreign)?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format != FORMAT) {
            let problem = format!("has format {format}, and this flitforge knows only {FORMAT}");
            return Err(FolderError::new(path, problem));
        }
        let manifest: Self = serde_json::from_value(json).map_err(foreign)?;
        manifest.check_names(path)?;
        Ok(manifest)
    }

    pub fn check_names(&self, path: &Path) -> Result<(), FolderError> {
        let module = self.files.iter().find(|file| !file.names_a_module());
        let extra = self.extras().find(|file| !file.names_an_extra());
        match module.map(|file| (file, "module")).or(extra.map(|file| (file, "companion"))) {
            Some((Fingerprint { name, .. }, what)) => {
                Err(FolderError::new(path, format!("`{name}` is not the file name of a {what}")))
            }
            None => Ok(()),
        }
    }

    fn extras(&self) -> impl Iterator<Item = &Fingerprint> {
        self.register_maps.iter().chain(&self.kit)
    }

    /// The text of the `files.f` that goes with this manifest.
    pub fn file_list(&self) -> String {
        self.files.iter().flat_map(|file| [&file.name, "\n"]).collect()
    }

    /// Every file that was written beside this manifest.
    pub fn companions(&self) -> impl Iterator<Item = Fingerprint> {
        let listed = self.files.iter().chain(self.extras()).cloned();
        listed.chain([Fingerprint::of(FILE_LIST, self.file_list())])
    }
}
