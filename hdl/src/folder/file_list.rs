//! Reads `files.f`, which the user may have edited.

use std::path::{Path, PathBuf};

use super::FolderError;

/// The contents of a `files.f`. Paths start from its folder.
#[derive(Debug, Default)]
pub(super) struct FileList {
    pub files: Vec<PathBuf>,
    pub include_folders: Vec<PathBuf>,
    pub defines: Vec<String>,
}

impl FileList {
    /// An option that is not understood is refused, since it may change what the Verilog means.
    pub fn parse(path: &Path, text: &str) -> Result<Self, FolderError> {
        match Self::skim(path, text) {
            (list, None) => Ok(list),
            (_, Some(problem)) => Err(FolderError::new(path, problem)),
        }
    }

    /// What is understood, and the first thing that is not.
    pub fn skim(path: &Path, text: &str) -> (Self, Option<String>) {
        let (mut list, mut problem) = (Self::default(), None);
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            // A name may have spaces if it has a line to itself.
            if path.parent().is_some_and(|folder| folder.join(line.trim()).is_file()) {
                list.files.push(line.trim().into());
                continue;
            }
            let is_comment = |word: &&str| word.starts_with("//") || word.starts_with('#');
            for word in line.split_whitespace().take_while(|word| !is_comment(word)) {
                if let Some(folders) = word.strip_prefix("+incdir+") {
                    list.include_folders.extend(folders.split_terminator('+').map(PathBuf::from));
                } else if let Some(defines) = word.strip_prefix("+define+") {
                    list.defines.extend(defines.split_terminator('+').map(String::from));
                } else if word.starts_with(['-', '+']) {
                    let allowed = "file names, +incdir+FOLDER and +define+NAME=VALUE";
                    problem.get_or_insert(format!(
                        "line {number}: `{word}` is not supported, only {allowed}"
                    ));
                } else {
                    list.files.push(word.into());
                }
            }
        }
        (list, problem)
    }
}
