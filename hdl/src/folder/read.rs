//! Works out which Verilog a user means by a folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use flitforge_files::text_of;
use serde_json::Value;
use walkdir::WalkDir;

use super::file_list::{FileList, Start};
use super::manifest::{Fingerprint, Manifest};
use super::{FILE_LIST, FolderError, JOURNAL, MANIFEST, if_present};

const VERILOG_EXTENSIONS: [&str; 4] = ["v", "sv", "vg", "gv"];

/// Verilog on disk: a generated folder, an edited copy of one, or a netlist.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Folder {
    /// Where the other paths start from.
    pub path: PathBuf,
    /// The top module, if there is a manifest.
    pub top: Option<String>,
    /// The configuration that was generated, if there is a manifest.
    pub config: Option<Value>,
    /// The files to compile, in order. A module that two of them define must be refused: either
    /// could be the one that the user means.
    pub files: Vec<PathBuf>,
    /// Those of `files` that the user edited or added.
    pub own_files: Vec<PathBuf>,
    /// Where `` `include `` looks, by the list of files.
    pub include_folders: Vec<PathBuf>,
    /// Macros as `NAME` or `NAME=VALUE`, by the list of files.
    pub defines: Vec<String>,
}

/// Reads a folder, a simulator's list of files (`.f`, `.F`, `.flist` or `.vc`), or a single Verilog file.
///
/// The sources of a list are exactly what it names. Its relative paths start from its folder or
/// from the working folder, and must not lead to different files from the two.
///
/// Those of a folder are the files that `files.f` names and all other Verilog in or below the folder, so
/// that nothing which the user added is passed over. Only two kinds of file are left out: an
/// unedited generated one that was taken off `files.f`, and one that another includes.
pub fn read(path: impl AsRef<Path>) -> Result<Folder, FolderError> {
    let path = path.as_ref();
    let path = &std::path::absolute(path).map_err(FolderError::at(path))?;
    if path.metadata().map_err(FolderError::at(path))?.is_file()
        && let (Some(folder), Some(name)) = (path.parent(), path.file_name())
    {
        let list = match FileList::has_its_extension(path) {
            true => read_alone(path)?,
            false => FileList::of(folder, vec![name.into()]),
        };
        return Ok(assemble(None, list));
    }
    if path.join(JOURNAL).exists() {
        return Err(FolderError::new(path, "is half written: generate it again"));
    }

    let manifest = path.join(MANIFEST);
    let bytes = if_present(&manifest, fs::read(&manifest))?;
    let manifest = bytes.map(|bytes| Manifest::parse(&manifest, &bytes)).transpose()?;
    let generated = manifest.as_ref().map_or(&[][..], |manifest| &manifest.files);
    let names = path.join(FILE_LIST);
    let mut list = match if_present(&names, names.metadata())? {
        Some(_) => FileList::read(&names, Start::ItsFolder)?,
        None => FileList::of(path, generated.iter().map(|it| PathBuf::from(&it.name)).collect()),
    };

    // A generated file may be deleted in favour of another; if it is missed, the compiler says so.
    let is_generated = |file: &Path| generated.iter().any(|ours| file == Path::new(&ours.name));
    list.files.retain(|file| !is_generated(file) || path.join(file).symlink_metadata().is_ok());
    list.files = with_unlisted(path, list.files, generated)?;
    if list.files.is_empty() {
        return Err(FolderError::new(path, "holds no Verilog file"));
    }
    Ok(assemble(manifest, list))
}

fn read_alone(path: &Path) -> Result<FileList, FolderError> {
    let list = FileList::read(path, Start::ItsOrWorkingFolder)?;
    for file in list.files.iter().map(|file| list.folder.join(file)) {
        file.metadata().map_err(FolderError::at(&file))?;
    }
    match list.files.is_empty() {
        true => Err(FolderError::new(path, "names no Verilog file")),
        false => Ok(list),
    }
}

fn assemble(manifest: Option<Manifest>, list: FileList) -> Folder {
    let FileList { folder: path, files, include_folders, defines, .. } = list;
    let generated = manifest.as_ref().map_or(&[][..], |manifest| &manifest.files);
    let is_own = |file: &&PathBuf| {
        !fs::read(path.join(file)).is_ok_and(|bytes| is_unedited(file, bytes, generated))
    };
    let own_files = files.iter().filter(is_own).cloned().collect();
    let (top, config) = manifest.map(|manifest| (manifest.top, manifest.config)).unzip();
    Folder { path, top, config, files, own_files, include_folders, defines }
}

fn is_unedited(file: &Path, bytes: Vec<u8>, generated: &[Fingerprint]) -> bool {
    generated.contains(&Fingerprint::of(&file.to_string_lossy(), bytes))
}

/// Unlisted files come first, so that macros which they define take effect.
fn with_unlisted(
    folder: &Path,
    listed: Vec<PathBuf>,
    generated: &[Fingerprint],
) -> Result<Vec<PathBuf>, FolderError> {
    let mut seen = HashSet::new();
    let mut included = HashSet::new();
    // Returns the contents of a file on the first visit to it, under whichever name.
    let mut visit = |file: &Path| -> Result<_, FolderError> {
        let path = folder.join(file);
        if !seen.insert(path.canonicalize().map_err(FolderError::at(&path))?) {
            return Ok(None);
        }
        let bytes = fs::read(&path).map_err(FolderError::at(&path))?;
        let text = text_of(&bytes);
        included.extend(includes(&text).flat_map(|name| folder.join(name).canonicalize()));
        Ok(Some(bytes))
    };
    for file in &listed {
        visit(file)?;
    }
    let mut files = Vec::new();
    for file in verilog_below(folder) {
        let file = file?;
        if visit(&file)?.is_some_and(|bytes| !is_unedited(&file, bytes, generated)) {
            files.push(file);
        }
    }
    files.retain(|file| !folder.join(file).canonicalize().is_ok_and(|at| included.contains(&at)));
    files.extend(listed);
    Ok(files)
}

/// The names in `` `include "NAME" `` lines.
fn includes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.trim_start().strip_prefix("`include")?.split('"').nth(1))
}

pub(super) fn verilog_below(folder: &Path) -> impl Iterator<Item = Result<PathBuf, FolderError>> {
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(|entry| !is_hidden(entry.path()));
    entries.filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_file() && is_verilog(entry.path()) => {
            entry.path().strip_prefix(folder).ok().map(|file| Ok(file.to_owned()))
        }
        Ok(_) => None,
        // A link to nowhere matters only if it was meant to be a source.
        Err(error) if error.path().is_some_and(|at| !at.exists() && !is_verilog(at)) => None,
        Err(error) => Some(Err(FolderError::new(folder, error))),
    })
}

/// Hidden files and folders belong to editors and version control.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_verilog(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    !is_hidden(path) && VERILOG_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
