//! The test plan: each promise of the manual, with what checks it. `docs/verification.md` has the keys.

use include_dir::{Dir, include_dir};
use serde::Deserialize;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/plan");

/// The promises of one page.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    pub format: u32,
    pub page: String,
    #[serde(default)]
    pub promises_nothing: Vec<String>,
    pub promise: Vec<Promise>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Promise {
    pub quote: String,
    pub cosim: Vec<String>,
    pub tests: Vec<String>,
    pub covers: Vec<String>,
    pub proofs: Vec<String>,
    pub unchecked: Option<String>,
}

pub fn pages() -> Vec<Page> {
    let pages = FILES.files().map(|file| toml::from_slice(file.contents()));
    pages.map(|page| page.expect("a test reads the plan")).collect()
}
