//! Tokens as one file for Yosys, and the way back from its lines to the user's.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use flitforge_eda::EdaError;
use flitforge_files::text_for_tools;
use rustc_hash::FxHashMap;

use super::outline::{self, is_real};
use super::preprocess::Files;
use super::prune::{BLACK_BOX, PRAGMAS};
use super::slang::{self, UNSIZED_X, is_unsized_unknown};
use super::token::{Place, Token};

pub const TEXT_FILE: &str = "flitforge-design.v";
const CRASHES: [&str; 3] = ["Abort in", "Feature unimplemented", "(signal: "];

#[derive(Clone)]
pub struct Text {
    pub verilog: String,
    pub lines: Lines,
    /// The files that it may load into memories.
    images: BTreeSet<PathBuf>,
    /// Where each starts in `verilog`.
    modules: Vec<(String, usize)>,
}

#[derive(Clone, Default)]
pub struct Lines {
    files: Vec<String>,
    places: Vec<Place>,
    /// What Yosys fails on without naming it, as `file:line` and in words.
    pitfalls: Vec<(String, String)>,
}

impl Text {
    pub(super) fn of(tokens: &[Token], files: &Files) -> Self {
        let tokens = &slang::repeated(tokens);
        let loads = |token: &Token| token.text.starts_with("$readmem");
        // Then any string may be the name of a file.
        let passes_names_on = tokens.windows(3).any(|it| loads(&it[0]) && it[2].is_word());
        let (mut verilog, mut places, mut images) = (String::new(), Vec::new(), BTreeSet::new());
        let starts = outline::modules(tokens).into_iter().map(|(name, span)| (span.start, name));
        let (starts, mut modules, mut done) = (FxHashMap::from_iter(starts), Vec::new(), 0);
        for line in tokens.chunk_by(|a, b| a.place == b.place) {
            for (at, token) in line.iter().enumerate() {
                verilog.push_str(if token.is_spaced { " " } else { "" });
                if token.text.ends_with("module") {
                    modules.extend(
                        starts.get(&(done + at)).map(|&name| (name.to_owned(), verilog.len())),
                    );
                }
                // Yosys would look for it beside this text.
                let names_file = token.text.starts_with('"')
                    && (passes_names_on || at > 1 && loads(&line[at - 2]));
                let name = Some(token.text.trim_matches('"')).filter(|_| names_file);
                match name.and_then(|name| files.find(name, token.place)) {
                    Some(path) => {
                        verilog.push_str(&format!("{path:?}"));
                        images.insert(path);
                    }
                    None if is_unsized_unknown(tokens, done + at) => {
                        verilog.extend(["`", UNSIZED_X, " "])
                    }
                    None => verilog.push_str(&token.text.replace("\\\n", "")),
                }
                verilog.push_str(if token.text.starts_with('\\') { " " } else { "" });
            }
            verilog.push('\n');
            places.push(line[0].place);
            done += line.len();
        }
        let pitfalls = (0..tokens.len())
            .filter_map(|at| {
                pitfall(tokens, at).map(|what| (files.describe(tokens[at].place), what))
            })
            .collect();
        let files = (0..files.texts.len()).map(|file| files.name(file as u32)).collect();
        Self { verilog, lines: Lines { files, places, pitfalls }, images, modules }
    }

    /// Writes [`TEXT_FILE`] into `folder`, with a copy of each image that Yosys could not decode.
    pub fn write(&self, folder: &Path) -> Result<(), EdaError> {
        let write = |path: &Path, text: &str| fs::write(path, text).map_err(EdaError::at(path));
        let mut verilog = Cow::from(&self.verilog);
        for (number, image) in self.images.iter().enumerate() {
            if let Some(text) = text_for_tools(image).map_err(EdaError::at(image))? {
                let copy = folder.join(format!("image-{number}"));
                write(&copy, &text)?;
                verilog = verilog.replace(&format!("{image:?}"), &format!("{copy:?}")).into();
            }
        }
        write(&folder.join(TEXT_FILE), &verilog)
    }

    /// With blanks for `full_case` and `parallel_case`, unless it has none.
    pub fn without_pragmas(&self) -> Option<Self> {
        let blanked = |text: String, pragma: &&str| text.replace(pragma, &" ".repeat(pragma.len()));
        let verilog = PRAGMAS.iter().fold(self.verilog.clone(), blanked);
        (verilog != self.verilog).then(|| Self { verilog, ..self.clone() })
    }

    /// With the same lines, and some modules marked as black boxes.
    pub fn with_boxes(&self, is_box: impl Fn(&str) -> bool) -> Self {
        let (mut verilog, mut done) = (String::new(), 0);
        for &(_, start) in self.modules.iter().filter(|(name, _)| is_box(name)) {
            verilog.extend([&self.verilog[done..start], BLACK_BOX]);
            done = start;
        }
        verilog.push_str(&self.verilog[done..]);
        Self {
            verilog,
            lines: self.lines.clone(),
            images: self.images.clone(),
            modules: Vec::new(),
        }
    }
}

fn pitfall(tokens: &[Token], at: usize) -> Option<String> {
    match tokens[at].text {
        word @ ("tri0" | "tri1" | "trireg") => Some(format!("a `{word}` net")),
        "real" | "shortreal" | "realtime" => Some("a real number".into()),
        _ => is_real(tokens, at).then(|| "a real number".into()),
    }
}

impl Lines {
    /// Why Yosys could not read the text, given what it has said.
    pub fn explain(&self, message: &str) -> String {
        let message = self.translate(message);
        let has_crashed = CRASHES.iter().any(|sign| message.contains(sign));
        let is_named = |place: &str| message.contains(&format!("{place}:"));
        let named = self.pitfalls.iter().find(|(place, _)| is_named(place));
        match named.or(self.pitfalls.first().filter(|_| has_crashed)) {
            Some((place, what)) => {
                format!("{what} at {place} may be what Yosys cannot read: {message}")
            }
            None => message,
        }
    }

    /// The user's `file:line` for a `src` attribute.
    pub fn place(&self, source: &str) -> String {
        if source.is_empty() {
            return "an unknown line".into();
        }
        let first = source.split('|').next().unwrap_or_default();
        let (file, position) = first.rsplit_once(':').unwrap_or((first, ""));
        let line = position.split('.').next().unwrap_or_default();
        let own = Some(line).filter(|_| file.ends_with(TEXT_FILE)).and_then(|it| self.describe(it));
        own.unwrap_or_else(|| format!("{}:{line}", file.trim_start_matches("./")))
    }

    /// A tool's message, with the user's files and lines.
    pub fn translate(&self, message: &str) -> String {
        let word = |word: &str| {
            let (_, rest) = word.split_once(TEXT_FILE)?;
            let line = rest.strip_prefix(':')?.split(|c: char| !c.is_ascii_digit()).next()?;
            let tail = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ":.-".contains(c));
            Some(format!("{}:{tail}", self.describe(line)?))
        };
        let words = message.split_inclusive(char::is_whitespace);
        words.map(|each| word(each).unwrap_or_else(|| each.to_owned())).collect()
    }

    fn describe(&self, line: &str) -> Option<String> {
        let index = line.parse::<usize>().ok()?.saturating_sub(1);
        let Place { file, line } = self.places.get(index).or(self.places.last())?;
        Some(format!("{}:{line}", self.files.get(*file as usize)?))
    }
}
