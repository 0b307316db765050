//! The Verilog that a tool is given.

use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::{EdaError, Job, Program};

/// Verilog files in the order of compilation, and the name of their top module.
#[derive(Clone, Debug)]
pub struct Sources {
    top: String,
    folder: PathBuf,
    files: Vec<PathBuf>,
    preprocessor_flags: Vec<OsString>,
    /// Keeps the files of [`Sources::from_texts`] on disk.
    _temporary: Option<Arc<TempDir>>,
}

impl Sources {
    /// Files on disk. Relative paths, here and in `` `include ``, start from `folder`.
    pub fn from_files(
        top: &str,
        folder: impl AsRef<Path>,
        files: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Self, EdaError> {
        if !is_identifier(top) {
            return Err(EdaError::BadInput(format!("`{top}` is not a Verilog module name")));
        }
        let folder = path::absolute(&folder).map_err(EdaError::at(&folder))?;
        // The leading `./` keeps a name such as `-x.v` from being read as an option.
        let files: Vec<_> = files.into_iter().map(|file| Path::new(".").join(file)).collect();
        if files.is_empty() {
            return Err(EdaError::BadInput(format!("no Verilog file was given for `{top}`")));
        }
        for file in &files {
            let path: PathBuf = folder.join(file).components().collect();
            fs::File::open(&path).map_err(EdaError::at(&path))?;
        }
        let top = top.to_owned();
        Ok(Self { top, folder, files, preprocessor_flags: Vec::new(), _temporary: None })
    }

    /// Pairs of a file name and its text.
    pub fn from_texts(
        top: &str,
        texts: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self, EdaError> {
        let folder = temporary_folder()?;
        let mut names = Vec::new();
        for (name, text) in texts {
            let name = name.as_ref().to_owned();
            if name.contains('/') || names.contains(&name) {
                let problem = format!("`{name}` must be a plain file name, and given once");
                return Err(EdaError::BadInput(problem));
            }
            let path = folder.path().join(&name);
            fs::write(&path, text.as_ref()).map_err(EdaError::at(&path))?;
            names.push(name);
        }
        let sources = Self::from_files(top, folder.path(), names)?;
        Ok(Self { _temporary: Some(Arc::new(folder)), ..sources })
    }

    /// Adds a folder in which `` `include `` looks.
    pub fn add_include_folder(&mut self, folder: impl AsRef<Path>) {
        let mut flag = OsString::from("-I");
        flag.push(Path::new(".").join(folder));
        self.preprocessor_flags.push(flag);
    }

    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    pub fn add_define(&mut self, definition: &str) -> Result<(), EdaError> {
        if !definition.split('=').next().is_some_and(is_identifier) {
            return Err(EdaError::BadInput(format!("`{definition}` is not NAME or NAME=VALUE")));
        }
        self.preprocessor_flags.push(format!("-D{definition}").into());
        Ok(())
    }

    /// The name of the top module.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// Has Verilator write the sources to `output` as one file with every include and macro
    /// expanded. Messages about that file still name the original files and lines.
    pub fn preprocess(&self, verilator: &Program, output: &Path) -> Job {
        self.give_to(verilator.job().args(["-E", "--relative-includes"])).stdout_to(output)
    }

    /// Appends the arguments that Verilator and Icarus both understand.
    pub(crate) fn give_to(&self, job: Job) -> Job {
        self.give_files_to(job.args(&self.preprocessor_flags))
    }

    pub(crate) fn give_files_to(&self, job: Job) -> Job {
        job.in_folder(&self.folder).args(&self.files)
    }

    pub(crate) fn preprocessor_flags(&self) -> &[OsString] {
        &self.preprocessor_flags
    }
}

pub(crate) fn temporary_folder() -> Result<TempDir, EdaError> {
    TempDir::with_prefix("flitforge-").map_err(EdaError::at(std::env::temp_dir()))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
