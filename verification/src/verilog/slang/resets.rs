//! `read_slang` makes an X of a register that only an asynchronous reset assigns.

use crate::verilog::prune::starts_process;
use crate::verilog::statement::{Kind, Statement};
use crate::verilog::token::{Token, Tokens};

/// Starts text that only `read_slang` is to see.
const IF_SLANG: &str = "`ifdef FLITFORGE_SLANG";

/// The macro that must be defined for it.
pub fn marker() -> &'static str {
    IF_SLANG.trim_start_matches("`ifdef ")
}

/// Gives that reader a copy of each reset's assignments at the clock's edge, where they never run.
pub fn repeated<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let (mut result, mut done) = (Vec::with_capacity(tokens.len()), 0);
    for start in (0..tokens.len()).filter(|&at| starts_process(tokens, at)) {
        for (at, addition) in additions(tokens, &Statement::at(tokens, start + 1)) {
            result.extend(&tokens[done.min(at)..at]);
            let beside = tokens[at - 1];
            result.extend(beside.replaced_by(IF_SLANG));
            result.extend(addition.into_iter().map(|token| Token { place: beside.place, ..token }));
            result.extend(beside.replaced_by("`endif"));
            // Or else the next word might run together with that.
            result.push(Token { text: "", is_spaced: true, ..beside });
            done = done.max(at);
        }
    }
    result.extend(&tokens[done..]);
    result
}

/// Each with the place of the token that it goes before, in order.
fn additions<'a>(tokens: &[Token<'a>], body: &Statement) -> Vec<(usize, Vec<Token<'a>>)> {
    let (Kind::Timed, [events], [code]) = (body.kind, &body.expressions[..], &body.parts[..])
    else {
        return Vec::new();
    };
    let words = |text| Vec::from_iter(tokens[events.start].replaced_by(text));
    let edges = tokens[events.clone()].iter().filter(|it| matches!(it.text, "posedge" | "negedge"));
    let (mut rest, mut copies) = (code, Vec::new());
    for _ in 1..edges.count() {
        while let (Kind::Block, [.., last]) = (rest.kind, &rest.parts[..]) {
            rest = last;
        }
        let ("if", [condition], [reset, others @ ..]) =
            (tokens.text(rest.span.start), &rest.expressions[..], &rest.parts[..])
        else {
            return Vec::new();
        };
        // A constant would be folded away, and the copy with it.
        let condition = tokens[condition.clone()].to_vec();
        copies.extend(
            [words("if ("), condition.clone(), words("&& !"), condition, words(")")].concat(),
        );
        let is_label =
            |at: usize| tokens.text(at) == ":" && matches!(tokens.before(at), "begin" | "end");
        let copy = reset.span.clone().filter(|&at| !is_label(at) && !is_label(at - 1));
        let copy = copy.map(|at| Token {
            is_spaced: tokens[at].is_spaced || at == reset.span.start,
            ..tokens[at]
        });
        copies.extend([words("begin"), copy.collect(), words("end")].concat());
        match others {
            [next] => rest = next,
            _ => {
                let clocked = [words("end else begin"), copies, words("end")].concat();
                return vec![(reset.span.start, words("begin")), (reset.span.end, clocked)];
            }
        }
    }
    match copies.is_empty() {
        true => Vec::new(),
        false => vec![
            (rest.span.start, [words("begin"), copies].concat()),
            (rest.span.end, words("end")),
        ],
    }
}
