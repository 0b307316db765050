//! Liberty's groups and attributes, as a tree.

use std::path::Path;

use flitforge_eda::Deadline;

use crate::Error;

const FUNCTION_GROUPS: [&str; 12] = [
    "library",
    "type",
    "cell",
    "pin",
    "pg_pin",
    "bus",
    "bundle",
    "ff",
    "ff_bank",
    "latch",
    "latch_bank",
    "statetable",
];
const DELAY_GROUPS: [&str; 6] =
    ["lu_table_template", "timing", "cell_rise", "cell_fall", "rise_transition", "fall_transition"];
const DEEPEST: usize = 16;

/// Which groups to build. The others, which are most of a library's text, are passed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Functions,
    /// And functions.
    Delays,
}

/// `kind (arguments) { ... }`
#[derive(Debug, Default)]
pub struct Group {
    pub kind: String,
    pub arguments: Vec<String>,
    pub line: usize,
    /// `name : value`
    pub attributes: Vec<(String, String)>,
    /// `name (values)`
    pub lists: Vec<(String, Vec<String>)>,
    pub children: Vec<Group>,
}

impl Group {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().rev().find(|(it, _)| it == name).map(|(_, value)| value.as_str())
    }

    pub fn list(&self, name: &str) -> Option<&[String]> {
        self.lists.iter().rev().find(|(it, _)| it == name).map(|(_, values)| &values[..])
    }

    pub fn groups(&self, kind: &str) -> impl Iterator<Item = &Group> {
        self.children.iter().filter(move |group| group.kind == kind)
    }

    /// A group may stand for several things.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().flat_map(|argument| words(argument))
    }
}

pub fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|it: char| it == ',' || it.is_whitespace()).filter(|word| !word.is_empty())
}

/// The `library` groups in `text`, of which there is at least one.
pub fn libraries(
    file: &Path,
    text: &[u8],
    keep: Keep,
    deadline: Deadline,
) -> Result<Vec<Group>, Error> {
    let mut parser = Parser { file, text, keep, deadline, at: 0, counted: 0, line: 1 };
    let mut root = Group::default();
    while parser.next_mark()?.is_some() {
        parser.statement(&mut root, 0)?;
    }
    match root.children.iter().find(|group| group.kind != "library") {
        Some(stray) => Err(parser.error(stray.line, &format!("`{}` is in no library", stray.kind))),
        None if root.children.is_empty() => Err(parser.error(1, "there is no `library` group")),
        None => Ok(root.children),
    }
}

struct Parser<'a> {
    file: &'a Path,
    text: &'a [u8],
    keep: Keep,
    deadline: Deadline,
    at: usize,
    /// Lines are counted only on demand: `line` is that of this offset.
    counted: usize,
    line: usize,
}

impl<'a> Parser<'a> {
    fn statement(&mut self, parent: &mut Group, depth: usize) -> Result<(), Error> {
        self.deadline.check(format_args!("reading {}", self.file.display()))?;
        if self.takes(b';')? {
            return Ok(());
        }
        let line = self.line();
        let name = decode(self.run(|it| it.is_ascii_alphanumeric() || b"_.-".contains(&it)));
        if name.is_empty() {
            return Err(self.error(line, "expected the name of a group or an attribute"));
        }
        if self.takes(b':')? || self.takes(b'=')? {
            parent.attributes.push((name, self.value(b";{}\n")?));
            return Ok(());
        }
        if !self.takes(b'(')? {
            return Err(self.error(line, &format!("expected `:` or `(` after `{name}`")));
        }
        let arguments = self.arguments(line)?;
        if name == "include_file" {
            return Err(self.error(line, "`include_file` is not supported"));
        } else if !self.takes(b'{')? {
            parent.lists.push((name, arguments));
        } else if FUNCTION_GROUPS.contains(&name.as_str())
            || self.keep == Keep::Delays && DELAY_GROUPS.contains(&name.as_str())
        {
            let mut group = Group { kind: name, arguments, line, ..Group::default() };
            self.fill(&mut group, depth + 1)?;
            parent.children.push(group);
        } else {
            self.pass_over(&name, line)?;
        }
        Ok(())
    }

    fn fill(&mut self, group: &mut Group, depth: usize) -> Result<(), Error> {
        if depth > DEEPEST {
            return Err(self.error(group.line, "groups are nested too deeply"));
        }
        while !self.takes(b'}')? {
            if self.rest().is_empty() {
                return Err(self.never_closed(&group.kind, group.line));
            }
            self.statement(group, depth)?;
        }
        Ok(())
    }

