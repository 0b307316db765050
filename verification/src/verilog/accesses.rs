//! What a module's statements read and write, and in which order.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::declared;
use super::statement::{Kind, Statement, assignment, may_assign, targets};
use super::token::{Token, Tokens, same_text};

const KEYWORDS: &str = "begin end if else case casez casex endcase default for while repeat foreach \
    inside unique unique0 priority or automatic static integer int logic reg bit byte signed unsigned \
    input output inout return break continue full_case parallel_case endfunction endtask void \
    matches_z matches_x";
pub const DECLARATIONS: [&str; 9] =
    ["input", "output", "inout", "reg", "integer", "int", "logic", "bit", "automatic"];

pub struct Module<'a> {
    pub tokens: &'a [Token<'a>],
    pub span: Range<usize>,
    constants: FxHashSet<&'a str>,
    /// By function or task: where it reads a signal that is not its own.
    pub subroutines: FxHashMap<&'a str, Vec<usize>>,
    /// And what it gives blocking assignments.
    pub changed_by: FxHashMap<&'a str, Vec<&'a str>>,
}

/// What a block reads and writes, in the order of its text.
#[derive(Default)]
pub struct Accesses {
    /// Each with the writes to that signal that are sure to have happened by then.
    pub reads: Vec<(usize, Vec<usize>)>,
    /// Of blocking assignments.
    pub writes: Vec<usize>,
    /// Each assignment's operator, and where it ends.
    pub assignments: Vec<Range<usize>>,
    /// Reads of a variable within an assignment to it.
    pub updates: FxHashSet<usize>,
}

impl<'a> Module<'a> {
    pub fn new(tokens: &'a [Token<'a>], span: Range<usize>, constants: FxHashSet<&'a str>) -> Self {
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

    /// `written` has the writes that are sure to have happened.
    pub fn walk(&self, statement: &Statement, written: &mut Vec<usize>, accesses: &mut Accesses) {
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
    pub fn signals(&self, span: Range<usize>) -> impl Iterator<Item = usize> {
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
    pub fn covers(&self, whole: usize, read: usize) -> bool {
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
    pub fn holds(&self, write: usize, part: usize) -> bool {
        match (self.bits(write), self.bits(part)) {
            (Some(write), Some(part)) => write.0 <= part.0 && part.1 <= write.1,
            (Some(_), None) => !self.selects(part).is_empty(),
            (None, _) => true,
        }
    }

    /// Whether they are sure to have no bit in common.
    pub fn are_apart(&self, a: usize, b: usize) -> bool {
        self.tokens[a].name() != self.tokens[b].name()
            || self.bits(a).zip(self.bits(b)).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0)
    }
}
