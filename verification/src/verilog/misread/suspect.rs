//! Code that `read_verilog` mostly gets wrong.

use crate::verilog::outline::{self, loaded_array};
use crate::verilog::token::{Token, Tokens};

/// The first such thing, which must not be read without a second opinion.
pub fn suspect(tokens: &[Token]) -> Option<(usize, &'static str)> {
    outline::modules(tokens).into_values().find_map(|span| {
        let code = &tokens[span.clone()];
        let is_filled = |name: &str| {
            let mut uses = (0..code.len()).filter(|&at| code[at].name() == name);
            uses.any(|at| code.text(code.past_selects(at)) == "=")
        };
        let is_array = |at| code.get(at).is_some_and(Token::is_word) && code.text(at + 1) == "[";
        let has_real = |open| (open..code.past(open)).any(|at| outline::is_real(code, at));
        (0..code.len()).find_map(|at| {
            let what = match [0, 1, 2, 3].map(|step| code.text(at + step)) {
                [task, ..] if task.starts_with("$readmem") => is_filled(loaded_array(code, at))
                    .then_some("a file that is loaded into a filled array"),
                ["reg" | "logic", "[", "0", ":"] => (is_array(code.past(at + 1))
                    && code.text(at + 4) != "0")
                    .then_some("an array of words with rising bit numbers"),
                ["parameter" | "localparam", "signed", _, "="] => {
                    Some("a signed parameter without a range")
                }
                [_, "#", "(", _] => (outline::is_instance(code, at)
                    && code[at].text != "assign"
                    && has_real(at + 2))
                .then_some("a real number that is given to a parameter"),
                _ => None,
            };
            Some((span.start + at, what?))
        })
    })
}
