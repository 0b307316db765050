//! Where a path leads.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Equal for all names of one file, also of one that is still to be made.
#[derive(PartialEq, Eq)]
pub(crate) struct Identity {
    device: u64,
    inode: u64,
    /// The way from that inode on, for a file that does not exist.
    rest: PathBuf,
}

impl Identity {
    pub fn of(path: &Path) -> Option<Self> {
        let path = std::path::absolute(follow_links(path)).ok()?;
        path.ancestors().find_map(|known| {
            let (found, rest) = (known.metadata().ok()?, path.strip_prefix(known).ok()?);
            Some(Self { device: found.dev(), inode: found.ino(), rest: rest.to_owned() })
        })
    }
}

/// The end of a chain of symbolic links, which need not exist. An open descriptor is an end.
pub(crate) fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| {
        let target = link.read_link().ok().filter(|_| !is_descriptor(link))?;
        Some(folder_of(link).join(target))
    };
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(MOST_LINKS + 1).last().unwrap_or_default()
}

/// As `/dev/fd/3` is: the shell has opened that file, and may have meant it to be added to.
pub(crate) fn is_descriptor(path: &Path) -> bool {
    folder_of(path).canonicalize().is_ok_and(|folder| folder.starts_with("/proc"))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
