//! A TOML file whose keys may be in either case, and whose faults are named with their lines.

use std::mem;
use std::path::Path;

use flitforge_files::read_short_text;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::{ConfigError, excerpt, printable};

/// Far more than any input needs; it stops a wrong path such as a device or a waveform.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Rust's names for what a value should have been, and a user's.
const PLAIN_WORDS: [(&str, &str); 4] = [
    ("expected usize", "expected a whole number, 0 or more"),
    ("expected i64", "expected a whole number"),
    ("expected f64", "expected a number"),
    ("expected a sequence", "expected a list, or [[double brackets]]"),
];

/// A TOML text, and the name that messages give it.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
    /// The offset of each line feed.
    line_ends: Vec<usize>,
}

impl Source {
    /// For a text that is at hand.
    pub fn new(name: &str, text: &str) -> Self {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { name: name.to_owned(), text: text.to_owned(), line_ends }
    }

    /// The file at `path`, and by that name.
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        let name = path.display().to_string();
        match read_short_text(path, MAX_FILE_BYTES) {
            Ok(Some(text)) => Ok(Self::new(&name, &text)),
            Ok(None) => {
                Err(ConfigError::new(&name, "is over 1 MiB, too large for a configuration"))
            }
            Err(error) => Err(ConfigError::new(&name, format!("cannot be read: {error}"))),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `FILE:LINE`
    pub fn place<T>(&self, value: &Spanned<T>) -> String {
        self.place_of(value.span().start)
    }

    /// Its contents, with every key in lower case.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        let mut root = DeTable::parse(&self.text).map_err(|error| self.explain(&error))?;
        self.tidy_table(root.get_mut())?;
        T::deserialize(Deserializer::from(root)).map_err(|error| self.explain(&error))
    }

    fn tidy_table(&self, table: &mut DeTable) -> Result<(), ConfigError> {
        let mut entries = Vec::from_iter(mem::take(table));
        entries.sort_by_key(|(key, _)| key.span().start);
        for (mut key, mut value) in entries {
            *key.get_mut() = key.get_ref().to_lowercase().into();
            if table.contains_key(&key) {
                let problem = format!("`{}` is set twice", excerpt(key.get_ref()));
                return Err(ConfigError::new(&self.place(&key), problem));
            }
            self.tidy_value(&mut value)?;
            table.insert(key, value);
        }
        Ok(())
    }

    fn tidy_value(&self, value: &mut Spanned<DeValue>) -> Result<(), ConfigError> {
        match value.get_mut() {
            DeValue::Table(table) => self.tidy_table(table),
            DeValue::Array(all) => all.iter_mut().try_for_each(|each| self.tidy_value(each)),
            _ => Ok(()),
        }
    }

    /// The parser's messages do not name the key, so this quotes the line.
    fn explain(&self, error: &toml::de::Error) -> ConfigError {
        let plain = |message: String, (rust, plain): &(&str, &str)| message.replace(rust, plain);
        let problem = PLAIN_WORDS.iter().fold(printable(error.message(), 300), plain);
        // What is missing from the file as a whole has no line.
        let Some(span) =
            error.span().filter(|span| span.end > 0 || !problem.starts_with("missing"))
        else {
            return ConfigError::new(&self.name, problem);
        };
        let line = self.text.lines().nth(self.lines_before(span.start)).unwrap_or_default().trim();
        let quote =
            if line.is_empty() { String::new() } else { format!(", in `{}`", excerpt(line)) };
        ConfigError::new(&self.place_of(span.start), problem + &quote)
    }

    fn place_of(&self, offset: usize) -> String {
        format!("{}:{}", self.name, 1 + self.lines_before(offset))
    }

    fn lines_before(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset)
    }
}
