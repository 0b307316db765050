//! Code that both of Yosys's readers get wrong, which is refused.

use crate::verilog::outline::{self, loaded_array};
use crate::verilog::token::{Token, Tokens};

/// The first such thing, with the place of its token.
pub fn unreadable(tokens: &[Token]) -> Option<(usize, &'static str)> {
    outline::modules(tokens).into_iter().find_map(|(name, span)| {
        let code = &tokens[span.clone()];
        let is_grid = |name: &str| {
            let mut arrays = outline::arrays(code).into_iter();
            arrays.any(|at| code[at].name() == name && code.text(code.past(at + 1)) == "[")
        };
        let has_branch = || code.iter().any(|it| matches!(it.text, "if" | "case" | "for"));
        let changers = functions_with_outputs(code);
        (0..code.len()).find_map(|at| {
            let what = if code[at].text.starts_with("$readmem") {
                is_grid(loaded_array(code, at))
                    .then_some("loading an array of several dimensions from a file")
            } else if matches!(code[at].text, "++" | "--") || changers.contains(&code[at].name()) {
                is_conditional(code, at).then_some("a side effect after `?`, `&&` or `||`")
            } else {
                (code[at].name() == name && outline::is_instance(code, at) && !has_branch())
                    .then_some("a module that is always a part of itself")
            };
            Some((span.start + at, what?))
        })
    })
}

fn functions_with_outputs<'a>(code: &[Token<'a>]) -> Vec<&'a str> {
    let starts = (0..code.len()).filter(|&at| code[at].text == "function");
    let has_outputs = |&start: &usize| {
        let mut own = code[start..].iter().take_while(|it| it.text != "endfunction");
        own.any(|it| matches!(it.text, "output" | "inout" | "ref"))
    };
    starts.filter(has_outputs).map(|start| code[code.seek(start, &["(", ";"]) - 1].name()).collect()
}

/// Whether `at` is in an operand that may be left out, which Yosys evaluates all the same.
fn is_conditional(code: &[Token], at: usize) -> bool {
    let mut depth = 0;
    for at in (1..at).rev() {
        match code[at].text {
            ";" | "begin" | "end" => break,
            ")" | "]" | "}" => depth += 1,
            "(" | "[" | "{" => depth = (depth - 1).max(0),
            "?" | "&&" | "||" if depth == 0 => return true,
            "&" | "|" if depth == 0 && code.before(at) == code[at].text => return true,
            _ => {}
        }
    }
    false
}
