//! The shape of procedural code. Expressions stay runs of tokens, and judging syntax is left to Yosys.

use std::ops::Range;

use super::token::{Token, Tokens};

pub const PROCESSES: [&str; 6] =
    ["always", "always_ff", "always_comb", "always_latch", "initial", "final"];
const ASSIGNMENTS: [&str; 16] = [
    "=", "<=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "<<<=", ">>>=", "++",
    "--",
];

pub struct Statement {
    pub span: Range<usize>,
    pub kind: Kind,
    /// A condition, a `case`'s subject and items, a loop's header, or what follows an `@`.
    pub expressions: Vec<Range<usize>>,
    pub parts: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Anything up to a semicolon.
    Simple,
    Block,
    /// An `if` or a `case`. Unless it is complete, it may run none of its parts.
    Choice {
        is_complete: bool,
    },
    Loop,
    /// Its part waits for an event or a delay.
    Timed,
    /// An `assert` or the like, with its actions.
    Check,
}

impl Statement {
    pub fn at(tokens: &[Token], start: usize) -> Self {
        let mut parser = Parser { tokens, at: start, expressions: Vec::new(), parts: Vec::new() };
        let kind = parser.parse();
        let Parser { at, expressions, parts, .. } = parser;
        Self { span: start..at.min(tokens.len()).max(start), kind, expressions, parts }
    }

    /// This and all within it, in the order of the text.
    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.parts.iter().flat_map(Self::all)).collect()
    }
}

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    expressions: Vec<Range<usize>>,
    parts: Vec<Statement>,
}

impl Parser<'_> {
    fn parse(&mut self) -> Kind {
        let tokens = self.tokens;
        loop {
            self.at = match (tokens.text(self.at), tokens.text(self.at + 1)) {
                ("unique" | "unique0" | "priority", "if" | "case" | "casez" | "casex") => {
                    self.at + 1
                }
                ("(", "*") => tokens.past(self.at),
                (label, ":") if tokens[self.at].is_word() && !is_bracket(label) => self.at + 2,
                _ => break,
            };
        }
        if is_check(tokens, self.at) {
            self.at = tokens.past(tokens.seek(self.at, &["("]));
            if tokens.text(self.at) != "else" {
                self.part();
            }
            self.else_part();
            return Kind::Check;
        }
        self.at += 1;
        match tokens.before(self.at) {
            "begin" | "fork" => self.block(),
            "case" | "casez" | "casex" => self.case(),
            "if" => {
                self.expression();
                self.part();
                Kind::Choice { is_complete: self.else_part() }
            }
            "for" | "while" | "repeat" | "foreach" => self.headed(Kind::Loop),
            "@" | "#" | "wait" => self.headed(Kind::Timed),
            "forever" => {
                self.part();
                Kind::Loop
            }
            "do" => {
                self.part();
                self.at += 1;
                self.expression();
                self.at += 1;
                Kind::Loop
            }
            _ => {
                self.at = tokens.seek(self.at - 1, &[";"]) + 1;
                Kind::Simple
            }
        }
    }

    fn block(&mut self) -> Kind {
        self.skip_label();
        while !matches!(self.tokens.text(self.at), "end" | "join" | "join_any" | "join_none" | "") {
            self.part();
        }
        self.at += 1;
        self.skip_label();
        Kind::Block
    }

    fn case(&mut self) -> Kind {
        let (tokens, mut is_complete) = (self.tokens, false);
        self.expression();
        self.at += usize::from(tokens.text(self.at) == "inside");
        while !matches!(tokens.text(self.at), "endcase" | "") {
            if tokens.text(self.at) == "default" {
                is_complete = true;
                self.at += 1 + usize::from(tokens.text(self.at + 1) == ":");
            } else {
                let colon = tokens.seek(self.at, &[":"]);
                self.expressions.push(self.at..colon);
                self.at = colon + 1;
            }
            self.part();
        }
        self.at += 1;
        Kind::Choice { is_complete }
    }

    fn headed(&mut self, kind: Kind) -> Kind {
        self.expression();
        // A delay such as `#0.5`.
        self.at += 2 * usize::from(self.tokens.text(self.at) == ".");
        self.part();
        kind
    }

    fn expression(&mut self) {
        let end = self.tokens.past(self.at);
        self.expressions.push(self.at.min(end)..end);
        self.at = end;
    }

    fn part(&mut self) {
        let part = Statement::at(self.tokens, self.at.min(self.tokens.len()));
        self.at = part.span.end;
        self.parts.push(part);
    }

    fn else_part(&mut self) -> bool {
        let has_else = self.tokens.text(self.at) == "else";
        if has_else {
            self.at += 1;
            self.part();
        }
        has_else
    }

    fn skip_label(&mut self) {
        self.at += 2 * usize::from(self.tokens.text(self.at) == ":");
    }
}

fn is_bracket(word: &str) -> bool {
    matches!(word, "begin" | "fork" | "end" | "default")
}

/// In plain Verilog these words may be names.
pub fn is_check(tokens: &[Token], at: usize) -> bool {
    matches!(tokens.text(at), "assert" | "assume" | "cover" | "restrict")
        && matches!(tokens.text(at + 1), "(" | "property" | "sequence" | "final" | "#")
        && !matches!(tokens.before(at), "." | "=" | "<=" | "task" | "module")
}

/// The operator of an assignment in `span`, if it is one.
pub fn assignment(tokens: &[Token], span: Range<usize>) -> Option<usize> {
    Some(tokens[..span.end].seek(span.start, &ASSIGNMENTS)).filter(|&at| at < span.end)
}

/// Whether the token may change what stands before it. `<=` may also be a comparison.
pub fn may_assign(token: &Token) -> bool {
    ASSIGNMENTS.contains(&token.text)
}

/// The names that the operator at `at` changes: one, or those of a concatenation.
pub fn targets(tokens: &[Token], at: usize) -> Vec<usize> {
    let opening = |mut at: usize| {
        let mut depth = 0;
        loop {
            depth += i32::from(matches!(tokens.text(at), "]" | "}"));
            depth -= i32::from(matches!(tokens.text(at), "[" | "{"));
            if depth <= 0 || at == 0 {
                return at;
            }
            at -= 1;
        }
    };
    let is_prefix = matches!(tokens.text(at), "++" | "--") && tokens.text(at + 1) != ";";
    if is_prefix && tokens.get(at + 1).is_some_and(Token::is_word) {
        return vec![at + 1];
    }
    let mut start = at;
    while start > 0 {
        start = opening(start - 1);
        match tokens.text(start) {
            "{" => break,
            "[" => {}
            _ if start > 1 && tokens.before(start) == "." => start -= 1,
            _ => break,
        }
    }
    let (mut names, mut next) = (Vec::new(), start);
    while next < at {
        names.extend(Some(next).filter(|&next| tokens[next].is_word()));
        next = if tokens[next].is_word() { tokens.past_selects(next) } else { next + 1 };
    }
    names
}
