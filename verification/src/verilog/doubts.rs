//! Code whose simulation depends on when a block happens to run, which synthesis ignores.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::accesses::{Accesses, DECLARATIONS, Module};
use super::outline::{self, constants, declared};
use super::prune::{Edits, starts_process, subroutine};
use super::statement::{Kind, Statement, targets};
use super::token::{Place, Token, Tokens};

#[derive(Default)]
pub struct Doubts {
    /// Reads that may give an old value, each with the reason.
    pub stale: Vec<(Range<usize>, String)>,
    /// Clocked blocks, each with a variable to which it makes a blocking assignment.
    pub blocking: Vec<(Place, String)>,
    /// The variables of other blocks that get non-blocking assignments.
    pub delayed: Vec<String>,
    /// The functions and tasks that may use what an earlier call has left, which Yosys takes for X.
    pub leftovers: Vec<Place>,
}

impl Doubts {
    pub fn of(tokens: &[Token]) -> Self {
        let mut doubts = Self::default();
        let modules = Vec::from_iter(outline::modules(tokens).into_values());
        let starts = [0].into_iter().chain(modules.iter().map(|module| module.end));
        let ends = modules.iter().map(|module| module.start).chain([tokens.len()]);
        let gaps = starts.zip(ends).filter_map(|(start, end)| tokens.get(start..end));
        let shared = FxHashSet::from_iter(gaps.flat_map(constants));
        for span in modules {
            let mut own = constants(&tokens[span.clone()]);
            own.extend(&shared);
            Module::new(tokens, span, own).examine(&mut doubts);
        }
        doubts
    }

    /// Makes each stale read an X.
    pub fn edits(&self) -> Edits<'static> {
        let around =
            |span: &Range<usize>| [(span.start..span.start, "("), (span.end..span.end, "+ 1'bx)")];
        let mut edits = Edits::from_iter(self.stale.iter().flat_map(|(span, _)| around(span)));
        edits.sort_by_key(|(span, _)| span.start);
        edits
    }
}

