//! Splits Verilog into tokens.

const OPERATORS: [&str; 31] = [
    "<<<=", ">>>=", "`\\`\"", "===", "!==", "==?", "!=?", "<<=", ">>=", "|->", "|=>", "==", "!=",
    "<=", ">=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::", "->", "+:", "-:",
    "``", "`\"",
];

/// A line of a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// For one that comes from a macro, where that was used.
    pub place: Place,
    /// Whether white space comes before it.
    pub is_spaced: bool,
}

impl<'a> Token<'a> {
    /// A name or a keyword.
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '\\')
    }

    /// The digits of a number, with an X or a Z among them.
    pub fn is_unknown(&self) -> bool {
        self.text.starts_with('\'') && self.text.contains(['x', 'X', 'z', 'Z'])
    }

    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    /// Without the backslash of an escaped name.
    pub fn name(&self) -> &'a str {
        self.text.strip_prefix('\\').unwrap_or(self.text)
    }

    /// Tokens of `text`, in this one's place.
    pub fn replaced_by(self, text: &'a str) -> impl Iterator<Item = Self> {
        Lexer::new(text, 0).map(move |token| Self { place: self.place, ..token })
    }
}

/// Also yields comments, `\n`, and [`CONTINUATION`].
pub struct Lexer<'a> {
    rest: &'a str,
    place: Place,
    is_spaced: bool,
}

pub const CONTINUATION: &str = "\\\n";

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, file: u32) -> Self {
        Self { rest: text, place: Place { file, line: 1 }, is_spaced: true }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let rest = self.rest.trim_start_matches([' ', '\t', '\r', '\x0c']);
        let is_spaced = self.is_spaced || rest.len() < self.rest.len();
        let (text, rest) = rest.split_at(length(rest)?);
        let is_continuation = text.starts_with('\\') && text.ends_with('\n');
        let text = if is_continuation { CONTINUATION } else { text };
        let token = Token { text, place: self.place, is_spaced };
        self.place.line += text.bytes().filter(|&byte| byte == b'\n').count() as u32;
        (self.rest, self.is_spaced) = (rest, text.ends_with('\n') || token.is_comment());
        Some(token)
    }
}

/// Of the first token.
fn length(text: &str) -> Option<usize> {
    let run = |from: usize, goes_on: fn(u8) -> bool| {
        from + text.bytes().skip(from).take_while(|&byte| goes_on(byte)).count()
    };
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
    Some(match text.as_bytes() {
        [] => return None,
        // A comment leaves a macro's continuation in force.
        [b'/', b'/', ..] => text.lines().next()?.trim_end_matches('\\').len(),
        [b'/', b'*', ..] => text[2..].find("*/").map_or(text.len(), |end| end + 4),
        [b'"', ..] => string_length(text),
        [b'\\', b'\n', ..] => 2,
        [b'\\', ..] => run(1, |byte| !byte.is_ascii_whitespace()),
        [b'`', second, ..] if is_name(*second) => run(1, is_name),
        [first, ..] if is_name(*first) => run(1, is_name),
        // The digits of `8'h ff` must not pass for a name.
        [b'\'', b'b' | b'o' | b'd' | b'h' | b'B' | b'O' | b'D' | b'H', b' ', ..] => {
            run(run(2, |byte| byte == b' '), is_name)
        }
        [b'\'', b'b' | b'h' | b'B' | b'H', ..] => {
            run(2, |byte| byte.is_ascii_hexdigit() || b"xzXZ_?".contains(&byte))
        }
        [b'\'', ..] => run(1, is_name),
        [b'(' | b')' | b'[' | b']' | b',' | b';' | b'.' | b'\n', ..] => 1,
        _ => match OPERATORS.iter().find(|operator| text.starts_with(**operator)) {
            Some(operator) => operator.len(),
            None => text.chars().next()?.len_utf8(),
        },
    })
}

fn string_length(text: &str) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'"' => return index + 1,
            b'\n' => return index,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    text.len()
}

/// Finding one's way in a run of tokens. Beyond the end there are only empty ones.
pub trait Tokens {
    fn text(&self, at: usize) -> &str;

    fn end(&self) -> usize;

    /// The text before `at`.
    fn before(&self, at: usize) -> &str {
        self.text(at.wrapping_sub(1))
    }

    /// The place after the token at `at`, or after the brackets that it opens.
    fn past(&self, at: usize) -> usize {
        let mut depth = 0;
        for index in at..self.end() {
            match self.text(index) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                return index + 1;
            }
        }
        self.end()
    }

    /// The first of `texts` from `at` on that is outside brackets, or else the end.
    fn seek(&self, mut at: usize, texts: &[&str]) -> usize {
        while at < self.end() && !texts.contains(&self.text(at)) {
            at = self.past(at);
        }
        at.min(self.end())
    }

    /// The place after a name with all its indices and members.
    fn past_selects(&self, name: usize) -> usize {
        let mut at = name + 1;
        loop {
            at = match self.text(at) {
                "[" => self.past(at),
                "." | "::" => at + 2,
                _ => return at.min(self.end()),
            };
        }
    }
}

impl Tokens for [Token<'_>] {
    fn text(&self, at: usize) -> &str {
        self.get(at).map_or("", |token| token.text)
    }

    fn end(&self) -> usize {
        self.len()
    }
}

pub fn same_text(a: &[Token], b: &[Token]) -> bool {
    a.iter().map(|token| token.text).eq(b.iter().map(|token| token.text))
}
