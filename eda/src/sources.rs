//! The Verilog that a tool is given.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use flitforge_files::ScratchFolder;

use crate::temporary::temporary_folder;
use crate::{EdaError, Job, Program};

/// Verilog files in the order of compilation, and the name of their top module.
#[derive(Clone, Debug)]
pub struct Sources {
    top: String,
    folder: PathBuf,
    files: Vec<PathBuf>,
    preprocessor_flags: Vec<OsString>,
    /// Keeps the files of [`Sources::from_texts`] on disk.
    _temporary: Option<Arc<ScratchFolder>>,
}

impl Sources {
    /// Files on disk. Relative paths, here and in `` `include ``, start from `folder`.
    pub fn from_files(
        top: &str,
        folder: impl AsRef<Path>,
        files: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Self, EdaError> {
        Self::without_top(folder, files)?.with_top(top)
    }

    /// As [`from_files`](Self::from_files), where the top module is still to be found.
    pub fn without_top(
        folder: impl AsRef<Path>,
        files: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Self, EdaError> {
        let folder = path::absolute(&folder).map_err(EdaError::at(&folder))?;
        // The leading `./` keeps a name such as `-x.v` from being read as an option.
        let files: Vec<_> = files.into_iter().map(|file| Path::new(".").join(file)).collect();
        if files.is_empty() {
            return Err(EdaError::BadInput("no Verilog file was given".into()));
        }
        for file in &files {
            let path: PathBuf = folder.join(file).components().collect();
            fs::File::open(&path).map_err(EdaError::at(&path))?;
        }
        let (top, preprocessor_flags) = Default::default();
        Ok(Self { top, folder, files, preprocessor_flags, _temporary: None })
    }

    /// The same files, with this top module.
    pub fn with_top(self, top: &str) -> Result<Self, EdaError> {
        check_module_name(top)?;
        Ok(Self { top: top.to_owned(), ..self })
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

    /// The name of the top module, or nothing if none was given.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// Has Verilator write the sources to `output` as one file with every include and macro
    /// expanded. Messages about that file still name the original files and lines.
    pub fn preprocess(&self, verilator: &Program, output: &Path) -> Job {
        self.give_to(verilator.job().args(["-E", "--relative-includes"])).stdout_to(output)
    }

    /// Appends the arguments that Verilator and Icarus both understand.
    pub fn give_to(&self, job: Job) -> Job {
        job.args(&self.preprocessor_flags).in_folder(&self.folder).args(&self.files)
    }

    /// Has Yosys read them first, with these flags for `read_verilog`. One `.sv` file makes all of
    /// them SystemVerilog.
    pub fn give_to_yosys(&self, job: Job, flags: &[&str]) -> Result<Job, EdaError> {
        let is_system_verilog =
            |file: &PathBuf| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("sv"));
        let mut words = vec!["verilog".into()];
        words.extend(self.files.iter().any(is_system_verilog).then_some("-sv".into()));
        words.extend(flags.iter().map(|&flag| flag.into()));
        words.extend(self.preprocessor_flags.iter().map(|flag| flag.to_string_lossy()));
        // Yosys takes its reader's flags as one argument, which it splits at spaces.
        if let Some(flag) = words.iter().find(|flag| flag.contains(char::is_whitespace)) {
            return Err(EdaError::BadInput(format!("Yosys cannot take the space in `{flag}`")));
        }
        let files = self.files.iter().map(|file| yosys_pattern(file));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        Ok(job.args(["-f", &words.join(" ")]).in_folder(&self.folder).args(files))
    }
}

/// Yosys takes a file's name as a pattern, and would read `a1.v` in place of `a[1].v`.
fn yosys_pattern(file: &Path) -> Result<OsString, EdaError> {
    let mut pattern = Vec::new();
    for &byte in file.as_os_str().as_bytes() {
        match byte {
            // It puts the name into the Verilog, where what follows the break would be code.
            b'\n' => {
                let problem = format!("Yosys cannot take the line break in the name {file:?}");
                return Err(EdaError::BadInput(problem));
            }
            b'*' | b'?' | b'[' | b'\\' => pattern.extend([b'\\', byte]),
            _ => pattern.push(byte),
        }
    }
    Ok(OsString::from_vec(pattern))
}

fn check_module_name(name: &str) -> Result<(), EdaError> {
    match is_identifier(name) {
        true => Ok(()),
        false => Err(EdaError::BadInput(format!("`{name}` is not a Verilog module name"))),
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
