//! The text that only one reading has.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{self, is_instance};
use super::prune::{Edits, edited};
use super::statement::{may_assign, targets};
use super::token::{Place, Token, Tokens, same_text};

/// Words by which code can reach a signal without an assignment that names it.
const INTRUSIONS: [&str; 12] = [
    "force", "release", "disable", "defparam", "bind", "alias", "input", "output", "inout",
    "return", "break", "continue",
];
/// System functions that only read their arguments, by their first letters.
const OBSERVERS: [&str; 17] = [
    "$time",
    "$realtime",
    "$stime",
    "$signed",
    "$unsigned",
    "$clog2",
    "$bits",
    "$past",
    "$onehot",
    "$count",
    "$sformatf",
    "$fopen",
    "$test$plusargs",
    "$rose",
    "$fell",
    "$stable",
    "$size",
];

/// The runs of lines that `ours` has, and `theirs` has not.
pub fn only_in(ours: &[Token], theirs: &[Token]) -> Vec<Range<usize>> {
    let same_line = |a: &Token, b: &Token| a.place == b.place;
    let mut lines = FxHashMap::<Place, Vec<&[Token]>>::default();
    theirs.chunk_by(same_line).for_each(|line| lines.entry(line[0].place).or_default().push(line));

    let (mut regions, mut at) = (Vec::<Range<usize>>::new(), 0);
    for line in ours.chunk_by(same_line) {
        let twins = lines.get(&line[0].place).map_or(&[][..], Vec::as_slice);
        if !twins.iter().any(|twin| same_text(twin, line)) {
            match regions.last_mut().filter(|last| last.end == at) {
                Some(last) => last.end += line.len(),
                None => regions.push(at..at + line.len()),
            }
        }
        at += line.len();
    }
    regions
}

/// A simulator's text, without the regions of its own that drive nothing of the rest. Those are
/// often beyond what Yosys can parse.
pub fn without_idle_regions<'a>(tokens: Vec<Token<'a>>, shared: &[Token]) -> Vec<Token<'a>> {
    let modules = Vec::from_iter(outline::modules(&tokens).into_values());
    let mut idle = only_in(&tokens, shared);
    idle.retain(|region| stands_alone(&tokens, region));
    loop {
        let names_outside = |scope: Range<usize>| {
            let kept = scope.filter(|at| !idle.iter().any(|region| region.contains(at)));
            FxHashSet::from_iter(kept.map(|at| tokens[at].name()))
        };
        let is_idle = |region: &&Range<usize>| {
            let module = modules.iter().find(|it| it.start < region.start && region.end < it.end);
            let used = names_outside(module.cloned().unwrap_or(0..tokens.len()));
            let reach = match module {
                Some(_) => changed_names(&tokens[(*region).clone()]),
                None => Some(defined_names(&tokens[(*region).clone()])),
            };
            reach.is_some_and(|names| names.iter().all(|name| !used.contains(name)))
        };
        let still = Vec::from_iter(idle.iter().filter(is_idle).cloned());
        if still.len() == idle.len() {
            let edits = Edits::from_iter(idle.into_iter().map(|region| (region, "")));
            return edited(tokens, edits);
        }
        idle = still;
    }
}

/// Whether it is whole items or statements, so that the rest parses the same without it.
fn stands_alone(tokens: &[Token], region: &Range<usize>) -> bool {
    let ends_item = |at: usize| {
        let at = if tokens.before(at.wrapping_sub(1)) == ":" { at - 2 } else { at };
        let last = tokens.before(at);
        matches!(last, ";" | "" | "begin" | "generate") || last.starts_with("end")
    };
    let mut depth = 0;
    let is_balanced = tokens[region.clone()].iter().all(|token| {
        depth += nesting(token.text);
        depth >= 0
    });
    // An arm of a `case` keeps the later ones from running, whatever it does.
    let mut outer = 0;
    let opener = tokens[..region.start].iter().rev().find(|token| {
        outer += nesting(token.text);
        outer > 0
    });
    (is_balanced && depth == 0 && ends_item(region.start) && ends_item(region.end))
        && ![region.start, region.end].iter().any(|&at| tokens.text(at) == "else")
        && opener.is_none_or(|opener| !opener.text.starts_with("case") && opener.text != "(")
}

