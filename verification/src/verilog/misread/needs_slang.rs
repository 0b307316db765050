//! Code that `read_verilog` always gets wrong, and only `read_slang` may read.

use crate::verilog::outline::{self, constants, declared, fixed_names};
use crate::verilog::token::{Token, Tokens};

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
    opens.any(|open| tokens[open..tokens.past(open)].iter().any(Token::is_unknown))
}

/// As in `1'bx ** 5`, which is folded to 0. The X may come from a parameter.
fn raises_an_unknown(tokens: &[Token]) -> bool {
    let raises = |code: &[Token]| {
        code.windows(3).any(|it| it[0].text != "2" && it[1].text == "*" && it[2].text == "*")
    };
    let defines =
        |code: &[Token]| code.iter().any(|it| matches!(it.text, "parameter" | "localparam"));
    let mut statements = tokens.split(|token| token.text == ";");
    raises(tokens)
        && statements.any(|it| it.iter().any(Token::is_unknown) && (raises(it) || defines(it)))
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
