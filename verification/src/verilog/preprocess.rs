//! Expands includes and macros, as one kind of tool does.

use std::path::{Path, PathBuf};
use std::vec;

use bumpalo::Bump;
use flitforge_eda::{Deadline, EdaError};
use flitforge_files::read_text;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::macros::Macro;
use super::token::{CONTINUATION, Lexer, Place, Token};
use crate::Error;

/// Of includes and macros within each other.
const DEEPEST: usize = 200;
const MOST_TOKENS: usize = 200_000_000;
const PRAGMA_MARKS: [&str; 8] =
    ["synopsys", "synthesis", "pragma", "cadence", "ambit", "exemplar", "altera", "xilinx"];

/// The files of a design, each read once.
pub struct Files<'a> {
    pub arena: &'a Bump,
    /// Where relative paths start from.
    pub folder: &'a Path,
    pub include_folders: &'a [PathBuf],
    pub texts: IndexMap<PathBuf, &'a str>,
}

impl<'a> Files<'a> {
    /// As `file:line`.
    pub fn describe(&self, place: Place) -> String {
        format!("{}:{}", self.name(place.file), place.line)
    }

    pub fn name(&self, file: u32) -> String {
        let path = self.path(file);
        path.strip_prefix(self.folder).unwrap_or(path).display().to_string()
    }

    /// The file that `name` stands for at `place`.
    pub fn find(&self, name: &str, place: Place) -> Option<PathBuf> {
        let beside = self.path(place.file).parent().map(Path::to_owned);
        let included = self.include_folders.iter().map(|folder| self.folder.join(folder));
        let folders = [self.folder.to_owned()].into_iter().chain(beside).chain(included);
        folders.map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    pub fn path(&self, file: u32) -> &Path {
        self.texts.get_index(file as usize).map_or(Path::new(""), |(path, _)| path)
    }

    fn open(&mut self, path: PathBuf) -> Result<Lexer<'a>, Error> {
        if !self.texts.contains_key(&path) {
            let text = read_text(&path).map_err(EdaError::at(&path))?;
            // A simulator ends a comment at a lone carriage return too.
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            let text = self.arena.alloc_str(&text);
            self.texts.insert(path.clone(), text);
        }
        let (index, _, text) = self.texts.get_full(&path).expect("it was just read");
        Ok(Lexer::new(text, index as u32))
    }
}

pub struct Expansion<'a> {
    /// `full_case` and `parallel_case` are attributes here, also if they were comments.
    pub tokens: Vec<Token<'a>>,
    /// The macros that a condition asked for.
    pub tested: FxHashSet<&'a str>,
    pub has_translate_off: bool,
}

