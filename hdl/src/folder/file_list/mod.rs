//! Reads a simulator's list of files and options, such as a `files.f` that the user has edited.

mod libraries;
#[cfg(test)]
mod tests;
mod words;

use std::collections::HashSet;
use std::path::{self, Path, PathBuf};

use flitforge_files::read_text;

use self::words::{Word, expand};
use super::FolderError;

const EXTENSIONS: [&str; 4] = ["f", "F", "flist", "vc"];
const OPTIONS: &str = "+incdir+, +define+, +libext+, -I, -D, -f, -F, -v and -y";

/// The contents of a list, and of those that it names.
#[derive(Debug, Default)]
pub(super) struct FileList {
    /// Where the other paths start from.
    pub folder: PathBuf,
    pub files: Vec<PathBuf>,
    pub include_folders: Vec<PathBuf>,
    pub defines: Vec<String>,
    /// Itself, and those that it names.
    pub lists: Vec<PathBuf>,
}

/// Where a list's relative paths may start from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    ItsFolder,
    ItsOrWorkingFolder,
}

impl FileList {
    pub fn has_its_extension(path: &Path) -> bool {
        path.extension().is_some_and(|end| EXTENSIONS.iter().any(|known| end == *known))
    }

    pub fn of(folder: &Path, files: Vec<PathBuf>) -> Self {
        Self { folder: folder.to_owned(), files, ..Self::default() }
    }

    /// An option that is not understood is refused, since it may change what the Verilog means.
    pub fn read(path: &Path, start: Start) -> Result<Self, FolderError> {
        match Self::skim(path, start) {
            (list, None) => Ok(list),
            (_, Some(problem)) => Err(problem),
        }
    }

    /// What is understood, and the first thing that is not.
    pub fn skim(path: &Path, start: Start) -> (Self, Option<FolderError>) {
        let path = path::absolute(path).unwrap_or(path.to_owned());
        let mut starts = vec![folder_of(&path)];
        starts.extend(std::env::current_dir().ok().filter(|_| start == Start::ItsOrWorkingFolder));
        let mut reader = Reader::default();
        if let Err(problem) = reader.read(&path, &starts) {
            reader.problems.push(FolderError::new(&path, problem));
        }
        reader.finish(&starts)
    }
}

/// Its paths are absolute.
#[derive(Default)]
struct Reader {
    list: FileList,
    include_folders: Vec<Mention>,
    library_folders: Vec<Mention>,
    library_extensions: Vec<String>,
    /// Those from which a file was found.
    used_starts: HashSet<PathBuf>,
    /// The lists that are being read.
    open: Vec<PathBuf>,
    problems: Vec<FolderError>,
}

/// A path as a list gives it.
struct Mention {
    name: String,
    starts: Vec<PathBuf>,
    list: PathBuf,
    line: usize,
}

impl Reader {
    fn read(&mut self, path: &Path, starts: &[PathBuf]) -> Result<(), String> {
        let identity = path.canonicalize().map_err(|error| error.to_string())?;
        if self.open.contains(&identity) {
            return Err("is a list that leads back to itself".into());
        }
        // A pipe could be read only once, and `inputs` reads a list too.
        if !path.is_file() {
            return Err("is not a plain file".into());
        }
        let text = read_text(path).map_err(|error| error.to_string())?;
        self.list.lists.push(path.to_owned());
        self.open.push(identity);

        let is_file = |name: &str| starts.iter().any(|start| start.join(name).is_file());
        let (words, unclosed) = words::split(&text, is_file);
        let mut words = words.into_iter();
        while let Some(Word { text, line, is_file }) = words.next() {
            let mention = |name| Mention { name, starts: starts.to_vec(), list: path.into(), line };
            if is_file {
                self.add_file(&mention(text));
            } else if let Err(problem) = self.take(&text, &mut words, &mention) {
                self.problems.push(at_line(path, line, &problem));
            }
        }
        self.problems.extend(unclosed.map(|line| at_line(path, line, "`/*` is never closed")));
        self.open.pop();
        Ok(())
    }

