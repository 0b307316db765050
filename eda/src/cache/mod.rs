//! A build cache that any number of threads and processes can share.

mod key;
mod slot;

use std::cmp::Reverse;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, thread};

pub use key::CacheKey;
use slot::Slot;

use crate::{Deadline, EdaError};

const DEFAULT_LIMIT_MIB: u64 = 2048;
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A folder of finished builds, each named by a hash of its inputs.
#[derive(Clone, Debug)]
pub struct Cache {
    builds: PathBuf,
    limit_bytes: u64,
}

/// A finished build. It is not evicted while this value lives.
#[derive(Debug)]
pub struct CacheEntry {
    folder: PathBuf,
    _lock: File,
}

impl CacheEntry {
    /// The folder with what the build left.
    pub fn path(&self) -> &Path {
        &self.folder
    }
}

impl Cache {
    /// The folder named by `FLITFORGE_CACHE`, else `flitforge` in the user's cache folder, limited
    /// to `FLITFORGE_CACHE_MIB` or 2 GiB.
    pub fn from_env() -> Result<Self, EdaError> {
        let folder = (variable("FLITFORGE_CACHE").map(PathBuf::from))
            .or_else(|| Some(Path::new(&variable("XDG_CACHE_HOME")?).join("flitforge")))
            .or_else(|| Some(env::home_dir()?.join(".cache/flitforge")))
            .ok_or_else(|| EdaError::BadInput("no home folder: set FLITFORGE_CACHE".into()))?;
        let mebibytes = match variable("FLITFORGE_CACHE_MIB") {
            None => DEFAULT_LIMIT_MIB,
            Some(text) => text.to_string_lossy().trim().parse().map_err(|_| {
                EdaError::BadInput(format!("FLITFORGE_CACHE_MIB: {text:?} is not a whole number"))
            })?,
        };
        Ok(Self::new(folder, mebibytes.saturating_mul(1 << 20)))
    }

    /// A cache in `folder`, which is created when it is first needed.
    pub fn new(folder: impl AsRef<Path>, limit_bytes: u64) -> Self {
        Self { builds: folder.as_ref().join("builds"), limit_bytes }
    }

    /// Where the cache is.
    pub fn folder(&self) -> &Path {
        self.builds.parent().expect("`new` has joined a name to it")
    }

    /// The build named by `key`. If there is none, `build` makes it in the empty folder that it is
    /// given, which is then moved; a failed build is not kept. If another thread or process is
    /// making it, this waits until `deadline`.
    pub fn get_or_build<E: From<EdaError>>(
        &self,
        key: &CacheKey,
        deadline: Deadline,
        mut build: impl FnMut(&Path) -> Result<(), E>,
    ) -> Result<CacheEntry, E> {
        let builds = fs::create_dir_all(&self.builds).and_then(|()| path::absolute(&self.builds));
        let slot = Slot::new(&builds.map_err(EdaError::at(&self.builds))?, &key.name());
        let mut grown = false;
        loop {
            if let Some(lock) = slot.try_lock_shared()?.filter(|_| slot.finished.exists()) {
                // Only the order of eviction depends on it, and only the file's owner may set it.
                let _ = lock.set_modified(SystemTime::now());
                if grown {
                    self.sweep();
                }
                return Ok(CacheEntry { folder: slot.finished, _lock: lock });
            }
            if let Some(_lock) = slot.try_lock_exclusive()?.filter(|_| !slot.finished.exists()) {
                slot.fill(&mut build)?;
                grown = true;
            } else if deadline.has_passed() {
                return Err(deadline.missed_by("another run's build of the same sources").into());
            } else {
                thread::sleep(LOCK_POLL_INTERVAL);
            }
        }
    }

    /// Removes what killed builds left, and the least recently used builds beyond the limit.
    fn sweep(&self) {
        let mut slots = Slot::all(&self.builds);
        slots.sort_by_cached_key(|slot| Reverse(slot.last_used()));
        let mut bytes = 0;
        for slot in slots {
            bytes += slot.bytes();
            let unwanted = || bytes > self.limit_bytes || !slot.finished.exists();
            // Asked again under the lock, as a build may have finished in between.
            if unwanted()
                && let Ok(Some(_lock)) = slot.try_lock_exclusive()
                && unwanted()
            {
                // What cannot be removed costs space, but must not fail a good build.
                let _ = slot.remove();
            }
        }
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}
