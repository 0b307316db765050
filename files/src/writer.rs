//! Decides which files a command may write.

use std::path::{Path, PathBuf};

use crate::file::STANDARD_STREAMS;
use crate::place::Identity;
use crate::{OutputFile, WriteError};

/// Knows the files of one command. Only through it can an output be had.
#[derive(Clone, Debug, Default)]
pub struct Writer {
    /// By name, since a file that is replaced gets a new identity.
    taken: Vec<(PathBuf, Role)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Input,
    Replaced,
    /// A pipe, a device or a descriptor, which takes one text after another.
    Stream,
}

impl Writer {
    /// For a command that reads these files, or would if they existed.
    pub fn sparing(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let input = |path: &Path| (path.to_owned(), Role::Input);
        Self { taken: inputs.into_iter().map(|path| input(path.as_ref())).collect() }
    }

    /// Takes a file as an output, and leaves it as it is. Refuses an input, another output, and
    /// what cannot be written. So claim all outputs before any work, and before writing one.
    pub fn claim(&mut self, path: &Path) -> Result<OutputFile, WriteError> {
        let file = OutputFile::at(path);
        self.take(path, if file.is_stream() { Role::Stream } else { Role::Replaced })?;
        file.rehearse().map_err(WriteError::at(path))?;
        Ok(file)
    }

    /// [Claims](Self::claim) the file of an option, if that was given.
    pub fn claim_if_given(
        &mut self,
        path: &Option<PathBuf>,
    ) -> Result<Option<OutputFile>, WriteError> {
        path.as_deref().map(|path| self.claim(path)).transpose()
    }

    pub(crate) fn take(&mut self, path: &Path, role: Role) -> Result<(), WriteError> {
        let identity = Identity::of(path);
        let printed = STANDARD_STREAMS.map(|path| (PathBuf::from(path), Role::Stream));
        let clash = self.taken.iter().chain(&printed).find(|(other, other_role)| {
            let can_share = match (role, other_role) {
                (Role::Stream, Role::Stream) => true,
                // A terminal can be both read and written.
                (Role::Stream, Role::Input) => !other.is_file(),
                _ => false,
            };
            !can_share && identity.is_some() && Identity::of(other) == identity
        });
        if let Some((other, other_role)) = clash {
            let role = if *other_role == Role::Input { "an input" } else { "another output" };
            return Err(WriteError::Taken { path: path.to_owned(), role, other: other.clone() });
        }
        self.taken.push((path.to_owned(), role));
        Ok(())
    }
}
