//! Takes out what cannot change a signal, and what only one tool understands.

use std::ops::Range;

use super::statement::{Kind, PROCESSES, Statement, is_check, may_assign};
use super::token::{Token, Tokens};

/// The system tasks that only report, or end the run, by their first letters.
const REPORTS: [&str; 22] = [
    "$display",
    "$write",
    "$strobe",
    "$monitor",
    "$fdisplay",
    "$fwrite",
    "$fstrobe",
    "$fmonitor",
    "$fclose",
    "$fflush",
    "$finish",
    "$stop",
    "$exit",
    "$error",
    "$warning",
    "$info",
    "$fatal",
    "$dump",
    "$assert",
    "$timeformat",
    "$printtimescale",
    "->",
];
/// Each runs to its own word with `end` before it.
const CHECKERS: [(&str, &str); 5] = [
    ("property", "endproperty"),
    ("sequence", "endsequence"),
    ("covergroup", "endgroup"),
    ("clocking", "endclocking"),
    ("specify", "endspecify"),
];

/// Runs of tokens, in order, each with the text that takes its place.
pub type Edits<'a> = Vec<(Range<usize>, &'a str)>;

pub fn edited<'a>(mut tokens: Vec<Token<'a>>, edits: Edits<'a>) -> Vec<Token<'a>> {
    if edits.is_empty() {
        return tokens;
    }
    let (mut result, mut done) = (Vec::with_capacity(tokens.len()), 0);
    for (span, text) in edits {
        if span.start >= done {
            result.extend(&tokens[done..span.start]);
            result.extend(tokens[span.start.min(tokens.len() - 1)].replaced_by(text));
            done = span.end;
            // Or else it might run together with the new text.
            tokens.get_mut(done).into_iter().for_each(|next| next.is_spaced = true);
        }
    }
    result.extend(&tokens[done..]);
    result
}

/// Yosys gives some attributes a meaning that no simulator shares, so only these few stay.
/// Each `casez` and `casex` gets one, since Yosys honours only some of their wildcards.
pub fn attributes(tokens: &[Token], keeps_pragmas: bool) -> Edits<'static> {
    let mut edits = Edits::new();
    let is_promise = |word: &str| matches!(word, "unique" | "unique0" | "priority");
    for at in 0..tokens.len() {
        let marks = match tokens.text(at + usize::from(is_promise(tokens.text(at)))) {
            _ if is_promise(tokens.before(at)) => None,
            "casez" => Some("(* matches_z *)"),
            "casex" => Some("(* matches_z, matches_x *)"),
            _ => None,
        };
        edits.extend(marks.map(|marks| (at..at, marks)));
        match (tokens.text(at), tokens.text(at + 1)) {
            ("(", "*") if tokens.text(at + 2) != ")" => {
                let span = at..tokens.past(at);
                let has = |name| {
                    let found = span.clone().find(|&at| tokens.text(at) == name);
                    found.is_some_and(|at| [tokens.text(at + 1), tokens.text(at + 2)] != ["=", "0"])
                };
                let text = match ["full_case", "parallel_case"].map(|it| keeps_pragmas && has(it)) {
                    [true, true] => PRAGMAS[0],
                    [true, false] => PRAGMAS[1],
                    [false, true] => PRAGMAS[2],
                    _ if has("blackbox") || has("black_box") || has("syn_black_box") => BLACK_BOX,
                    _ => "",
                };
                edits.push((span, text));
            }
            (word, "if" | "case" | "casez" | "casex") if is_promise(word) => {
                edits.extend((!keeps_pragmas).then_some((at..at + 1, "")));
            }
            _ => {}
        }
    }
    edits
}

pub const PRAGMAS: [&str; 3] =
    ["(* full_case, parallel_case *)", "(* full_case *)", "(* parallel_case *)"];
pub const BLACK_BOX: &str = "(* blackbox *)";

