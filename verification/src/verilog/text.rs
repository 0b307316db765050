//! Tokens as one file for Yosys, and the way back from its lines to the user's.

use super::preprocess::Files;
use super::token::{Place, Token};

pub const TEXT_FILE: &str = "flitforge-design.v";

#[derive(Clone)]
pub struct Text {
    pub verilog: String,
    pub lines: Lines,
}

#[derive(Clone, Default)]
pub struct Lines {
    files: Vec<String>,
    places: Vec<Place>,
}

impl Text {
    pub(super) fn of(tokens: &[Token], files: &Files) -> Self {
        let (mut verilog, mut places) = (String::new(), Vec::new());
        for line in tokens.chunk_by(|a, b| a.place == b.place) {
            for (at, token) in line.iter().enumerate() {
                verilog.push_str(if token.is_spaced { " " } else { "" });
                // Yosys would look for it beside this text.
                let names_file = at > 1 && line[at - 2].text.starts_with("$readmem");
                let name = Some(token.text.trim_matches('"')).filter(|_| names_file);
                match name.and_then(|name| files.find(name, token.place)) {
                    Some(path) => verilog.push_str(&format!("{path:?}")),
                    None => verilog.push_str(&token.text.replace("\\\n", "")),
                }
                verilog.push_str(if token.text.starts_with('\\') { " " } else { "" });
            }
            verilog.push('\n');
            places.push(line[0].place);
        }
        let files = (0..files.texts.len()).map(|file| files.name(file as u32)).collect();
        Self { verilog, lines: Lines { files, places } }
    }
}

impl Lines {
    /// The user's `file:line` for a `src` attribute.
    pub fn place(&self, source: &str) -> String {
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
