//! Finds the expressions in generated Verilog. It knows only the forms that flitforge prints.

use std::collections::HashMap;
use std::ops::Range;

/// From the loosest to the tightest.
const BINARY: [&[&str]; 8] = [
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*"],
];
const UNARY: [&str; 5] = ["!", "~", "&", "|", "^"];
const LONG_SYMBOLS: [&str; 7] = ["==", "!=", "<=", ">=", "<<", ">>", "+:"];

#[derive(Debug)]
pub struct Expression {
    /// Its bytes in the file.
    pub span: Range<usize>,
    pub form: Form,
    pub operands: Vec<Expression>,
}

#[derive(Debug, PartialEq)]
pub enum Form {
    /// A name, with any indices; or a number without a width.
    Leaf,
    Constant,
    Unary(&'static str),
    Binary(&'static str),
    Choice,
    /// Brackets or a concatenation.
    Group,
}

/// An expression that is part of no other.
#[derive(Debug)]
pub struct Root {
    pub expression: Expression,
    pub role: Role,
}

#[derive(Debug, PartialEq)]
pub enum Role {
    Condition,
    /// It drives this many bits, if that is known.
    Value(Option<usize>),
}

/// The width of each input, by its module and its name.
pub type Inputs = HashMap<(String, String), usize>;

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Range<usize>>,
    next: usize,
    widths: HashMap<&'a str, usize>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '\'';
        let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
        while let Some(first) = rest.chars().next() {
            let length = match first {
                _ if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ if LONG_SYMBOLS.iter().any(|symbol| rest.starts_with(symbol)) => 2,
                _ => first.len_utf8(),
            };
            let start = text.len() - rest.len();
            tokens.extend((!rest.starts_with("//")).then_some(start..start + length));
            rest = rest[length..].trim_start();
        }
        Self { text, tokens, next: 0, widths: HashMap::new() }
    }

    /// The module's expressions. `inputs` has those of its parts, and gains its own.
    pub fn roots(mut self, inputs: &mut Inputs) -> Vec<Root> {
        let (mut roots, mut module, mut part) = (Vec::new(), "", "");
        while self.next < self.tokens.len() {
            let role = match self.take() {
                "module" => {
                    module = self.take();
                    continue;
                }
                "input" => {
                    self.take();
                    let (name, width) = self.declaration();
                    inputs.insert((module.to_owned(), name.to_owned()), width);
                    continue;
                }
                "wire" | "reg" => match self.declaration() {
                    (name, width) if name != "unused" && self.skip("=") => Role::Value(Some(width)),
                    _ => continue,
                },
                "for" => {
                    self.skip_to("begin");
                    continue;
                }
                "if" if self.skip("(") => Role::Condition,
                "." => {
                    let port = self.take();
                    let width = inputs.get(&(part.to_owned(), port.to_owned()));
                    match width.filter(|_| port != "clk" && port != "rst" && self.skip("(")) {
                        Some(&width) => Role::Value(Some(width)),
                        None => continue,
                    }
                }
                name if self.peek().starts_with("u_") => {
                    part = name;
                    continue;
                }
                name => match self.widths.get(name).copied() {
                    Some(whole) => {
                        let width = self.target_width(whole);
                        if self.skip("=") || self.skip("<=") {
                            Role::Value(width)
                        } else {
                            continue;
                        }
                    }
                    None => continue,
                },
            };
            roots.push(Root { expression: self.expression(), role });
        }
        roots
    }

    fn declaration(&mut self) -> (&'a str, usize) {
        let width = self.target_width(1).unwrap_or(1);
        let name = self.take();
        self.widths.insert(name, width);
        (name, width)
    }

    /// Passes any range or index after a name of `whole` bits.
    fn target_width(&mut self, whole: usize) -> Option<usize> {
        let first = self.next;
        if !self.skip("[") {
            return Some(whole);
        }
        self.skip_indices();
        let number = |at: usize| self.text[self.tokens[at].clone()].parse::<usize>().ok();
        match self.next - first {
            3 => number(first + 1).map(|_| 1),
            5 => Some(number(first + 1)? + 1 - number(first + 3)?),
            _ => None,
        }
    }

    fn expression(&mut self) -> Expression {
        let (first, condition) = (self.next, self.binary(0));
        if !self.skip("?") {
            return condition;
        }
        let then = self.expression();
        self.skip(":");
        let otherwise = self.expression();
        self.node(first, Form::Choice, vec![condition, then, otherwise])
    }

    fn binary(&mut self, level: usize) -> Expression {
        let Some(symbols) = BINARY.get(level) else { return self.primary() };
        let (first, mut left) = (self.next, self.binary(level + 1));
        while let Some(symbol) = symbols.iter().find(|symbol| self.skip(symbol)) {
            let right = self.binary(level + 1);
            left = self.node(first, Form::Binary(symbol), vec![left, right]);
        }
        left
    }

    fn primary(&mut self) -> Expression {
        let (first, token) = (self.next, self.take());
        let (form, operands) = match token {
            "(" | "{" => {
                let mut operands = vec![self.expression()];
                while self.skip(",") {
                    operands.push(self.expression());
                }
                self.take();
                (Form::Group, operands)
            }
            _ if token.contains('\'') => (Form::Constant, Vec::new()),
            _ => match UNARY.iter().find(|&&symbol| symbol == token) {
                Some(symbol) => (Form::Unary(symbol), vec![self.primary()]),
                None => {
                    self.target_width(0);
                    (Form::Leaf, Vec::new())
                }
            },
        };
        self.node(first, form, operands)
    }

    fn node(&self, first: usize, form: Form, operands: Vec<Expression>) -> Expression {
        Expression {
            span: self.tokens[first].start..self.tokens[self.next - 1].end,
            form,
            operands,
        }
    }

    /// Goes past the `]` that closes the `[` just taken.
    fn skip_indices(&mut self) {
        loop {
            match self.take() {
                "[" => self.skip_indices(),
                "]" | "" => return,
                _ => {}
            }
        }
    }

    fn skip_to(&mut self, token: &str) {
        while ![token, ""].contains(&self.take()) {}
    }

    fn peek(&self) -> &'a str {
        self.tokens.get(self.next).map_or("", |span| &self.text[span.clone()])
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.next += usize::from(!token.is_empty());
        token
    }

    fn skip(&mut self, token: &str) -> bool {
        self.peek() == token && !self.take().is_empty()
    }
}