impl Module<'_> {
    fn examine(&self, doubts: &mut Doubts) {
        let (tokens, mut at) = (self.tokens, self.span.start);
        while at < self.span.end {
            at = if starts_process(tokens, at) {
                let body = Statement::at(tokens, at + 1);
                if tokens[at].text.starts_with("always") {
                    self.examine_process(at, &body, doubts);
                }
                body.span.end
            } else if matches!(tokens[at].text, "function" | "task") {
                doubts.leftovers.extend(self.uses_leftovers(at).then_some(tokens[at].place));
                tokens.seek(at, &["endfunction", "endtask"])
            } else {
                self.examine_call(at, &[], doubts);
                at + 1
            };
        }
    }

    fn uses_leftovers(&self, start: usize) -> bool {
        let (tokens, statements) = (self.tokens, subroutine(self.tokens, start));
        let (mut written, mut accesses) = (Vec::new(), Accesses::default());
        statements.iter().for_each(|it| self.walk(it, &mut written, &mut accesses));
        let code = &tokens[start..statements.last().map_or(start, |last| last.span.end)];
        let inputs = declared(code, &["input", "inout"]);
        let mut results = declared(code, &["output"]);
        results.insert(tokens[tokens.seek(start, &["(", ";"]) - 1].name());
        let own = declared(code, &DECLARATIONS);
        let is_unset = |write: &usize| {
            results.contains(tokens[*write].name())
                && written.iter().all(|&sure| self.are_apart(sure, *write))
        };
        let is_early = |(read, earlier): &(usize, Vec<usize>)| {
            let name = tokens[*read].name();
            earlier.is_empty() && own.contains(name) && !inputs.contains(name)
        };
        tokens.text(start + 1) != "automatic"
            && (accesses.writes.iter().any(is_unset) || accesses.reads.iter().any(is_early))
    }

    fn examine_process(&self, start: usize, body: &Statement, doubts: &mut Doubts) {
        let tokens = self.tokens;
        let (events, code) = match (body.kind, &body.expressions[..], &body.parts[..]) {
            (Kind::Timed, [events], [code]) => (events.clone(), code),
            _ => (start..start, body),
        };
        let mut accesses = Accesses::default();
        self.walk(code, &mut Vec::new(), &mut accesses);
        let name = |at: usize| tokens[at].name();
        if tokens[events.clone()].iter().any(|token| token.text.ends_with("edge")) {
            let calls = code.span.clone().filter_map(|at| self.changed_by.get(name(at))).flatten();
            let names = FxHashSet::from_iter(
                accesses.writes.iter().map(|&at| name(at)).chain(calls.copied()),
            );
            return doubts
                .blocking
                .extend(names.iter().map(|&it| (tokens[start].place, it.into())));
        }

        let late = accesses.assignments.iter().filter(|it| tokens[it.start].text == "<=");
        doubts
            .delayed
            .extend(late.flat_map(|it| targets(tokens, it.start)).map(|at| name(at).to_owned()));
        // An expression wakes the block only when its own value changes.
        let is_alone = |&at: &usize| {
            matches!(tokens.before(at), "(" | "or" | "," | "@")
                && (tokens.past_selects(at) >= events.end - 1
                    || matches!(tokens.text(tokens.past_selects(at)), "or" | ","))
        };
        let listed = Vec::from_iter(self.signals(events.clone()).filter(is_alone));
        let has_list = tokens[events.clone()].iter().any(Token::is_word);
        if accesses.reads.is_empty() && !events.is_empty() && !has_list {
            let values = accesses.assignments.iter().filter(|it| tokens.before(it.end) == ";");
            doubts.stale.extend(values.map(|it| {
                (it.start + 1..it.end - 1, "the block reads nothing, so it never runs".into())
            }));
        }
        let reads = Vec::from_iter(accesses.reads.iter().map(|&(at, _)| at));
        let wakers = if has_list { &listed } else { &reads };
        let writes_of = |read| accesses.writes.iter().filter(move |&&at| name(at) == name(read));
        for &(read, ref earlier) in &accesses.reads {
            let cause = if writes_of(read).next().is_none() {
                (!wakers.iter().any(|&waker| self.covers(waker, read)))
                    .then_some("is missing from the sensitivity list")
            } else {
                let is_set = |part: usize| earlier.iter().any(|&sure| self.holds(sure, part));
                let is_late =
                    |&write: &usize| write > read && !self.are_apart(write, read) && !is_set(write);
                (!is_set(read) && !accesses.updates.contains(&read) && writes_of(read).any(is_late))
                    .then_some("is read before it is assigned")
            };
            doubts.stale.extend(cause.map(|cause| self.doubt(read, cause)));
        }
        // `always_comb` also wakes for what its functions read.
        if !events.is_empty() {
            let known = [&wakers[..], &accesses.writes].concat();
            code.span.clone().for_each(|at| self.examine_call(at, &known, doubts));
        }
    }

    fn examine_call(&self, call: usize, wakers: &[usize], doubts: &mut Doubts) {
        let (mut pending, mut seen) = (vec![call], FxHashSet::default());
        while let Some(at) = pending.pop() {
            match self.subroutines.get(self.tokens[at].name()) {
                Some(reads) => pending.extend(reads.iter().filter(|&&read| seen.insert(read))),
                None if at == call || wakers.iter().any(|&waker| self.covers(waker, at)) => {}
                None if doubts.stale.iter().any(|(span, _)| span.start == at) => {}
                None => doubts
                    .stale
                    .push(self.doubt(at, "is read by a function, but does not wake its caller")),
            }
        }
    }

    fn doubt(&self, read: usize, cause: &str) -> (Range<usize>, String) {
        (read..self.tokens.past_selects(read), format!("`{}` {cause}", self.tokens[read].name()))
    }
}