fn nesting(text: &str) -> i32 {
    match text {
        "begin" | "case" | "casez" | "casex" | "module" | "(" => 1,
        "end" | "endcase" | "endmodule" | ")" => -1,
        _ => 0,
    }
}

/// What some code may change or declare, or `None` if there is no telling.
fn changed_names<'a>(code: &[Token<'a>]) -> Option<Vec<&'a str>> {
    let words = |span: Range<usize>| code[span].iter().filter(|it| it.is_word()).map(Token::name);
    let (mut names, mut depth) = (Vec::new(), 0);
    for (at, token) in code.iter().enumerate() {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        let is_call = matches!(code.text(at + 1), "(" | ";") && starts_statement(code, at);
        if is_subroutine_header(code, at) || (token.text == "return" && in_subroutine(code, at)) {
            names
                .extend(token.is_word().then(|| token.name()).filter(|_| code.text(at + 1) == "("));
        } else if INTRUSIONS.contains(&token.text) || is_call {
            return None;
        } else if token.text.starts_with('$')
            && !OBSERVERS.iter().any(|it| token.text.starts_with(it))
        {
            names.extend(words(at..code.past(at + 1).max(at)));
        } else if may_assign(token) && (depth == 0 || token.text != "<=") {
            for target in targets(code, at) {
                // A dot may lead into another module.
                if code[target..code.past_selects(target)].iter().any(|it| it.text == ".") {
                    return None;
                }
                names.push(code[target].name());
            }
        } else if is_instance(code, at) && !is_keyword(token.text) && !is_keyword(code.text(at + 1))
        {
            let ports = (at..code.seek(at, &[";"])).filter(|&at| code.before(at) != ".");
            names.extend(ports.skip(1).flat_map(|at| words(at..at + 1)));
        } else if matches!(code.text(at + 1), ";" | ",") && depth == 0 && is_declared(code, at) {
            names.push(token.name());
        }
    }
    Some(names)
}

/// A word that starts a statement and is followed by `(` or `;` calls a task, or is a gate.
fn starts_statement(code: &[Token], at: usize) -> bool {
    code[at].is_word()
        && !is_keyword(code[at].text)
        && matches!(
            code.before(at),
            "" | ";" | ")" | "begin" | "end" | "else" | "initial" | "always"
        )
}

fn is_declared(code: &[Token], at: usize) -> bool {
    let start = code[..at].iter().rposition(|it| it.text == ";" || may_assign(it));
    code[at].is_word() && start.is_none_or(|start| code[start].text == ";")
}

fn is_subroutine_header(code: &[Token], at: usize) -> bool {
    let mut statement = code[..=at].iter().rev().take_while(|token| token.text != ";");
    statement.any(|token| matches!(token.text, "function" | "task"))
}

fn in_subroutine(code: &[Token], at: usize) -> bool {
    let marks = ["function", "task", "endfunction", "endtask"];
    let last = code[..at].iter().rfind(|token| marks.contains(&token.text));
    last.is_some_and(|token| !token.text.starts_with("end"))
}

fn is_keyword(word: &str) -> bool {
    word.starts_with("always")
        || matches!(
            word,
            "if" | "else" | "for" | "while" | "repeat" | "wait" | "foreach" | "forever"
        )
        || matches!(word, "begin" | "end" | "initial" | "case" | "casez" | "casex" | "endcase")
        || matches!(word, "generate" | "endgenerate" | "endfunction" | "endtask")
}

/// What text outside any module offers to others.
fn defined_names<'a>(code: &[Token<'a>]) -> Vec<&'a str> {
    let modules = outline::modules(code);
    let is_outside = |at: &usize| !modules.values().any(|module| module.contains(at));
    let others = (0..code.len()).filter(is_outside).filter(|&at| code[at].is_word());
    modules.keys().copied().chain(others.map(|at| code[at].name())).collect()
}
