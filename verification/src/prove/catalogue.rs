//! What there is to prove: a TOML file and a harness for each proof.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use flitforge_eda::EdaError;
use flitforge_files::read_text;
use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::Error;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/proofs");

pub struct Catalogue {
    pub proofs: BTreeMap<String, Proof>,
    /// Every file, by its name.
    files: BTreeMap<String, String>,
}

/// `docs/proofs.md` explains the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    pub format: u32,
    pub subject: String,
    pub harness: Vec<String>,
    pub method: Method,
    #[serde(rename = "size")]
    pub sizes: Vec<Size>,
    #[serde(rename = "property")]
    pub properties: Vec<Property>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
pub enum Method {
    /// Over this many cycles.
    Induction(usize),
    Pdr,
    /// The file with the properties and covers.
    Smt(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Size {
    /// For the generator, each as `KEY=VALUE`. They are macros too.
    #[serde(default)]
    pub set: Vec<String>,
    /// More macros.
    #[serde(default)]
    pub define: Vec<String>,
    /// In the place of the proof's.
    pub subject: Option<String>,
    #[serde(default)]
    pub slow: bool,
    /// For SMT: each value of `case` below this is solved by itself.
    #[serde(default)]
    pub cases: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Property {
    pub name: String,
    pub says: String,
    pub cover: String,
    pub mutant: Mutant,
}

/// A fault in the subject of the first size.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "a mutant has `block`, `signal` and `becomes`, or `module`, `old` and `new`")]
pub enum Mutant {
    /// In the netlist, as a [`Fault`](flitforge_hdl::faults::Fault).
    Signal { block: String, signal: String, becomes: String },
    /// In the Verilog.
    Text { module: String, old: String, new: String },
}

impl Catalogue {
    pub fn built_in() -> Result<Self, Error> {
        let files = BUILT_IN
            .files()
            .filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)));
        Self::of(files.map(|(name, text)| (name.to_owned(), text.to_owned())).collect())
    }

    pub fn in_folder(folder: &Path) -> Result<Self, Error> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(folder).map_err(EdaError::at(folder))? {
            let path = entry.map_err(EdaError::at(folder))?.path();
            let is_wanted = path
                .extension()
                .is_some_and(|end| ["toml", "sv", "v", "smt2"].iter().any(|known| end == *known));
            if let Some(name) = path.file_name().filter(|_| is_wanted) {
                let text = read_text(&path).map_err(EdaError::at(&path))?;
                files.insert(name.to_string_lossy().into_owned(), text);
            }
        }
        Self::of(files)
    }

    fn of(files: BTreeMap<String, String>) -> Result<Self, Error> {
        let mut proofs = BTreeMap::new();
        for (file, text) in &files {
            let Some(name) = file.strip_suffix(".toml") else { continue };
            let bad = |problem: &str| Error::BadInput(format!("{file}: {problem}"));
            let proof: Proof = toml::from_str(text).map_err(|error| bad(&error.to_string()))?;
            if proof.format != 1 {
                return Err(bad("`format` must be 1; a later one needs a later flitforge"));
            }
            if proof.sizes.is_empty() || proof.properties.is_empty() {
                return Err(bad("a proof needs a size and a property"));
            }
            proofs.insert(name.to_owned(), proof);
        }
        Ok(Self { proofs, files })
    }

    pub fn file(&self, name: &str) -> Result<&str, Error> {
        let missing = || Error::BadInput(format!("there is no file `{name}` among the proofs"));
        self.files.get(name).map(String::as_str).ok_or_else(missing)
    }
}

impl Size {
    /// As `NAME=VALUE`.
    pub fn macros(&self) -> impl Iterator<Item = (String, &str)> {
        let pairs = self
            .set
            .iter()
            .chain(&self.define)
            .map(|each| each.split_once('=').unwrap_or((each, "1")));
        pairs.map(|(name, value)| (name.trim().to_uppercase(), value.trim()))
    }

    pub fn name(&self) -> String {
        let shown =
            if self.set.is_empty() && self.subject.is_none() { &self.define } else { &self.set };
        Vec::from_iter(self.subject.iter().chain(shown).map(String::as_str)).join(" ")
    }
}
