//! Code that Yosys takes without a word, though it reads it otherwise than a simulator.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::outline::{constants, declared, fixed_names};
use super::prune::{starts_process, subroutine};
use super::statement::{Kind, Statement, assignment, targets};
use super::token::{Token, Tokens, same_text};

const VARIABLES: [&str; 8] =
    ["reg", "logic", "integer", "bit", "byte", "shortint", "int", "longint"];
const TIMES: [&str; 3] = ["$time", "$stime", "$realtime"];
const LOCALS: [&str; 5] = ["input", "output", "inout", "automatic", "ref"];

/// Each with the place of its token, and what it is.
pub fn constructs(tokens: &[Token]) -> Vec<(usize, &'static str)> {
    let (mut scan, mut at) = (Scan { tokens, constants: None, fixed: None, found: Vec::new() }, 0);
    while at < tokens.len() {
        at = match tokens[at].text {
            _ if starts_process(tokens, at) => scan.process(at),
            "function" | "task" => scan.subroutine(at),
            "struct" | "union" => {
                let open = tokens.seek(at, &["{"]);
                let members = open + 1..tokens.past(open);
                scan.note(
                    tokens[..members.end].seek(members.start, &["="]) < members.end,
                    at,
                    "a member's default",
                );
                members.end.max(at + 1)
            }
            word if VARIABLES.contains(&word)
                && !matches!(
                    tokens.before(at),
                    "wire" | "parameter" | "localparam" | "(" | "," | "enum"
                ) =>
            {
                let (end, value) =
                    (tokens.seek(at, &[";", ")"]), tokens.seek(at, &["=", ";", ")"]));
                let values = (value..end)
                    .filter(|&it| tokens[it].text == "=")
                    .map(|it| it..tokens.seek(it, &[",", ";", ")"]));
                for value in Vec::from_iter(values) {
                    scan.check_constant(value, &FxHashSet::default());
                }
                at + 1
            }
            _ => at + 1,
        };
    }
    let times = (0..tokens.len()).filter(|&at| TIMES.contains(&tokens[at].text));
    scan.found.extend(times.map(|at| (at, "the time of the simulation")));
    let floats = (0..tokens.len()).filter(|&at| matches!(tokens[at].text, "highz0" | "highz1"));
    scan.found.extend(floats.map(|at| (at, "a drive strength that lets a wire float")));
    scan.found
}

/// Whether anything may turn an X into 0, as a variable of a two-state type does.
pub fn has_two_states(tokens: &[Token]) -> bool {
    (0..tokens.len()).any(|at| {
        let is_constant = matches!(tokens.before(at), "parameter" | "localparam")
            || tokens.before(at.wrapping_sub(1)) == "for";
        VARIABLES[3..].contains(&tokens[at].text) && !is_constant
            || ["$count", "$onehot"].iter().any(|it| tokens[at].text.starts_with(it))
    })
}

/// The operators of those in `code`.
fn assignments(tokens: &[Token], code: &Statement) -> impl Iterator<Item = usize> {
    let simple = code.all().into_iter().filter(|it| it.kind == Kind::Simple);
    simple.filter_map(|it| assignment(tokens, it.span.clone()))
}

struct Scan<'a> {
    tokens: &'a [Token<'a>],
    /// Of all modules, once they are needed.
    constants: Option<FxHashSet<&'a str>>,
    fixed: Option<FxHashSet<&'a str>>,
    found: Vec<(usize, &'static str)>,
}

impl<'a> Scan<'a> {
    fn note(&mut self, applies: bool, at: usize, what: &'static str) {
        self.found.extend(applies.then_some((at, what)));
    }

    fn process(&mut self, start: usize) -> usize {
        let (tokens, body) = (self.tokens, Statement::at(self.tokens, start + 1));
        let is_initial = tokens[start].text == "initial";
        let has_events =
            !is_initial && body.kind == Kind::Timed && tokens.text(body.span.start) == "@";
        let code = if has_events { &body.parts[0] } else { &body };
        self.check_waits(code);
        self.check_overlaps(code);
        if is_initial {
            self.check_initial(code);
        } else {
            self.check_order(code, &mut FxHashSet::default());
        }
        body.span.end.max(start + 1)
    }

    /// A `<=` takes effect last, but Yosys lets a later `=` win. `pending` has those that may have run.
    fn check_order(&mut self, code: &Statement, pending: &mut FxHashSet<&'a str>) {
        let tokens = self.tokens;
        match (code.kind, assignment(tokens, code.span.clone())) {
            (Kind::Simple, Some(operator)) => {
                let mut names = targets(tokens, operator).into_iter().map(|at| tokens[at].name());
                if tokens[operator].text == "<=" {
                    pending.extend(names);
                } else {
                    let is_overtaken = names.any(|name| pending.contains(name));
                    self.note(is_overtaken, operator, "`=` after `<=` to one variable");
                }
            }
            (Kind::Choice { .. }, _) => {
                let before = pending.clone();
                for part in &code.parts {
                    let mut own = before.clone();
                    self.check_order(part, &mut own);
                    pending.extend(own);
                }
            }
            (kind, _) => {
                // An earlier round may have run any `<=` of a loop.
                if kind == Kind::Loop {
                    let late =
                        assignments(tokens, code).filter(|&operator| tokens[operator].text == "<=");
                    pending.extend(
                        late.flat_map(|it| targets(tokens, it)).map(|at| tokens[at].name()),
                    );
                }
                code.parts.iter().for_each(|part| self.check_order(part, pending));
            }
        }
    }

