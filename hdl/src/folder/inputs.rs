//! Every file that a tool may read when it is given a folder.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use flitforge_files::read_text;

use super::file_list::{FileList, Start};
use super::read::{Folder, verilog_below};
use super::{FILE_LIST, JOURNAL, MANIFEST};

/// The files that belong to a folder of Verilog, a list of files or a single file: its lists, all that they name,
/// all Verilog in or below it, and what that Verilog names in turn.
///
/// These are to be spared, so it errs towards more, and finds them also in a folder that
/// [`read`](super::read()) refuses.
pub fn inputs(path: &Path) -> Vec<PathBuf> {
    let (mut found, list) = match path.parent().filter(|_| !path.is_dir()) {
        Some(_) if FileList::has_its_extension(path) => {
            (vec![path.to_owned()], FileList::skim(path, Start::ItsOrWorkingFolder).0)
        }
        Some(folder) => {
            (Vec::new(), FileList::of(folder, Vec::from_iter(path.file_name().map(PathBuf::from))))
        }
        None => {
            let [names, manifest, journal] = [FILE_LIST, MANIFEST, JOURNAL].map(|it| path.join(it));
            let (mut list, _) = FileList::skim(&names, Start::ItsFolder);
            list.folder = path.to_owned();
            list.files.extend(verilog_below(path).flatten());
            let text = text_of(&manifest);
            let generated = strings(&text).map(|name| path.join(name)).filter(|it| it.is_file());
            (generated.chain([names, manifest, journal]).collect(), list)
        }
    };
    found.extend(list.lists.iter().skip(1).cloned());
    found.extend(with_what_they_name(&list));
    found
}

impl Folder {
    /// Its files, and all that they may include or load.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let Self { path, files, include_folders, defines, .. } = self.clone();
        with_what_they_name(&FileList { include_folders, defines, ..FileList::of(&path, files) })
    }
}

fn with_what_they_name(list: &FileList) -> Vec<PathBuf> {
    // `$readmemh` starts from the working folder.
    let mut search = vec![list.folder.clone(), PathBuf::new()];
    search.extend(list.include_folders.iter().map(|include| list.folder.join(include)));
    let macros = String::from_iter(list.defines.iter().map(|define| format!("`define {define}\n")));
    let mut sources = Vec::from_iter(list.files.iter().map(|file| list.folder.join(file)));
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some(source) = sources.pop() {
        if seen.insert(source.canonicalize().unwrap_or(source.clone())) {
            let text = format!("{macros}{}", text_of(&source));
            let folders = search.iter().map(PathBuf::as_path).chain(source.parent());
            for name in possible_names(&text) {
                sources.extend(folders.clone().map(|it| it.join(name)).filter(|it| it.is_file()));
            }
            found.push(source);
        }
    }
    found
}

/// A name may reach `` `include `` or `$readmemh` through a macro or a parameter, so every string
/// counts, and so does a macro's argument, which may be made into one.
fn possible_names(verilog: &str) -> BTreeSet<&str> {
    let lines = verilog.lines();
    let with_macros = lines.clone().filter(|line| line.contains('`'));
    let words = with_macros.flat_map(|line| line.split([' ', '\t', '(', ')', ',', '=', '`']));
    lines.flat_map(strings).chain(words.filter(|word| word.contains('.'))).collect()
}

/// All but the name of a trace, which is not read.
fn strings(text: &str) -> impl Iterator<Item = &str> {
    let pairs = text.split('"').step_by(2).zip(text.split('"').skip(1).step_by(2));
    pairs.filter(|(before, _)| !before.ends_with("$dumpfile(")).map(|(_, string)| string)
}

/// Empty for all but a plain file: a pipe can be read only once.
fn text_of(path: &Path) -> String {
    path.is_file().then(|| read_text(path).ok()).flatten().unwrap_or_default()
}