    fn pass_over(&mut self, kind: &str, line: usize) -> Result<(), Error> {
        let mut open = 1_usize;
        while open > 0 {
            self.run(|it| !matches!(it, b'{' | b'}' | b'"' | b'/'));
            match self.next_mark()? {
                None => return Err(self.never_closed(kind, line)),
                Some(b'"') => _ = self.string()?,
                Some(b'{') => {
                    self.deadline.check(format_args!("reading {}", self.file.display()))?;
                    (open, self.at) = (open + 1, self.at + 1);
                }
                Some(b'}') => (open, self.at) = (open - 1, self.at + 1),
                Some(_) => self.at += 1,
            }
        }
        Ok(())
    }

    fn arguments(&mut self, line: usize) -> Result<Vec<String>, Error> {
        let mut arguments = Vec::new();
        while !self.takes(b')')? {
            if matches!(self.rest().first(), None | Some(b';' | b'{' | b'}')) {
                return Err(self.never_closed("(", line));
            }
            arguments.push(self.value(b",);{}\n")?);
            self.takes(b',')?;
        }
        Ok(arguments)
    }

    /// A string, or else the text up to a comment or one of `ends`.
    fn value(&mut self, ends: &[u8]) -> Result<String, Error> {
        if self.next_mark()? == Some(b'"') {
            return self.string().map(decode);
        }
        let start = self.at;
        loop {
            match self.rest() {
                [] | [b'/', b'*' | b'/', ..] => break,
                [b'\\', ..] => self.at += continuation(self.rest()).unwrap_or(1),
                [byte, ..] if ends.contains(byte) => break,
                _ => self.at += 1,
            }
        }
        Ok(decode(&self.text[start..self.at]))
    }

    fn string(&mut self) -> Result<&'a [u8], Error> {
        let inside = &self.rest()[1..];
        let mut quotes = memchr::memchr_iter(b'"', inside);
        let Some(length) = quotes.find(|&at| !inside[..at].ends_with(b"\\")) else {
            let line = self.line();
            return Err(self.never_closed("\"", line));
        };
        self.at += length + 2;
        Ok(&inside[..length])
    }

    fn takes(&mut self, mark: u8) -> Result<bool, Error> {
        let is_next = self.next_mark()? == Some(mark);
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    /// Moves on to the next byte that is neither space nor comment.
    fn next_mark(&mut self) -> Result<Option<u8>, Error> {
        loop {
            self.run(|it| it.is_ascii_whitespace() || it == b'\\');
            match self.rest() {
                [b'/', b'/', ..] => _ = self.run(|it| it != b'\n'),
                [b'/', b'*', comment @ ..] => {
                    let Some(length) = memchr::memmem::find(comment, b"*/") else {
                        let line = self.line();
                        return Err(self.never_closed("/*", line));
                    };
                    self.at += length + 4;
                }
                rest => return Ok(rest.first().copied()),
            }
        }
    }

    fn run(&mut self, belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&it| !belongs(it)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn line(&mut self) -> usize {
        self.line += memchr::memchr_iter(b'\n', &self.text[self.counted..self.at]).count();
        self.counted = self.at;
        self.line
    }

    fn never_closed(&self, what: &str, line: usize) -> Error {
        self.error(line, &format!("this `{what}` is never closed"))
    }

    fn error(&self, line: usize, problem: &str) -> Error {
        Error::BadInput(format!("{}:{line}: {problem}", self.file.display()))
    }
}

/// The length of the backslash and line end with which `text` starts, if it does.
fn continuation(text: &[u8]) -> Option<usize> {
    let after = text.strip_prefix(b"\\")?;
    let spaces = after.iter().position(|it| !b" \t\r".contains(it))?;
    (after[spaces] == b'\n').then_some(spaces + 2)
}

/// Joins continued lines, and drops the `\"` around a name that starts with a digit.
fn decode(mut text: &[u8]) -> String {
    let mut plain = Vec::with_capacity(text.len());
    while let [byte, rest @ ..] = text {
        match continuation(text).or(text.starts_with(b"\\\"").then_some(2)) {
            Some(length) => text = &text[length..],
            None => {
                plain.push(*byte);
                text = rest;
            }
        }
    }
    String::from_utf8_lossy(plain.trim_ascii()).into_owned()
}
