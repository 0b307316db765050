//! Temporary files that a later run clears away if this one is killed.
//!
//! Each is locked while it is in use. The kernel drops that lock however a process ends, so one that
//! can be locked is a leftover.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, io};

use tempfile::{Builder, NamedTempFile, TempDir};

const PREFIX: &str = ".flitforge-scratch-";
const RANDOM_LETTERS: usize = 8;
const FOLDER_EXTENSION: &str = "d";
pub(crate) const PRIVATE: u32 = 0o600;

/// A new file in `folder`, with the permissions `mode` less the umask.
pub(crate) fn file_in(folder: &Path, mode: u32) -> io::Result<NamedTempFile> {
    clear_leftovers(folder);
    let mut builder = Builder::new();
    builder.prefix(PREFIX).rand_bytes(RANDOM_LETTERS).permissions(Permissions::from_mode(mode));
    loop {
        // The name that `tempfile` adds to an error means nothing to a user.
        let file = builder.tempfile_in(folder).map_err(|error| error.kind())?;
        // Where a file system cannot lock, nothing is taken for a leftover either.
        let _ = file.as_file().lock();
        // Until it was locked, another run may have cleared it away.
        if file.path().try_exists()? {
            return Ok(file);
        }
    }
}

fn clear_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        let letters = name.to_str().and_then(|name| name.strip_prefix(PREFIX));
        if letters.is_some_and(|letters| letters.len() == RANDOM_LETTERS)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(&path)
            && file.try_lock_shared().is_ok()
        {
            // What cannot go yet, such as another user's, keeps the file by which it is found.
            let folder = path.with_extension(FOLDER_EXTENSION);
            if fs::remove_dir_all(&folder).is_ok() || !folder.exists() {
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// A folder in the system's temporary one, which goes with the value.
#[derive(Debug)]
pub struct ScratchFolder {
    folder: TempDir,
    /// Dropped last. It holds the lock, since that of a folder does not reach NFS's other clients.
    _owner: NamedTempFile,
}

impl ScratchFolder {
    /// Makes an empty one.
    pub fn new() -> io::Result<Self> {
        let owner = file_in(&env::temp_dir(), PRIVATE)?;
        let path = owner.path().with_extension(FOLDER_EXTENSION);
        let name = path.file_name().unwrap_or_default();
        Ok(Self { folder: Builder::new().prefix(name).rand_bytes(0).tempdir()?, _owner: owner })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
