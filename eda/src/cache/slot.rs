//! The files that belong to one key, and the lock that guards them.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::CacheKey;
use crate::EdaError;

/// `KEY` is the finished build, `KEY.partial` one that is being made or removed, and `KEY.lock` is
/// locked shared to use the build and exclusively to change it. Locks die with their process.
pub(super) struct Slot {
    pub finished: PathBuf,
    partial: PathBuf,
    lock: PathBuf,
}

impl Slot {
    pub fn new(folder: &Path, name: &str) -> Self {
        let finished = folder.join(name);
        Self {
            partial: finished.with_extension("partial"),
            lock: finished.with_extension("lock"),
            finished,
        }
    }

    /// The slots in `folder`, and nothing else that lies there.
    pub fn all(folder: &Path) -> Vec<Self> {
        let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|at| at.file_name());
        let slots = names.filter_map(|name| {
            let key = name.to_str()?.strip_suffix(".lock")?;
            CacheKey::is_name(key).then(|| Self::new(folder, key))
        });
        slots.collect()
    }

    pub fn try_lock_shared(&self) -> Result<Option<File>, EdaError> {
        self.try_lock(File::try_lock_shared).map_err(EdaError::at(&self.lock))
    }

    pub fn try_lock_exclusive(&self) -> Result<Option<File>, EdaError> {
        self.try_lock(File::try_lock).map_err(EdaError::at(&self.lock))
    }

    fn try_lock(&self, lock: fn(&File) -> Result<(), TryLockError>) -> io::Result<Option<File>> {
        let file = File::options().read(true).append(true).create(true).open(&self.lock)?;
        match lock(&file) {
            // A lock file that was removed between opening and locking guards nothing.
            Ok(()) => Ok((file.metadata()?.nlink() > 0).then_some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Makes the build appear whole or not at all. Needs the exclusive lock.
    pub fn fill<E: From<EdaError>>(
        &self,
        build: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<(), E> {
        let prepared = remove_folder(&self.partial).and_then(|()| fs::create_dir(&self.partial));
        prepared.map_err(EdaError::at(&self.partial))?;
        let built = build(&self.partial)
            .and_then(|()| Ok(self.publish().map_err(EdaError::at(&self.finished))?));
        if built.is_err() {
            // The build's own error matters more, and the next sweep tries again.
            let _ = self.remove();
        }
        built
    }

    fn publish(&self) -> io::Result<()> {
        // Otherwise a power cut could leave a finished build with empty files.
        for file in files_in(&self.partial) {
            File::open(file.path())?.sync_all()?;
        }
        fs::rename(&self.partial, &self.finished)
    }

    /// Needs the exclusive lock.
    pub fn remove(&self) -> io::Result<()> {
        remove_folder(&self.partial)?;
        if self.finished.exists() {
            // Renamed first, so that a kill cannot leave half of a finished build.
            fs::rename(&self.finished, &self.partial)?;
            remove_folder(&self.partial)?;
        }
        fs::remove_file(&self.lock)
    }

    pub fn last_used(&self) -> Option<SystemTime> {
        self.lock.metadata().and_then(|lock| lock.modified()).ok()
    }

    pub fn bytes(&self) -> u64 {
        files_in(&self.finished).flat_map(|file| file.metadata()).map(|file| file.len()).sum()
    }
}

fn files_in(folder: &Path) -> impl Iterator<Item = walkdir::DirEntry> {
    WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file())
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
