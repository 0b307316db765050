//! Code whose simulation depends on when a block happens to run, which synthesis ignores.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{self, declared};
use super::prune::{Edits, starts_process, subroutine};
use super::statement::{Kind, Statement, assignment, may_assign, targets};
use super::token::{Place, Token, Tokens, same_text};

const KEYWORDS: &str = "begin end if else case casez casex endcase default for while repeat foreach \
    inside unique unique0 priority or automatic static integer int logic reg bit byte signed unsigned \
    input output inout return break continue full_case parallel_case endfunction endtask void";
const DECLARATIONS: [&str; 9] =
    ["input", "output", "inout", "reg", "integer", "int", "logic", "bit", "automatic"];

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

pub fn constants<'a>(tokens: &[Token<'a>]) -> FxHashSet<&'a str> {
    let mut names = declared(tokens, &["parameter", "localparam", "genvar", "typedef"]);
    for at in (0..tokens.len()).filter(|&at| tokens[at].text == "enum") {
        let open = tokens.seek(at, &["{"]);
        names.extend((open..tokens.past(open)).map(|at| tokens[at].name()));
    }
    names
}

struct Module<'a> {
    tokens: &'a [Token<'a>],
    span: Range<usize>,
    constants: FxHashSet<&'a str>,
    /// By function or task: where it reads a signal that is not its own.
    subroutines: FxHashMap<&'a str, Vec<usize>>,
    /// And what it gives blocking assignments.
    changed_by: FxHashMap<&'a str, Vec<&'a str>>,
}

/// What a block reads and writes, in the order of its text.
#[derive(Default)]
struct Accesses {
    /// Each with the writes to that signal that are sure to have happened by then.
    reads: Vec<(usize, Vec<usize>)>,
    /// Of blocking assignments.
    writes: Vec<usize>,
    /// Each assignment's operator, and where it ends.
    assignments: Vec<Range<usize>>,
    /// Reads of a variable within an assignment to it.
    updates: FxHashSet<usize>,
}

