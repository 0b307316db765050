//! Other spellings of code that one of Yosys's readers gets wrong.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::outline;
use super::prune::{Edits, starts_process, subroutine};
use super::statement::{Kind, Statement, assignment};
use super::token::{Token, Tokens};

/// Makes a `case` of each `unique if` and `priority if`, whose promise `read_slang` drops.
pub fn promising_ifs(tokens: &[Token]) -> Edits<'static> {
    let is_start = |&at: &usize| {
        matches!(tokens.before(at), "unique" | "unique0" | "priority") && tokens[at].text == "if"
    };
    let mut edits = Edits::new();
    for start in (0..tokens.len()).filter(is_start) {
        let whole = Statement::at(tokens, start);
        let (mut link, mut opening) = (&whole, (start..start + 1, "case (1'b1) (|"));
        while let ([condition], [then, rest @ ..]) = (&link.expressions[..], &link.parts[..]) {
            edits.extend([opening, (condition.end..condition.end, "):")]);
            let word = then.span.end..then.span.end + 1;
            match rest {
                [next] if tokens.text(next.span.start) == "if" => {
                    (link, opening) = (next, (word.start..word.end + 1, "(|"))
                }
                rest => {
                    edits.extend(rest.first().map(|_| (word, "default:")));
                    break;
                }
            }
        }
        edits.push((whole.span.end..whole.span.end, "endcase"));
    }
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    edits
}

/// Puts each non-blocking assignment that follows a branch into a branch of its own. Yosys 0.69 lets
/// the earlier one win otherwise, if both are within a further branch.
pub fn late_assignments(tokens: &[Token]) -> Edits<'static> {
    fn wrap(tokens: &[Token], statement: &Statement, is_late: bool, edits: &mut Edits) {
        let Range { start, end } = statement.span;
        let operator =
            assignment(tokens, start..end).filter(|_| is_late && statement.kind == Kind::Simple);
        if operator.is_some_and(|at| tokens[at].text == "<=") {
            edits.extend([(start..start, "begin if (1)"), (end..end, "end")]);
        }
        let mut is_late = is_late && matches!(statement.kind, Kind::Block | Kind::Timed)
            || statement.kind == Kind::Loop;
        for part in &statement.parts {
            wrap(tokens, part, is_late, edits);
            is_late |= statement.kind == Kind::Block
                && (part.kind != Kind::Simple || assignment(tokens, part.span.clone()).is_none());
        }
    }
    let mut edits = Edits::new();
    for at in 0..tokens.len() {
        if tokens[at].text.starts_with("always") && starts_process(tokens, at) {
            wrap(tokens, &Statement::at(tokens, at + 1), false, &mut edits);
        } else if tokens[at].text == "task" {
            subroutine(tokens, at)
                .iter()
                .for_each(|statement| wrap(tokens, statement, true, &mut edits));
        }
    }
    edits
}

/// Makes a `localparam` of each `specparam` that is more than a delay. Yosys takes it for a wire.
pub fn used_specparams(tokens: &[Token]) -> Edits<'static> {
    let mut edits = Edits::new();
    if tokens.iter().all(|token| token.text != "specparam") {
        return edits;
    }
    for span in outline::modules(tokens).into_values() {
        let (mut at, mut used, mut declarations) = (span.start, FxHashSet::default(), Vec::new());
        let mut is_in_block = false;
        while at < span.end {
            match tokens[at].text {
                word @ ("specify" | "endspecify") => is_in_block = word == "specify",
                "specparam" => {
                    let end = tokens.seek(at, &[";"]);
                    declarations.push((at..end, is_in_block));
                    at = end;
                }
                "#" => at = tokens.past(at + 1) - 1,
                _ => used.extend((!is_in_block).then_some(tokens[at].name())),
            }
            at += 1;
        }
        for (Range { start, end }, is_in_block) in declarations {
            if (start..end).any(|at| tokens.text(at + 1) == "=" && used.contains(tokens[at].name()))
            {
                match is_in_block {
                    true => edits.extend([
                        (start..start + 1, "endspecify localparam"),
                        (end..end + 1, "; specify"),
                    ]),
                    false => edits.push((start..start + 1, "localparam")),
                }
            }
        }
    }
    edits
}
