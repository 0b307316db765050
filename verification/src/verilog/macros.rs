//! What a `` `define `` says, and what a use of it comes to.

use bumpalo::Bump;

use super::token::{CONTINUATION, Token, Tokens};

#[derive(Clone, Default)]
pub struct Macro<'a> {
    /// With their defaults. `None` if it takes no brackets.
    pub parameters: Option<Vec<(&'a str, Vec<Token<'a>>)>>,
    body: Vec<Token<'a>>,
}

impl<'a> Macro<'a> {
    /// `line` is all that follows the name.
    pub fn new(mut line: Vec<Token<'a>>) -> Self {
        line.retain(|token| !token.text.starts_with("//"));
        line.iter_mut().filter(|it| it.text == CONTINUATION).for_each(|it| it.text = "\n");
        if !line.first().is_some_and(|first| first.text == "(" && !first.is_spaced) {
            return Self { parameters: None, body: line };
        }
        let body = line.split_off(line.past(0));
        let parameter = |tokens: Vec<Token<'a>>| {
            Some((tokens.first()?.text, tokens.get(2..).unwrap_or_default().to_vec()))
        };
        Self {
            parameters: Some(arguments(&line).into_iter().filter_map(parameter).collect()),
            body,
        }
    }

    /// `call` has the brackets after the name, if it takes any.
    pub fn expand(&self, name: Token<'a>, call: &[Token<'a>], arena: &'a Bump) -> Vec<Token<'a>> {
        let (given, parameters) = (arguments(call), self.parameters.as_deref().unwrap_or_default());
        let mut tokens = Vec::new();
        for token in &self.body {
            let first = tokens.len();
            match parameters.iter().position(|(name, _)| *name == token.text) {
                Some(index) => {
                    let argument = given.get(index).filter(|argument| !argument.is_empty());
                    tokens.extend(argument.unwrap_or(&parameters[index].1));
                }
                None => tokens.push(*token),
            }
            tokens[first..].iter_mut().take(1).for_each(|it| it.is_spaced = token.is_spaced);
        }
        let mut tokens = quoted(pasted(tokens, arena), arena);
        tokens.iter_mut().for_each(|token| token.place = name.place);
        tokens.iter_mut().take(1).for_each(|first| first.is_spaced = name.is_spaced);
        tokens
    }
}

/// What stands between the commas of `(a, b)`.
fn arguments<'a>(brackets: &[Token<'a>]) -> Vec<Vec<Token<'a>>> {
    let inside = brackets.get(1..brackets.len().saturating_sub(1)).unwrap_or_default();
    let (mut arguments, mut start) = (Vec::new(), 0);
    while start < inside.len() {
        let end = inside.seek(start, &[","]);
        let is_code = |it: &Token| !it.text.ends_with('\n') && !it.is_comment();
        arguments.push(inside[start..end].iter().copied().filter(is_code).collect());
        start = end + 1;
    }
    arguments
}

fn pasted<'a>(tokens: Vec<Token<'a>>, arena: &'a Bump) -> Vec<Token<'a>> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_' || c == '`';
    let (mut result, mut paste) = (Vec::<Token>::new(), None::<Token>);
    for token in tokens {
        if token.text == "``" {
            paste = paste.or(Some(token));
            continue;
        }
        let is_spaced = paste.take().map(|paste| paste.is_spaced || token.is_spaced);
        match result.last_mut() {
            Some(last)
                if is_spaced == Some(false)
                    && last.text.ends_with(is_letter)
                    && token.text.starts_with(|c| is_letter(c) && c != '`') =>
            {
                last.text = arena.alloc_str(&[last.text, token.text].concat());
            }
            _ => result.push(Token { is_spaced: is_spaced.unwrap_or(token.is_spaced), ..token }),
        }
    }
    result
}

/// Makes a string of what stands between two `` `" ``.
fn quoted<'a>(tokens: Vec<Token<'a>>, arena: &'a Bump) -> Vec<Token<'a>> {
    let (mut result, mut tokens) = (Vec::new(), tokens.into_iter());
    while let Some(mut token) = tokens.next() {
        if token.text == "`\"" {
            let inside = tokens.by_ref().take_while(|token| token.text != "`\"");
            let text =
                String::from_iter(inside.flat_map(|it| [&" "[..it.is_spaced.into()], it.text]));
            token.text = arena.alloc_str(&format!("\"{}\"", text.replace(['"', '\\', '\n'], " ")));
        }
        result.push(token);
    }
    result
}
