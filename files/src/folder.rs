//! A folder of outputs.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::scratch::{self, PRIVATE};
use crate::writer::Role;
use crate::{OutputFile, WriteError, Writer};

/// A folder that a [`Writer`] has allowed. It may not exist yet.
#[derive(Clone, Debug)]
pub struct OutputFolder {
    path: PathBuf,
    writer: Writer,
}

impl Writer {
    /// As [`claim`](Writer::claim), for a folder that need not exist yet.
    pub fn into_folder(mut self, path: &Path) -> Result<OutputFolder, WriteError> {
        self.take(path, Role::Replaced)?;
        OutputFolder::at(path, self)
    }
}

impl OutputFolder {
    fn at(path: &Path, writer: Writer) -> Result<Self, WriteError> {
        let nearest = path.ancestors().find(|place| place.symlink_metadata().is_ok());
        let rehearsal = match nearest.unwrap_or(Path::new(".")) {
            folder if folder.is_dir() => scratch::file_in(folder, PRIVATE).map(drop),
            _ => Err(ErrorKind::NotADirectory.into()),
        };
        rehearsal.map_err(WriteError::at(path))?;
        Ok(Self { path: path.to_owned(), writer })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses what [`file`](Self::file) would, and two names of one file. Nothing is changed.
    pub fn check(&self, names: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), WriteError> {
        let mut writer = self.writer.clone();
        let mut names = names.into_iter().filter(|_| self.path.exists());
        names.try_for_each(|name| writer.claim(&self.path.join(name)).map(drop))
    }

    /// Makes the folder, and those above it.
    pub fn create(&self) -> Result<(), WriteError> {
        fs::create_dir_all(&self.path).map_err(WriteError::at(&self.path))
    }

    /// Other runs wait here while the result is kept, so that no two mix their files. A folder
    /// that does not exist, or is on a file system that cannot lock, goes without.
    #[must_use]
    pub fn take_turn(&self) -> Option<File> {
        File::open(&self.path).and_then(|folder| folder.lock().map(|()| folder)).ok()
    }

    /// [Claims](Writer::claim) a file in the folder, which must exist by now.
    pub fn file(&self, name: &str) -> Result<OutputFile, WriteError> {
        self.writer.clone().claim(&self.path.join(name))
    }
}