/// Prints, assertions and coverage. `$isunknown` is spelt out, since `read_slang` lacks it.
pub fn reports(tokens: &[Token]) -> Edits<'static> {
    let (mut edits, mut at) = (Edits::new(), 0);
    while at < tokens.len() {
        let word = tokens[at].text;
        at = if starts_process(tokens, at) {
            let body = Statement::at(tokens, at + 1);
            match word == "final" || is_silent(tokens, &body) {
                // It may be all that a generate block has.
                true => edits.push((at..body.span.end, "initial begin end")),
                false => silence(tokens, &body, &mut edits),
            }
            body.span.end
        } else if matches!(word, "function" | "task") {
            let statements = subroutine(tokens, at);
            statements.iter().for_each(|statement| silence(tokens, statement, &mut edits));
            statements.last().map_or(at + 1, |last| last.span.end)
        } else if let Some((span, text)) = checker(tokens, at) {
            edits.push((span.clone(), text));
            span.end
        } else {
            at + 1
        };
    }
    for at in (0..tokens.len()).filter(|&at| tokens[at].text == "$isunknown") {
        let end = tokens.past(at + 1);
        edits.extend([(at..at + 1, "((^"), (end..end, ") === 1'bx)")]);
    }
    edits.sort_by_key(|(span, _)| span.start);
    edits
}

/// The declarations and statements of the function or task that starts at `at`.
pub fn subroutine(tokens: &[Token], at: usize) -> Vec<Statement> {
    let from = |start: usize| {
        let has_ended = matches!(tokens.text(start), "endfunction" | "endtask" | "endmodule" | "");
        (!has_ended).then(|| Statement::at(tokens, start))
    };
    std::iter::successors(from(tokens.seek(at, &[";"]) + 1), |last| from(last.span.end)).collect()
}

pub fn starts_process(tokens: &[Token], at: usize) -> bool {
    let next = tokens.text(at + 1);
    match tokens.text(at) {
        "final" => next == "begin" || next == "if" || next.starts_with('$'),
        word => PROCESSES.contains(&word),
    }
}

/// An item of a module that only checks, with what must take its place.
fn checker(tokens: &[Token], at: usize) -> Option<(Range<usize>, &'static str)> {
    let word = tokens[at].text;
    let starts_item = || {
        let before = tokens.before(at);
        matches!(before, ";" | ")" | "else") || before.starts_with("end") || before == "begin"
    } || tokens.text(at.wrapping_sub(2)) == ":";
    if is_check(tokens, at) {
        let is_labelled =
            tokens.before(at) == ":" && !matches!(tokens.text(at.wrapping_sub(2)), "begin" | "end");
        let check = Statement::at(tokens, at);
        let start = at.saturating_sub(2 * usize::from(is_labelled));
        return is_silent(tokens, &check).then_some((start..check.span.end, "initial begin end"));
    }
    let is_foreign = matches!(word, "import" | "export") && tokens.text(at + 1).starts_with('"');
    if is_foreign || (word == "default" && tokens.text(at + 1) == "disable") {
        return Some((at..tokens.len().min(tokens.seek(at, &[";"]) + 1), ""));
    }
    let is_default = word == "default" && tokens.text(at + 1) == "clocking";
    let (_, last) = CHECKERS.iter().find(|it| it.0 == tokens.text(at + usize::from(is_default)))?;
    let end = Some(tokens.seek(at, &[last, "endmodule"])).filter(|_| starts_item())?;
    let label = 2 * usize::from(tokens.text(end + 1) == ":");
    (tokens.text(end) == *last).then(|| (at..tokens.len().min(end + 1 + label), ""))
}

fn silence(tokens: &[Token], statement: &Statement, edits: &mut Edits) {
    // What comes after a wait comes later.
    let waits = statement.all().iter().any(|part| part.kind == Kind::Timed)
        && statement.kind != Kind::Check;
    match is_silent(tokens, statement) {
        true if statement.span.len() > 1 && !waits => {
            edits.push((statement.span.clone(), "begin end"))
        }
        _ => statement.parts.iter().for_each(|part| silence(tokens, part, edits)),
    }
}

/// Whether it changes no variable, but for the counters of its own loops.
fn is_silent(tokens: &[Token], statement: &Statement) -> bool {
    let steps = |span: &Range<usize>| span.clone().any(|at| matches!(tokens.text(at), "++" | "--"));
    let first = tokens.text(statement.span.start);
    let is_quiet = match statement.kind {
        Kind::Simple => {
            let is_report = REPORTS.iter().any(|report| first.starts_with(report));
            first == ";" || (is_report && !steps(&statement.span))
        }
        Kind::Loop => statement.expressions.iter().all(|header| {
            let declares = tokens.get(header.start + 2).is_some_and(Token::is_word);
            declares || !tokens[header.clone()].iter().any(may_assign)
        }),
        _ => !statement.expressions.iter().any(steps),
    };
    is_quiet && statement.parts.iter().all(|part| is_silent(tokens, part))
}
