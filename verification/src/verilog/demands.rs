//! Which modules leave a reader something to work out, and so to get wrong.

use rustc_hash::FxHashSet;

use super::outline;
use super::token::{Place, Token, Tokens};

/// Each brings constants, signs or first values, which must be worked out.
const DEMANDING: &str =
    "function task initial parameter defparam genvar for signed integer int real";
const WIRING: [&str; 10] = [".", ",", ":", "(", ")", "[", "]", "{", "}", "#"];

/// The modules that are not `is_trusted`, and are more than wires, gates and plain blocks. No other
/// module has or sets a parameter.
pub fn demanding_modules<'a>(
    tokens: &[Token<'a>],
    is_trusted: impl Fn(Place) -> bool,
) -> FxHashSet<&'a str> {
    let modules = outline::modules(tokens).into_iter();
    let modules = modules.filter(|(_, span)| !is_trusted(tokens[span.start].place));
    modules.filter(|(_, span)| is_demanding(&tokens[span.clone()])).map(|(name, _)| name).collect()
}

fn is_demanding(code: &[Token]) -> bool {
    let words = FxHashSet::from_iter(DEMANDING.split(' '));
    let sets_parameters = |at| outline::is_instance(code, at) && code.text(at + 1) == "#";
    (0..code.len()).any(|at| {
        words.contains(code[at].text)
            || outline::is_real(code, at)
            || sets_parameters(at)
            || connects_an_expression(code, at)
    }) || !outline::arrays(code).is_empty()
}

fn connects_an_expression(code: &[Token], at: usize) -> bool {
    let is_branch = matches!(code.text(at + 1), "if" | "case" | "casez" | "casex");
    let is_wiring = |token: &Token| {
        token.is_word()
            || WIRING.contains(&token.text)
            || token.text.starts_with(|c: char| c.is_ascii_digit() || c == '\'')
    };
    outline::is_instance(code, at) && !is_branch && {
        let open = code.past_selects(at + 1);
        !code[open..code.past(open)].iter().all(is_wiring)
    }
}
