//! Works out which Verilog a user means by a folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use super::file_list::FileList;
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
    /// Where `` `include `` looks, by `files.f`.
    pub include_folders: Vec<PathBuf>,
    /// Macros as `NAME` or `NAME=VALUE`, by `files.f`.
    pub defines: Vec<String>,
}

/// Reads a folder, or takes a single Verilog file alone.
///
/// The sources are the files that `files.f` names and all other Verilog in or below the folder, so
/// that nothing which the user added is passed over. Only two kinds of file are left out: an
/// unedited generated one that was taken off `files.f`, and one that another includes.
pub fn read(path: impl AsRef<Path>) -> Result<Folder, FolderError> {
    let path = path.as_ref();
    let path = &std::path::absolute(path).map_err(FolderError::at(path))?;
    if path.metadata().map_err(FolderError::at(path))?.is_file()
        && let (Some(folder), Some(name)) = (path.parent(), path.file_name())
    {
        return Ok(assemble(folder, None, FileList { files: vec![name.into()], ..<_>::default() }));
    }
    if path.join(JOURNAL).exists() {
        return Err(FolderError::new(path, "is half written: generate it again"));
    }

    let manifest = parse_if_present(&path.join(MANIFEST), Manifest::parse)?;
    let generated = manifest.as_ref().map_or(&[][..], |manifest| &manifest.files);
    let list = parse_if_present(&path.join(FILE_LIST), |path, bytes| {
        FileList::parse(path, &String::from_utf8_lossy(bytes))
    })?;
    let mut list = list.unwrap_or_else(|| FileList {
        files: generated.iter().map(|file| PathBuf::from(&file.name)).collect(),
        ..FileList::default()
    });

    // A generated file may be deleted in favour of another; if it is missed, the compiler says so.
    let is_generated = |file: &Path| generated.iter().any(|ours| file == Path::new(&ours.name));
    list.files.retain(|file| !is_generated(file) || path.join(file).symlink_metadata().is_ok());
    list.files = with_unlisted(path, list.files, generated)?;
    if list.files.is_empty() {
        return Err(FolderError::new(path, "holds no Verilog file"));
    }
    Ok(assemble(path, manifest, list))
}

fn assemble(path: &Path, manifest: Option<Manifest>, list: FileList) -> Folder {
    let FileList { files, include_folders, defines } = list;
    let generated = manifest.as_ref().map_or(&[][..], |manifest| &manifest.files);
    let is_own = |file: &&PathBuf| {
        !fs::read(path.join(file)).is_ok_and(|bytes| is_unedited(file, bytes, generated))
    };
    let own_files = files.iter().filter(is_own).cloned().collect();
    let (top, config) = manifest.map(|manifest| (manifest.top, manifest.config)).unzip();
    Folder { path: path.to_owned(), top, config, files, own_files, include_folders, defines }
}

fn is_unedited(file: &Path, bytes: Vec<u8>, generated: &[Fingerprint]) -> bool {
    generated.contains(&Fingerprint::of(&file.to_string_lossy(), bytes))
}

fn parse_if_present<T>(
    path: &Path,
    parse: impl FnOnce(&Path, &[u8]) -> Result<T, FolderError>,
) -> Result<Option<T>, FolderError> {
    if_present(path, fs::read(path))?.map(|bytes| parse(path, &bytes)).transpose()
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
        let text = String::from_utf8_lossy(&bytes);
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
