//! Every file that a tool may read when it is given a folder.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::file_list::FileList;
use super::read::verilog_below;
use super::{FILE_LIST, JOURNAL, MANIFEST};

/// The files that belong to a folder of Verilog, or to a single file: its lists, all that they name,
/// all Verilog in or below it, and what that Verilog names in turn.
///
/// These are to be spared, so it errs towards more, and finds them also in a folder that
/// [`read`](super::read()) refuses.
pub fn inputs(path: &Path) -> Vec<PathBuf> {
    let (folder, mut found, list) = match path.parent().filter(|_| !path.is_dir()) {
        Some(folder) => {
            (folder, Vec::new(), FileList { files: vec![path.into()], ..<_>::default() })
        }
        None => {
            let [names, manifest, journal] = [FILE_LIST, MANIFEST, JOURNAL].map(|it| path.join(it));
            let (mut list, _) = FileList::skim(&names, &text_of(&names));
            list.files.extend(verilog_below(path).flatten());
            list.files.iter_mut().for_each(|file| *file = path.join(&file));
            let text = text_of(&manifest);
            let generated = strings(&text).map(|name| path.join(name)).filter(|it| it.is_file());
            (path, generated.chain([names, manifest, journal]).collect(), list)
        }
    };

    // `$readmemh` starts from the working folder.
    let mut search = vec![folder.to_owned(), PathBuf::new()];
    search.extend(list.include_folders.iter().map(|include| folder.join(include)));
    let macros = String::from_iter(list.defines.iter().map(|define| format!("`define {define}\n")));
    let (mut sources, mut seen) = (list.files, HashSet::new());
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
    let bytes = path.is_file().then(|| fs::read(path).ok()).flatten().unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
