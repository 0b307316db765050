//! The Verilog that a tool is given.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use flitforge_files::{ScratchFolder, text_for_tools};
use path_clean::PathClean;

use crate::temporary::temporary_folder;
use crate::{EdaError, Job, Program};

/// Verilog files in the order of compilation, and the name of their top module.
#[derive(Clone, Debug)]
pub struct Sources {
    top: String,
    folder: PathBuf,
    files: Vec<PathBuf>,
    include_folders: Vec<PathBuf>,
    defines: Vec<String>,
    /// Keeps its own copies of files on disk.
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
        let (top, include_folders, defines) = Default::default();
        Ok(Self { top, folder, files, include_folders, defines, _temporary: None })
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
        self.include_folders.push(Path::new(".").join(folder));
    }

    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    pub fn add_define(&mut self, definition: &str) -> Result<(), EdaError> {
        if !definition.split('=').next().is_some_and(is_identifier) {
            return Err(EdaError::BadInput(format!("`{definition}` is not NAME or NAME=VALUE")));
        }
        self.defines.push(definition.to_owned());
        Ok(())
    }

    /// The same, as tools can read it. `inputs` are the files and all that they may include. If any
    /// needs decoding, all are copied in their layout, so that each finds the others' copies.
    pub fn decoded(self, inputs: &[PathBuf]) -> Result<Self, EdaError> {
        // One that cannot be read may be no input after all. If it is, the tool says so.
        let texts = inputs.iter().filter_map(|input| Some((input, text_for_tools(input).ok()?)));
        let texts = Vec::from_iter(texts);
        if texts.iter().all(|(_, text)| text.is_none()) {
            return Ok(self);
        }
        let mirror = temporary_folder()?;
        // A clean path has no `..` that could lead out of the mirror.
        let copy_of = |path: &Path| {
            mirror.path().join(PathBuf::from_iter(self.folder.join(path).clean().iter().skip(1)))
        };
        for (input, text) in texts {
            let copy = copy_of(&path::absolute(input).map_err(EdaError::at(input))?);
            let written = fs::create_dir_all(copy.with_file_name("")).and_then(|()| match text {
                Some(text) => fs::write(&copy, text),
                None => fs::read(input).and_then(|bytes| fs::write(&copy, bytes)),
            });
            written.map_err(EdaError::at(&copy))?;
        }
        let folder = copy_of(Path::new(""));
        fs::create_dir_all(&folder).map_err(EdaError::at(&folder))?;
        // By the user's own names where that can be, since messages repeat them.
        let name_of = |path: &PathBuf| {
            let copy = copy_of(path);
            copy.strip_prefix(&folder).map_or(copy.clone(), |name| Path::new(".").join(name))
        };
        // The originals come last, for a file whose name only macros put together.
        let originals = self.include_folders.iter().map(|include| self.folder.join(include));
        let originals = originals.chain([self.folder.clone()]);
        let include_folders = self.include_folders.iter().map(name_of).chain([".".into()]);
        let include_folders = include_folders.chain(originals).collect();
        let files = self.files.iter().map(name_of).collect();
        Ok(Self { folder, files, include_folders, _temporary: Some(mirror.into()), ..self })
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
        job.args(self.preprocessor_flags()).in_folder(&self.folder).args(&self.files)
    }

    /// Has Yosys read them first, with these flags for `read_verilog`. One `.sv` file makes all of
    /// them SystemVerilog.
    pub fn give_to_yosys(&self, job: Job, flags: &[&str]) -> Result<Job, EdaError> {
        let is_system_verilog =
            |file: &PathBuf| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("sv"));
        let mut words = vec![String::from("verilog")];
        words.extend(self.files.iter().any(is_system_verilog).then_some("-sv".into()));
        words.extend(flags.iter().map(|&flag| flag.into()));
        words.extend(self.preprocessor_flags().map(|flag| flag.to_string_lossy().into_owned()));
        // Yosys takes its reader's flags as one argument, which it splits at spaces.
        if let Some(flag) = words.iter().find(|flag| flag.contains(char::is_whitespace)) {
            return Err(EdaError::BadInput(format!("Yosys cannot take the space in `{flag}`")));
        }
        let files = self.files.iter().map(|file| yosys_pattern(file));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        Ok(job.args(["-f", &words.join(" ")]).in_folder(&self.folder).args(files))
    }

    fn preprocessor_flags(&self) -> impl Iterator<Item = OsString> {
        let includes = self.include_folders.iter().map(|folder| ("-I", folder.as_os_str()));
        let flags = includes.chain(self.defines.iter().map(|define| ("-D", define.as_ref())));
        flags.map(|(flag, value)| OsString::from_iter([flag.as_ref(), value]))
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
