//! Code that Yosys's own reader gets wrong, and `read_slang` right.

use rustc_hash::FxHashSet;

use super::doubts::constants;
use super::outline::{self, declared};
use super::token::{Token, Tokens};

pub fn needs_slang(tokens: &[Token]) -> bool {
    divides_in_select(tokens) || raises_an_unknown(tokens) || has_narrow_counter(tokens)
}

/// As in `a[b / c +: 2]`, whose width is worked out with each signal at 0.
fn divides_in_select(tokens: &[Token]) -> bool {
    let colons = (0..tokens.len()).filter(|&at| matches!(tokens[at].text, "+:" | "-:"));
    let starts = colons.map(|colon| (opening(tokens, colon), colon));
    let divisors = Vec::from_iter(starts.flat_map(|(start, colon)| {
        let operators = (start..colon).filter(|&at| matches!(tokens[at].text, "/" | "%"));
        operators.flat_map(|at| at + 1..tokens.past(at + 1)).filter(|&at| tokens[at].is_word())
    }));
    let constants = if divisors.is_empty() { FxHashSet::default() } else { constants(tokens) };
    divisors.iter().any(|&at| !constants.contains(tokens[at].name()))
}

/// The `[` that `at` is within.
fn opening(tokens: &[Token], at: usize) -> usize {
    let mut depth = 1;
    let opens = |token: &Token| {
        depth += i32::from(token.text == "]") - i32::from(token.text == "[");
        depth == 0
    };
    tokens[..at].iter().rposition(opens).unwrap_or(at)
}

/// As in `1'bx ** 5`, which is folded to 0. The X may come from a parameter.
fn raises_an_unknown(tokens: &[Token]) -> bool {
    let is_unknown =
        |token: &Token| token.text.starts_with('\'') && token.text.contains(['x', 'X', 'z', 'Z']);
    let raises = |code: &[Token]| {
        code.windows(3).any(|it| it[0].text != "2" && it[1].text == "*" && it[2].text == "*")
    };
    let defines =
        |code: &[Token]| code.iter().any(|it| matches!(it.text, "parameter" | "localparam"));
    let mut statements = tokens.split(|token| token.text == ";");
    raises(tokens) && statements.any(|it| it.iter().any(is_unknown) && (raises(it) || defines(it)))
}

/// As in `reg [1:0] i; for (i = 0; i < 4; …)`, which is unrolled as if `i` never wrapped.
fn has_narrow_counter(tokens: &[Token]) -> bool {
    outline::modules(tokens).into_values().any(|span| {
        let code = &tokens[span];
        let mut loops = (0..code.len()).filter(|&at| code[at].text == "for").peekable();
        loops.peek().is_some() && {
            let narrow = declared(code, &["reg", "logic", "bit", "byte", "shortint"]);
            loops.any(|at| narrow.contains(code.before(code.seek(at + 2, &["="]))))
        }
    })
}
