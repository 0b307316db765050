//! The folders of `-y`, in which each module has a file of its own name.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use flitforge_files::read_text;

const USUAL_EXTENSIONS: [&str; 2] = [".v", ".sv"];

/// Adds the file of each module that `files` name but do not define, and so on for those added.
pub fn add_used(files: &mut Vec<PathBuf>, folders: &[PathBuf], extensions: &[String]) {
    let usual = USUAL_EXTENSIONS.map(String::from);
    let extensions = if extensions.is_empty() { &usual } else { extensions };
    let find = |name: &String| {
        let names = || extensions.iter().map(|extension| format!("{name}{extension}"));
        folders.iter().flat_map(|folder| names().map(|it| folder.join(it))).find(|it| it.is_file())
    };
    let (mut settled, mut scanned) = (HashSet::new(), 0);
    while scanned < files.len() && !folders.is_empty() {
        let mut named = BTreeSet::new();
        for file in files[scanned..].iter().filter(|file| file.is_file()) {
            let code = without_comments(&read_text(file).unwrap_or_default());
            let words =
                code.split(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '$');
            let mut previous = "";
            for word in words.filter(|word| !word.is_empty()) {
                match std::mem::replace(&mut previous, word) {
                    "module" | "interface" | "package" => settled.insert(word.to_owned()),
                    _ => named.insert(word.to_owned()),
                };
            }
        }
        scanned = files.len();
        files.extend(named.iter().filter(|&name| settled.insert(name.clone())).filter_map(find));
    }
}

fn without_comments(mut verilog: &str) -> String {
    let mut code = String::new();
    while let Some((before, after)) = verilog.split_once('/') {
        code.extend([before, " "]);
        verilog = match after.split_at_checked(1) {
            Some(("/", comment)) => comment.split_once('\n').unwrap_or_default().1,
            Some(("*", comment)) => comment.split_once("*/").unwrap_or_default().1,
            _ => after,
        };
    }
    code + verilog
}
