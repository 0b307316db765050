//! `read_slang` fills a word beyond the 32 bits of `'bx` with 0.

use crate::verilog::token::{Token, Tokens};

/// The macro that stands for `'bx`, which each reader needs spelt its own way.
pub const UNSIZED_X: &str = "FLITFORGE_X";
/// Its way: a sum with an X is all X.
pub const SPELLING: &str = "(1'bx+0)";

pub fn is_unsized_unknown(tokens: &[Token], at: usize) -> bool {
    let digits = tokens[at]
        .text
        .strip_prefix('\'')
        .and_then(|it| it.strip_prefix(['b', 'o', 'd', 'h', 'B', 'O', 'D', 'H']));
    digits.is_some_and(|it| it.contains(['x', 'X']) && it.chars().all(|c| "xX_ ".contains(c)))
        && !tokens.before(at).starts_with(|c: char| c.is_ascii_digit())
}