    /// In `{r[i], r[j]} = …` with `i == j`, the language leaves open which write wins.
    fn check_overlaps(&mut self, code: &Statement) {
        let tokens = self.tokens;
        for operator in assignments(tokens, code) {
            let changed = targets(tokens, operator);
            let mut pairs = changed.iter().flat_map(|&a| changed.iter().map(move |&b| (a, b)));
            let overlaps = pairs.any(|(a, b)| a < b && self.may_overlap(a, b));
            self.note(overlaps, operator, "targets in one concatenation that may overlap");
        }
    }

    /// Selects by the same signals, as `[a + 1]` and `[a]` are, count as apart unless they are alike.
    fn may_overlap(&mut self, a: usize, b: usize) -> bool {
        let tokens = self.tokens;
        let [a_stem, b_stem] = [a, b].map(|name| {
            let end = tokens.past_selects(name);
            &tokens[name..tokens[..end].seek(name, &["["])]
        });
        if !same_text(a_stem, b_stem) {
            return false;
        }
        let fixed = self.fixed.get_or_insert_with(|| fixed_names(tokens));
        let signals = |name: usize| {
            let words = (name + 1..tokens.past_selects(name))
                .filter(|&at| tokens[at].is_word() && tokens.before(at) != ".");
            FxHashSet::from_iter(words.map(|at| tokens[at].name()).filter(|it| !fixed.contains(it)))
        };
        signals(a) != signals(b)
            || same_text(&tokens[a..tokens.past_selects(a)], &tokens[b..tokens.past_selects(b)])
    }

    fn check_waits(&mut self, code: &Statement) {
        let wait =
            code.span.clone().find(|&at| matches!(self.tokens[at].text, "@" | "wait" | "fork"));
        self.found.extend(wait.map(|at| (at, "waiting within a block")));
        let checks = code.all().into_iter().filter(|statement| statement.kind == Kind::Check);
        self.found
            .extend(checks.map(|check| (check.span.start, "an assertion that changes a variable")));
    }

    fn check_initial(&mut self, code: &Statement) {
        let tokens = self.tokens;
        let delay = code.span.clone().find(|&at| tokens[at].text == "#");
        self.found.extend(delay.map(|at| (at, "a delay in an `initial` block")));
        let statements =
            Vec::from_iter(code.all().into_iter().filter(|it| it.kind == Kind::Simple));
        let operators = Vec::from_iter(
            statements
                .iter()
                .filter_map(|it| Some((assignment(tokens, it.span.clone())?, it.span.end))),
        );
        let names = |kind: &str| {
            let operators = code.span.clone().filter(|&at| {
                tokens[at].text == kind && (kind == "=" || operators.iter().any(|it| it.0 == at))
            });
            FxHashSet::from_iter(
                operators.flat_map(|at| targets(tokens, at)).map(|at| tokens[at].name()),
            )
        };
        let (blocking, late) = (names("="), names("<="));
        self.note(
            !blocking.is_disjoint(&late),
            code.span.start,
            "`=` and `<=` to one variable in an `initial` block",
        );
        operators
            .into_iter()
            .for_each(|(operator, end)| self.check_constant(operator..end, &blocking));
    }

    fn check_constant(&mut self, value: Range<usize>, own: &FxHashSet<&str>) {
        let tokens = self.tokens;
        let is_name = |&at: &usize| {
            tokens[at].is_word()
                && !matches!(tokens.before(at), "." | "::")
                && !matches!(tokens.text(at + 1), "(" | "::" | "'" | ":")
                && tokens.before(at.wrapping_sub(1)) != "$bits"
                && !own.contains(tokens[at].name())
        };
        for at in value.filter(is_name) {
            let is_signal = !self
                .constants
                .get_or_insert_with(|| constants(tokens))
                .contains(tokens[at].name());
            self.note(is_signal, at, "an initial value that reads a signal");
        }
    }

    fn subroutine(&mut self, start: usize) -> usize {
        let (tokens, statements) = (self.tokens, subroutine(self.tokens, start));
        let end = statements.last().map_or(start + 1, |last| last.span.end);
        for statement in &statements {
            self.check_waits(statement);
            self.check_overlaps(statement);
        }
        let all = Vec::from_iter(
            statements.iter().flat_map(Statement::all).filter(|it| it.kind == Kind::Simple),
        );
        let assignments = Vec::from_iter(
            all.iter().filter_map(|it| Some((it.span.start, assignment(tokens, it.span.clone())?))),
        );
        let is_declaration = |first: usize| {
            tokens[first].is_word()
                && tokens.get(tokens.past_selects(first)).is_some_and(Token::is_word)
        };

        let is_automatic = tokens.text(start + 1) == "automatic";
        let is_static = |first| {
            tokens.text(first) == "static"
                || !is_automatic && VARIABLES.contains(&tokens.text(first))
        };
        let kept = assignments.iter().find(|&&(first, _)| is_static(first));
        self.found
            .extend(kept.map(|&(first, _)| (first, "a static variable with an initial value")));
        if tokens[start].text == "function" {
            let mut own = declared(&tokens[start..end], &[&VARIABLES[..], &LOCALS].concat());
            own.extend(tokens[start..tokens.seek(start, &[";"])].iter().map(Token::name));
            let declarations = all.iter().filter(|it| is_declaration(it.span.start));
            own.extend(declarations.flat_map(|it| &tokens[it.span.clone()]).map(Token::name));
            let mut changed =
                assignments.iter().flat_map(|&(_, operator)| targets(tokens, operator));
            let foreign = changed.find(|&at| !own.contains(tokens[at].name()));
            self.found
                .extend(foreign.map(|at| (at, "a function that changes what is not its own")));
        }
        end
    }
}
