//! Which modules and names a text has.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::token::{Token, Tokens};

/// By name: from `module` to `endmodule`.
pub fn modules<'a>(tokens: &[Token<'a>]) -> IndexMap<&'a str, Range<usize>> {
    let (mut modules, mut start) = (IndexMap::new(), None);
    for (at, token) in tokens.iter().enumerate() {
        match (token.text, start) {
            ("module" | "macromodule", None) => start = Some(at),
            ("endmodule", Some(first)) => {
                let lifetime = matches!(tokens.text(first + 1), "automatic" | "static");
                modules.insert(tokens[first + 1 + usize::from(lifetime)].name(), first..at + 1);
                start = None;
            }
            _ => {}
        }
    }
    modules
}

/// The names that stand where an instance has its module's.
pub fn instantiated<'a>(tokens: &[Token<'a>]) -> FxHashSet<&'a str> {
    let places = (0..tokens.len()).filter(|&at| is_instance(tokens, at));
    places.map(|at| tokens[at].name()).collect()
}

/// Whether `kind name (` or `kind #(` starts here. Some keywords pass too.
pub fn is_instance(tokens: &[Token], at: usize) -> bool {
    let is_named = tokens.get(at + 1).is_some_and(Token::is_word)
        && tokens.text(tokens.past_selects(at + 1)) == "(";
    let has_parameters = tokens.text(at + 1) == "#" && tokens.text(at + 2) == "(";
    (is_named || has_parameters)
        && tokens[at].is_word()
        && !matches!(tokens.before(at), "module" | "macromodule" | "automatic" | "static")
}

/// The names that are given a value by one of `keywords`, such as `parameter`.
pub fn declared<'a>(tokens: &[Token<'a>], keywords: &[&str]) -> FxHashSet<&'a str> {
    declarations(tokens, keywords).into_iter().map(|at| tokens[at].name()).collect()
}

/// Where the name of each unpacked array is declared.
pub fn arrays(tokens: &[Token]) -> Vec<usize> {
    let mut names = declarations(tokens, &["reg", "logic", "wire", "bit", "input", "output"]);
    names.retain(|&at| tokens.text(at + 1) == "[");
    names
}

/// Whether a real number that is no delay has its point or its exponent at `at`.
pub fn is_real(tokens: &[Token], at: usize) -> bool {
    let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let start = at.wrapping_sub(usize::from(tokens[at].text == "."));
    is_number(tokens.text(start))
        && (start != at || tokens[at].text.contains(['e', 'E']))
        && tokens.before(start) != "#"
}

fn declarations(tokens: &[Token], keywords: &[&str]) -> Vec<usize> {
    let mut names = Vec::new();
    for start in (0..tokens.len()).filter(|&at| keywords.contains(&tokens[at].text)) {
        let mut at = start;
        loop {
            at = tokens.seek(at + 1, &["=", ",", ";", ")", "}"]);
            names.push(target_before(tokens, at));
            at = tokens.seek(at, &[",", ";", ")", "}"]);
            if tokens.text(at) != "," {
                break;
            }
        }
    }
    names
}

pub fn constants<'a>(tokens: &[Token<'a>]) -> FxHashSet<&'a str> {
    let mut names = declared(tokens, &["parameter", "localparam", "genvar", "typedef"]);
    for at in (0..tokens.len()).filter(|&at| tokens[at].text == "enum") {
        let open = tokens.seek(at, &["{"]);
        names.extend((open..tokens.past(open)).map(|at| tokens[at].name()));
    }
    names
}

/// The constants, and the counters of loops, which are constants once those are unrolled.
pub fn fixed_names<'a>(tokens: &[Token<'a>]) -> FxHashSet<&'a str> {
    let mut names = constants(tokens);
    let loops = (0..tokens.len()).filter(|&at| tokens[at].text == "for");
    names.extend(loops.map(|at| tokens[tokens.seek(at + 2, &["="]) - 1].name()));
    names
}

/// The last word before `at` that is not in an index.
fn target_before(tokens: &[Token], at: usize) -> usize {
    super::statement::targets(tokens, at).first().copied().unwrap_or(at - 1)
}

/// Of the `$readmemh` or `$readmemb` at `task`.
pub fn loaded_array<'a>(code: &'a [Token], task: usize) -> &'a str {
    code.text(code.seek(task + 2, &[","]) + 1)
}