    fn take(
        &mut self,
        word: &str,
        rest: &mut impl Iterator<Item = Word>,
        mention: &impl Fn(String) -> Mention,
    ) -> Result<(), String> {
        let (option, values) = match word.strip_prefix('+').and_then(|it| it.split_once('+')) {
            Some((option @ ("define" | "incdir" | "libext"), values)) => {
                (option, values.split_terminator('+').map(String::from).collect())
            }
            _ if ["-f", "-F", "-v", "-y", "-I", "-D"].contains(&word) => {
                let value = rest.next().ok_or_else(|| format!("nothing follows `{word}`"))?;
                (word, vec![value.text])
            }
            _ if word.starts_with("-I") || word.starts_with("-D") => {
                (&word[..2], vec![word[2..].to_owned()])
            }
            _ if word.starts_with(['-', '+']) => {
                return Err(format!("`{word}` is not supported, only files, {OPTIONS}"));
            }
            _ => ("-v", vec![word.to_owned()]),
        };
        for value in values {
            let path = || expand(value.trim_matches('"'), false).map(mention);
            match option {
                "define" | "-D" => self.list.defines.push(expand(&value, true)?),
                "libext" => self.library_extensions.push(expand(&value, false)?),
                "incdir" | "-I" => self.include_folders.push(path()?),
                "-y" => self.library_folders.push(path()?),
                "-f" | "-F" => self.add_list(&path()?, option == "-f")?,
                _ => self.add_file(&path()?),
            }
        }
        Ok(())
    }

    fn add_file(&mut self, mention: &Mention) {
        let starts = self.starts_of(mention);
        self.list.files.extend(starts.iter().map(|start| start.join(&mention.name)));
        if Path::new(&mention.name).is_relative() {
            self.used_starts.extend(starts);
        }
    }

    /// Simulators start the paths of `-F` from its folder, and those of `-f` from their own.
    fn add_list(&mut self, mention: &Mention, inherits_starts: bool) -> Result<(), String> {
        for start in self.starts_of(mention) {
            let path = start.join(&mention.name);
            let mut starts = if inherits_starts { mention.starts.clone() } else { Vec::new() };
            starts.push(folder_of(&path));
            self.read(&path, &starts).map_err(|problem| format!("{}: {problem}", mention.name))?;
        }
        Ok(())
    }

    /// A folder such as `.` exists from everywhere, so it goes by where the files were found.
    fn folders(&mut self, mentions: Vec<Mention>) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for mut mention in mentions {
            let is_likely = |start: &PathBuf| {
                self.used_starts.contains(start) && start.join(&mention.name).exists()
            };
            if mention.starts.iter().any(is_likely) {
                mention.starts.retain(is_likely);
            }
            folders.extend(self.starts_of(&mention).iter().map(|it| it.join(&mention.name)));
        }
        folders
    }

    /// Those from which the path leads to different things, or else the first. Several are a problem.
    fn starts_of(&mut self, Mention { name, starts, list, line }: &Mention) -> Vec<PathBuf> {
        let mut seen = HashSet::new();
        let is_new = |it: &&PathBuf| it.join(name).canonicalize().is_ok_and(|at| seen.insert(at));
        let found = Vec::from_iter(starts.iter().filter(is_new).cloned());
        if let [first, second, ..] = &found[..] {
            let (first, second) = (first.display(), second.display());
            let problem =
                format!("`{name}` is both in {first} and in {second}: give its whole path");
            self.problems.push(at_line(list, *line, &problem));
        }
        if found.is_empty() { starts[..1].to_vec() } else { found }
    }

    fn finish(mut self, starts: &[PathBuf]) -> (FileList, Option<FolderError>) {
        let [include_folders, library_folders] =
            [std::mem::take(&mut self.include_folders), std::mem::take(&mut self.library_folders)]
                .map(|mentions| self.folders(mentions));
        let Self { mut list, library_extensions, used_starts, problems, .. } = self;
        let mut seen = HashSet::new();
        list.files.retain(|file| seen.insert(file.canonicalize().unwrap_or(file.clone())));
        libraries::add_used(&mut list.files, &library_folders, &library_extensions);

        // Tools run there, so that `include finds what it would in the user's simulator.
        list.folder =
            starts.iter().find(|it| used_starts.contains(*it)).unwrap_or(&starts[0]).clone();
        list.include_folders = include_folders;
        for path in list.files.iter_mut().chain(&mut list.include_folders) {
            if let Ok(relative) = path.strip_prefix(&list.folder) {
                *path = relative.to_owned();
            }
        }
        (list, problems.into_iter().next())
    }
}

fn folder_of(list: &Path) -> PathBuf {
    list.parent().unwrap_or(list).to_owned()
}

fn at_line(list: &Path, line: usize, problem: &str) -> FolderError {
    FolderError::new(list, format!("line {line}: {problem}"))
}
