//! The name of a build.

use std::env::consts::{ARCH, OS};

use sha2::{Digest, Sha256};

/// A hash of everything that a build reads: sources, flags and tools.
#[derive(Clone, Debug)]
#[must_use]
pub struct CacheKey(Sha256);

impl CacheKey {
    /// Starts the key of one `kind` of build, for this processor and operating system.
    pub fn new(kind: &str) -> Self {
        Self(Sha256::new()).with(kind).with(ARCH).with(OS)
    }

    /// Adds an input.
    pub fn with(self, input: impl AsRef<[u8]>) -> Self {
        // The length tells ("ab", "c") from ("a", "bc").
        let input = input.as_ref();
        Self(self.0.chain_update((input.len() as u64).to_le_bytes()).chain_update(input))
    }

    pub(super) fn name(&self) -> String {
        format!("{:x}", self.0.clone().finalize())
    }

    pub(super) fn is_name(text: &str) -> bool {
        text.len() == 2 * Sha256::output_size() && text.bytes().all(|c| c.is_ascii_hexdigit())
    }
}