impl<'a> Module<'a> {
    fn new(tokens: &'a [Token<'a>], span: Range<usize>, constants: FxHashSet<&'a str>) -> Self {
        let mut module = Self {
            tokens,
            span: span.clone(),
            constants,
            subroutines: <_>::default(),
            changed_by: <_>::default(),
        };
        for start in span.filter(|&at| matches!(tokens.text(at), "function" | "task")) {
            let name = tokens.seek(start, &["(", ";"]) - 1;
            let end = tokens.seek(name, &["endfunction", "endtask"]);
            let mut own = declared(&tokens[name..end], &DECLARATIONS);
            let header = tokens[name..tokens.seek(name, &[";"])].iter();
            own.extend(header.map(Token::name));
            let written = (name..end).filter(|&at| tokens[at].text == "=");
            let written = written.flat_map(|at| targets(tokens, at)).map(|at| tokens[at].name());
            let written = Vec::from_iter(written.filter(|name| !own.contains(name)));
            own.extend(&written);
            module.changed_by.insert(tokens[name].name(), written);
            let reads = module.signals(name..end).filter(|&at| !own.contains(tokens[at].name()));
            let reads = reads.collect();
            module.subroutines.insert(tokens[name].name(), reads);
        }
        module
    }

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

    /// `written` has the writes that are sure to have happened.
    fn walk(&self, statement: &Statement, written: &mut Vec<usize>, accesses: &mut Accesses) {
        let tokens = self.tokens;
        match statement.kind {
            Kind::Simple => self.access(statement.span.clone(), written, accesses),
            Kind::Loop => {
                for header in &statement.expressions {
                    let mut start = header.start + 1;
                    while start < header.end {
                        let end = tokens[..header.end].seek(start, &[";", ")"]);
                        let is_test = tokens.before(start) == ";" && tokens.text(end) == ";";
                        match is_test {
                            true => self.read(start..end, written, accesses),
                            false => self.access(start..end, written, accesses),
                        }
                        start = end + 1;
                    }
                }
            }
            _ => {
                statement.expressions.iter().for_each(|it| self.read(it.clone(), written, accesses))
            }
        }
        let Kind::Choice { is_complete } = statement.kind else {
            return statement.parts.iter().for_each(|part| self.walk(part, written, accesses));
        };
        let arms = Vec::from_iter(statement.parts.iter().map(|part| {
            let mut written = written.clone();
            self.walk(part, &mut written, accesses);
            written
        }));
        let is_in_all = |write: &&usize| {
            arms.iter().all(|arm| arm.iter().any(|&other| !self.are_apart(other, **write)))
        };
        if let Some(first) = arms.first().filter(|_| is_complete) {
            written.extend(first[written.len()..].iter().filter(is_in_all));
        }
    }

    fn access(&self, span: Range<usize>, written: &mut Vec<usize>, accesses: &mut Accesses) {
        let tokens = self.tokens;
        let Some(operator) = assignment(tokens, span.clone()) else {
            let is_declaration = DECLARATIONS.contains(&tokens.text(span.start));
            let is_call = self.subroutines.contains_key(tokens.text(span.start));
            if is_call || !is_declaration && !tokens.get(span.start + 1).is_some_and(Token::is_word)
            {
                self.read(span, written, accesses);
            }
            return;
        };
        let changed = targets(tokens, operator);
        accesses.assignments.push(operator..span.end);
        let start = changed.first().map_or(operator, |&first| first.min(operator));
        let first_read = accesses.reads.len();
        for at in self.signals(start..span.end).filter(|at| !changed.contains(at)) {
            self.read(at..at + 1, written, accesses);
        }
        let is_changed =
            |read: &usize| changed.iter().any(|&it| tokens[it].text == tokens[*read].text);
        let reads = accesses.reads[first_read..].iter().map(|&(at, _)| at);
        accesses.updates.extend(reads.filter(is_changed));
        if tokens[operator].text != "<=" && may_assign(&tokens[operator]) {
            written.extend(&changed);
            accesses.writes.extend(changed);
        }
    }

    fn read(&self, span: Range<usize>, written: &[usize], accesses: &mut Accesses) {
        let earlier = |read| written.iter().copied().filter(move |&it| !self.are_apart(it, read));
        let reads =
            self.signals(span).filter(|&at| !self.subroutines.contains_key(self.tokens[at].name()));
        accesses.reads.extend(reads.map(|read| (read, earlier(read).collect())));
    }

    /// The words in `span` that may be signals, or subroutines.
    fn signals(&self, span: Range<usize>) -> impl Iterator<Item = usize> {
        let tokens = self.tokens;
        span.filter(move |&at| {
            let is_label = tokens.before(at) == ":"
                && matches!(tokens.text(at.wrapping_sub(2)), "begin" | "end");
            let is_foreign_call =
                tokens.text(at + 1) == "(" && !self.subroutines.contains_key(tokens[at].name());
            (tokens[at].is_word() && !is_label && !is_foreign_call)
                && !matches!(tokens.before(at), "." | "::")
                && !matches!(tokens.text(at + 1), "::" | "'")
                && !self.constants.contains(tokens[at].name())
                && !KEYWORDS.split(' ').any(|keyword| keyword == tokens[at].text)
        })
    }

    fn selects(&self, name: usize) -> &[Token<'a>] {
        &self.tokens[name + 1..self.tokens.past_selects(name)]
    }

    /// Whether all of the signal at `read` is within the one at `whole`.
    fn covers(&self, whole: usize, read: usize) -> bool {
        let (outer, inner) = (self.selects(whole), self.selects(read));
        self.tokens[whole].name() == self.tokens[read].name()
            && inner.get(..outer.len()).is_some_and(|start| same_text(start, outer))
    }

    /// The lowest and the highest index of a signal's first select, if they are plain numbers.
    fn bits(&self, name: usize) -> Option<(u64, u64)> {
        let [left, right] = match Vec::from_iter(self.selects(name).iter().map(|it| it.text))[..] {
            ["[", bit, "]", ..] => [bit; 2],
            ["[", left, ":", right, "]"] => [left, right],
            _ => return None,
        };
        let (left, right): (u64, u64) = (left.parse().ok()?, right.parse().ok()?);
        Some((left.min(right), left.max(right)))
    }

    /// Whether a write may take in all of `part`, of the same signal. Only numbers can rule that out.
    fn holds(&self, write: usize, part: usize) -> bool {
        match (self.bits(write), self.bits(part)) {
            (Some(write), Some(part)) => write.0 <= part.0 && part.1 <= write.1,
            (Some(_), None) => !self.selects(part).is_empty(),
            (None, _) => true,
        }
    }

    /// Whether they are sure to have no bit in common.
    fn are_apart(&self, a: usize, b: usize) -> bool {
        self.tokens[a].name() != self.tokens[b].name()
            || self.bits(a).zip(self.bits(b)).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0)
    }
}
