//! An output, which is only ever seen whole.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;

use crate::WriteError;
use crate::place::{Identity, folder_of, follow_links, is_descriptor};
use crate::scratch::{self, PRIVATE};

pub(crate) const STANDARD_STREAMS: [&str; 2] = ["/dev/stdout", "/dev/stderr"];
const PLAIN: u32 = 0o666;
const EXECUTABLE: u32 = 0o777;

/// A file that a [`Writer`](crate::Writer) has allowed.
#[derive(Clone, Debug)]
pub struct OutputFile {
    /// As the user gave it.
    path: PathBuf,
    /// The plain file to replace, behind any links. A stream has none.
    target: Option<PathBuf>,
    mode_if_new: u32,
}

impl OutputFile {
    pub(crate) fn at(path: &Path) -> Self {
        let end = follow_links(path);
        let is_stream = is_descriptor(&end) || (end.exists() && !end.is_file());
        Self { path: path.to_owned(), target: (!is_stream).then_some(end), mode_if_new: PLAIN }
    }

    pub(crate) fn is_stream(&self) -> bool {
        self.target.is_none()
    }

    /// Meets what would stop a write, and changes nothing.
    pub(crate) fn rehearse(&self) -> io::Result<()> {
        // `Path` would pass over such an end.
        let names_a_folder =
            matches!(self.path.to_string_lossy().rsplit('/').next(), Some("" | "."));
        match self.path.metadata() {
            _ if names_a_folder => return Err(ErrorKind::IsADirectory.into()),
            Err(error) if error.kind() == ErrorKind::NotFound && !self.is_stream() => {}
            // Its reader would take the close for the end.
            Ok(found) if found.file_type().is_fifo() => {}
            _ if self.is_stream() => drop(self.open_stream()?),
            // A rename would pass over a file's write protection.
            _ => drop(File::options().write(true).open(&self.path)?),
        }
        self.scratch().map(drop)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same, as a script.
    pub fn executable(self) -> Self {
        Self { mode_if_new: EXECUTABLE, ..self }
    }

    /// Replaces the contents, in one step.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<(), WriteError> {
        write_together([(self, contents)])
    }

    /// Empties an earlier run's file, whose verdict must not stand if this run dies.
    pub fn clear(&self) -> Result<(), WriteError> {
        if self.target.as_deref().is_some_and(Path::exists) { self.write("") } else { Ok(()) }
    }

    /// For contents that come bit by bit.
    pub fn draft(&self) -> Result<Draft, WriteError> {
        Ok(Draft {
            file: self.scratch().map_err(WriteError::at(&self.path))?,
            output: self.clone(),
        })
    }

    /// For a journal, which grows in place.
    pub fn open_to_append(&self) -> Result<File, WriteError> {
        let file = File::options().append(true).create(true).open(&self.path);
        file.map_err(WriteError::at(&self.path))
    }

    fn scratch(&self) -> io::Result<NamedTempFile> {
        match &self.target {
            None => scratch::file_in(&env::temp_dir(), PRIVATE),
            Some(target) if target.exists() => scratch::file_in(folder_of(target), PRIVATE),
            Some(target) => scratch::file_in(folder_of(target), self.mode_if_new),
        }
    }

    fn open_stream(&self) -> io::Result<Box<dyn Write>> {
        // Opened anew, these would have an offset of their own, and what is printed would overlap.
        let identity = Identity::of(&self.path);
        Ok(match STANDARD_STREAMS.map(|name| Identity::of(Path::new(name)) == identity) {
            [true, _] => Box::new(io::stdout()),
            [_, true] => Box::new(io::stderr()),
            _ => Box::new(File::options().append(true).open(&self.path)?),
        })
    }
}

/// Replaces no file before all are on the disk, so that a full one leaves the old set.
pub fn write_together<'a>(
    files: impl IntoIterator<Item = (&'a OutputFile, impl AsRef<[u8]>)>,
) -> Result<(), WriteError> {
    let mut drafts = Vec::new();
    for (output, contents) in files {
        let draft = output.draft()?;
        let written = draft.file.as_file().write_all(contents.as_ref());
        written.and_then(|()| draft.settle()).map_err(WriteError::at(&output.path))?;
        drafts.push(draft);
    }
    drafts.into_iter().try_for_each(Draft::publish)
}

/// The next contents of an output. If it is dropped, the output stays as it was.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    output: OutputFile,
}

impl Draft {
    /// The file to fill. It may be opened, and begun anew, any number of times.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Puts it in the output's place.
    pub fn commit(self) -> Result<(), WriteError> {
        self.settle().map_err(WriteError::at(&self.output.path))?;
        self.publish()
    }

    fn settle(&self) -> io::Result<()> {
        let (file, Some(target)) = (self.file.as_file(), &self.output.target) else {
            return Ok(());
        };
        if let Ok(old) = fs::metadata(target) {
            // Only root may give a file away, and only a member may give it to a group.
            let _ = fchown(file, None, Some(old.gid()));
            let _ = fchown(file, Some(old.uid()), None);
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()
    }

    fn publish(self) -> Result<(), WriteError> {
        let Self { file, output } = self;
        let published = match &output.target {
            Some(target) => file.persist(target).map(drop).map_err(io::Error::from),
            None => output.open_stream().and_then(|mut stream| {
                io::copy(&mut file.reopen()?, &mut stream)?;
                stream.flush()
            }),
        };
        published.map_err(WriteError::at(&output.path))
    }
}