enum Source<'a> {
    File(Lexer<'a>),
    Macro(vec::IntoIter<Token<'a>>),
}

/// An open `` `ifdef ``.
struct Condition {
    is_active: bool,
    /// No later branch can be taken.
    is_settled: bool,
}

pub struct Preprocessor<'a, 'f> {
    files: &'f mut Files<'a>,
    /// Whether `translate_off` hides what follows.
    synthesises: bool,
    is_translated: bool,
    macros: FxHashMap<&'a str, Macro<'a>>,
    sources: Vec<Source<'a>>,
    conditions: Vec<Condition>,
    result: Expansion<'a>,
}

impl<'a, 'f> Preprocessor<'a, 'f> {
    /// Each of `defines` is `NAME` or `NAME=VALUE`.
    pub fn new(files: &'f mut Files<'a>, defines: &[&'a str], synthesises: bool) -> Self {
        let macros = defines.iter().map(|define| {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            (name, Macro::new(Lexer::new(value, 0).collect()))
        });
        let (tokens, tested, sources, conditions) = Default::default();
        let result = Expansion { tokens, tested, has_translate_off: false };
        let macros = macros.collect();
        Self { files, synthesises, is_translated: true, macros, sources, conditions, result }
    }

    pub fn run(mut self, paths: &[PathBuf], deadline: Deadline) -> Result<Expansion<'a>, Error> {
        let mut count = 0;
        for path in paths {
            self.sources.push(Source::File(self.files.open(self.files.folder.join(path))?));
            self.is_translated = true;
            while let Some(token) = self.next() {
                self.take(token).map_err(|problem| {
                    Error::BadInput(format!("{}: {problem}", self.files.describe(token.place)))
                })?;
                count += 1;
                if count % (1 << 16) == 0 {
                    deadline.check("reading the Verilog")?;
                }
                if count > MOST_TOKENS {
                    return Err(Error::BadInput(format!("it has over {MOST_TOKENS} tokens")));
                }
            }
            if !self.conditions.is_empty() {
                return Err(Error::BadInput(format!("{}: an `endif is missing", path.display())));
            }
        }
        Ok(self.result)
    }

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let token = match self.sources.last_mut()? {
                Source::File(lexer) => lexer.next(),
                Source::Macro(tokens) => tokens.next(),
            };
            if token.is_some() {
                return token;
            }
            self.sources.pop();
        }
    }

    fn next_code(&mut self) -> Result<Token<'a>, String> {
        let token = std::iter::from_fn(|| self.next()).find(|it| !is_layout(it));
        token.ok_or_else(|| "the file ends too soon".into())
    }

    fn rest_of_line(&mut self) -> Vec<Token<'a>> {
        std::iter::from_fn(|| self.next()).take_while(|token| token.text != "\n").collect()
    }

    fn take(&mut self, token: Token<'a>) -> Result<(), String> {
        let is_active = self.conditions.last().is_none_or(|last| last.is_active);
        match token.text {
            "`ifdef" | "`ifndef" => {
                let holds = self.is_defined()? == (token.text == "`ifdef");
                let is_settled = holds || !is_active;
                self.conditions.push(Condition { is_active: is_active && holds, is_settled });
            }
            "`elsif" | "`else" | "`endif" => {
                let last = self.conditions.pop().ok_or(format!("{} without `ifdef", token.text))?;
                if token.text != "`endif" {
                    let holds = token.text == "`else" || self.is_defined()?;
                    let (is_active, is_settled) =
                        (holds && !last.is_settled, holds || last.is_settled);
                    self.conditions.push(Condition { is_active, is_settled });
                }
            }
            "`define" => {
                let (name, line) = (self.next_code()?.text, self.rest_of_line());
                self.macros.extend(is_active.then(|| (name, Macro::new(line))));
            }
            _ if !is_active => {}
            _ if token.is_comment() => self.take_comment(token)?,
            text if text.starts_with('`') => self.take_directive(token)?,
            _ if is_layout(&token) => {}
            _ => self.emit([token]),
        }
        Ok(())
    }

    fn is_defined(&mut self) -> Result<bool, String> {
        let name = self.next_code()?;
        if !name.is_word() {
            return Err("a condition must be one macro's name".into());
        }
        self.result.tested.insert(name.text);
        Ok(self.macros.contains_key(name.text))
    }

    fn take_directive(&mut self, token: Token<'a>) -> Result<(), String> {
        match &token.text[1..] {
            "undef" => drop(self.next_code().map(|name| self.macros.remove(name.text))?),
            "include" => self.include()?,
            "default_nettype" => self.emit([token]),
            "resetall" => self.emit(token.replaced_by("`default_nettype wire")),
            "timescale" | "line" | "begin_keywords" => drop(self.rest_of_line()),
            "celldefine" | "endcelldefine" | "end_keywords" | "nounconnected_drive" => {}
            "delay_mode_path" | "delay_mode_zero" | "delay_mode_unit" => {}
            "suppress_faults" | "nosuppress_faults" | "enable_portfaults"
            | "disable_portfaults" => {}
            "__FILE__" => self.emit(token.replaced_by("\"\"")),
            "__LINE__" => {
                let line = self.files.arena.alloc_str(&token.place.line.to_string());
                self.emit(token.replaced_by(line));
            }
            _ => self.expand(token)?,
        }
        Ok(())
    }

    fn expand(&mut self, name: Token<'a>) -> Result<(), String> {
        let Some(definition) = self.macros.get(&name.text[1..]).cloned() else {
            return self.unless_hidden(format!(
                "{} is not defined as a macro, nor a directive that is supported",
                name.text
            ));
        };
        let (mut call, mut depth) = (Vec::new(), 0);
        while definition.parameters.is_some() && (call.is_empty() || depth > 0) {
            let token = self.next_code()?;
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            call.push(token);
        }
        if call.len() == 1 {
            return Err(format!("{} needs its arguments", name.text));
        }
        self.enter(Source::Macro(definition.expand(name, &call, self.files.arena).into_iter()))
    }

    fn include(&mut self) -> Result<(), String> {
        let mut name = self.next_code()?;
        while name.text.starts_with('`') {
            self.expand(name)?;
            name = self.next_code()?;
        }
        let Some(path) = self.files.find(name.text.trim_matches('"'), name.place) else {
            return self.unless_hidden(format!("the included file {} was not found", name.text));
        };
        let lexer = self.files.open(path).map_err(|error| error.to_string())?;
        self.enter(Source::File(lexer))
    }

    fn enter(&mut self, source: Source<'a>) -> Result<(), String> {
        self.sources.push(source);
        match self.sources.len() > DEEPEST {
            true => Err("macros or includes go round in a circle".into()),
            false => Ok(()),
        }
    }

    fn unless_hidden(&self, problem: String) -> Result<(), String> {
        if self.is_translated { Err(problem) } else { Ok(()) }
    }

    fn take_comment(&mut self, comment: Token<'a>) -> Result<(), String> {
        if comment.text.starts_with("/*") && !comment.text[2..].ends_with("*/") {
            return Err("a comment does not end".into());
        }
        let text = comment.text.to_lowercase().replace("translate o", "translate_o");
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let mut words = words.filter(|word| !word.is_empty());
        if !words.next().is_some_and(|first| PRAGMA_MARKS.contains(&first)) {
            return Ok(());
        }
        for word in words {
            match word {
                "translate_off" | "synthesis_off" => {
                    self.result.has_translate_off = true;
                    self.is_translated = !self.synthesises;
                }
                "translate_on" | "synthesis_on" => self.is_translated = true,
                "full_case" | "full" => self.mark_case("(* full_case *)"),
                "parallel_case" | "parallel" => self.mark_case("(* parallel_case *)"),
                "synthesis" | "case" | "synopsys" => {}
                // The rest is prose, or a pragma that changes no function.
                _ => break,
            }
        }
        Ok(())
    }

    /// Puts `attribute` before the last `case`.
    fn mark_case(&mut self, attribute: &'static str) {
        let tokens = &mut self.result.tokens;
        let case = tokens.iter().rposition(|it| matches!(it.text, "case" | "casez" | "casex"));
        if let Some(mut at) = case.filter(|_| self.is_translated) {
            at -= usize::from(at > 0 && matches!(tokens[at - 1].text, "unique" | "priority"));
            tokens.splice(at..at, tokens[at].replaced_by(attribute));
        }
    }

    fn emit(&mut self, tokens: impl IntoIterator<Item = Token<'a>>) {
        if self.is_translated {
            self.result.tokens.extend(tokens);
        }
    }
}

fn is_layout(token: &Token) -> bool {
    token.text == "\n" || token.text == CONTINUATION || token.is_comment()
}
