//! Code that Yosys's own reader is known to get wrong.

use super::outline::{self, constants, declared, fixed_names};
use super::token::{Token, Tokens};

/// The first thing that `read_slang` cannot read either, with the place of its token.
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

/// Of the `$readmemh` or `$readmemb` at `task`.
fn loaded_array<'a>(code: &'a [Token], task: usize) -> &'a str {
    code.text(code.seek(task + 2, &[","]) + 1)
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

/// The first thing that it mostly gets wrong, and so must not read without a second opinion.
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

pub fn needs_slang(tokens: &[Token]) -> bool {
    let checks = [
        divides_in_select,
        selects_by_unknown,
        writes_a_moving_part,
        raises_an_unknown,
        has_narrow_counter,
    ];
    checks.iter().any(|check| check(tokens))
}

/// As in `a[b -: 4] = c`, which writes nothing if some of the bits are below the vector, and in
/// `{a[b], c} = d`, where the select is taken for a read.
fn writes_a_moving_part(tokens: &[Token]) -> bool {
    let colons = (0..tokens.len()).filter(|&at| matches!(tokens[at].text, "+:" | "-:"));
    let bases = colons.map(|colon| opening(tokens, colon)..colon);
    let is_written = |open: usize| matches!(tokens.text(tokens.past(open)), "=" | "<=");
    let joined = (0..tokens.len()).filter(|&at| tokens[at].text == "{" && is_written(at));
    let selects =
        joined.flat_map(|open| open..tokens.past(open)).filter(|&at| tokens[at].text == "[");
    let bases = bases
        .filter(|base| is_written(base.start))
        .chain(selects.map(|open| open..tokens.past(open)));
    let names = Vec::from_iter(bases.flatten().filter(|&at| tokens[at].is_word()));
    !names.is_empty() && {
        let fixed = fixed_names(tokens);
        names.iter().any(|&at| !fixed.contains(tokens[at].name()))
    }
}

/// As in `a[b / c +: 2]`, whose width is worked out with each signal at 0.
fn divides_in_select(tokens: &[Token]) -> bool {
    let colons = (0..tokens.len()).filter(|&at| matches!(tokens[at].text, "+:" | "-:"));
    let starts = colons.map(|colon| (opening(tokens, colon), colon));
    let divisors = Vec::from_iter(starts.flat_map(|(start, colon)| {
        let operators = (start..colon).filter(|&at| matches!(tokens[at].text, "/" | "%"));
        operators.flat_map(|at| at + 1..tokens.past(at + 1)).filter(|&at| tokens[at].is_word())
    }));
    !divisors.is_empty() && {
        let constants = constants(tokens);
        divisors.iter().any(|&at| !constants.contains(tokens[at].name()))
    }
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

/// As in `a[1'bx +: 2]`, where the X is taken for 0.
fn selects_by_unknown(tokens: &[Token]) -> bool {
    let mut opens = (0..tokens.len()).filter(|&at| tokens[at].text == "[");
    opens.any(|open| tokens[open..tokens.past(open)].iter().any(is_unknown))
}

pub fn is_unknown(token: &Token) -> bool {
    token.text.starts_with('\'') && token.text.contains(['x', 'X', 'z', 'Z'])
}

/// As in `1'bx ** 5`, which is folded to 0. The X may come from a parameter.
fn raises_an_unknown(tokens: &[Token]) -> bool {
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
