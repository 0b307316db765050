//! Which modules leave a reader something to work out, and so to get wrong.

use rustc_hash::FxHashSet;

use super::outline;
use super::token::{Place, Token, Tokens};

/// Each brings constants, signs or first values, which must be worked out.
const DEMANDING: &str =
    "function task initial parameter defparam genvar for signed integer int real";
const WIRING: [&str; 10] = [".", ",", ":", "(", ")", "[", "]", "{", "}", "#"];

/// The modules that are not `is_trusted`, and are more than wires, gates and plain blocks; and those
/// that set their parameters, or whose parameters they set.
pub fn demanding_modules<'a>(
    tokens: &[Token<'a>],
    is_trusted: impl Fn(Place) -> bool,
) -> FxHashSet<&'a str> {
    let modules = outline::modules(tokens);
    let code = |name: &str| modules.get(name).map_or(&[][..], |span| &tokens[span.clone()]);
    let (trusted, others): (Vec<&str>, _) =
        modules.keys().partition(|&name| is_trusted(code(name)[0].place));
    let mut found =
        FxHashSet::from_iter(others.into_iter().filter(|name| is_demanding(code(name))));

    let is_general = |name: &&str| code(name).iter().any(|token| token.text == "parameter");
    let general = FxHashSet::from_iter(modules.keys().copied().filter(is_general));
    let general_parts = |name: &str| &outline::instantiated(code(name)) & &general;
    while let Some(&parent) = (trusted.iter())
        .find(|name| !found.contains(*name) && !general_parts(name).is_disjoint(&found))
    {
        found.insert(parent);
    }
    let mut pending = Vec::from_iter(found.iter().copied());
    while let Some(name) = pending.pop() {
        pending.extend(general_parts(name).into_iter().filter(|part| found.insert(part)));
    }
    found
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
