//! `share!`, `gather!` and `connect!`, and rust-hdl's `link` and `join`.
//!
//! As in [`crate::wiring`], what takes an iterator is compiled anew for each use, and so does little.

use rust_hdl::core::prelude::{Atom, AtomKind, Block, Direction, Probe, Signal};

use super::builder::{Builder, Target, Term};
use super::fixed::Fixed;
use super::operator::Operator;
use crate::netlist::Path;
use crate::value::Value;
use crate::wiring::Parts;

/// A bundle, if it exists, and the way to it in the source.
type End<'a, B> = (Option<&'a B>, &'a str);

impl Builder {
    pub fn share<'a, D: Direction + 'a, T: Value + 'a>(
        &self,
        hub: Target,
        ports: impl Iterator<Item = &'a Signal<D, T>>,
    ) -> Term {
        self.share_with(hub, &self.ports(ports), D::KIND)
    }

    fn share_with(&self, hub: Target, ports: &[Target], kind: AtomKind) -> Term {
        if kind != AtomKind::InputParameter {
            return self.assign(self.merged(ports).unwrap_or_else(|| self.integer(0)), hub, &[]);
        }
        ports.iter().for_each(|&port| _ = self.assign(self.read(hub), port, &[]));
        Term::NOTHING
    }

    pub fn gather<'a, D: Direction + 'a, T: Value + 'a>(
        &self,
        ports: impl Iterator<Item = &'a Signal<D, T>>,
    ) -> Term {
        self.merged_or_zero::<T>(&self.ports(ports))
    }

    fn merged_or_zero<T: Value>(&self, ports: &[Target]) -> Term {
        let none = || self.constant(Fixed::of(T::default().only_if(false)), "");
        self.merged(ports).unwrap_or_else(none)
    }

    fn ports<'a, A: Atom + 'a>(&self, ports: impl Iterator<Item = &'a A>) -> Vec<Target> {
        let mut targets = Vec::new();
        for port in ports {
            targets.push(self.signal(Some(port), "what is shared"));
        }
        targets
    }

    fn merged(&self, ports: &[Target]) -> Option<Term> {
        ports.iter().map(|&port| self.read(port)).reduce(|a, b| self.binary(a, Operator::Or, b))
    }

    pub fn connect<From: Parts<Part: Block>, To: Parts<Part: Block>>(
        &self,
        (from, from_text): End<From>,
        (to, to_text): End<To>,
    ) -> Term {
        let Some((from, to)) = self.existing(from, from_text).zip(self.existing(to, to_text))
        else {
            return Term::NOTHING;
        };
        let (from, to) = (from.parts(), to.parts());
        if from.len() != to.len() && !from.is_empty() && !to.is_empty() {
            let (left, right) = (from.len(), to.len());
            return self.refuse(format!("{left} of `{from_text}` meet {right} of `{to_text}`"));
        }
        for (from, to) in from.iter().zip(to) {
            self.pair((Some(from), from_text), (Some(to), to_text), &|first, kind| kind == first);
        }
        Term::NOTHING
    }

    pub fn link<B: Block>(&self, outer: End<B>, inner: End<B>) -> Term {
        self.pair(erased(outer), erased(inner), &|_, kind| kind == AtomKind::InputParameter)
    }

    pub fn join<A: Block, B: Block>(&self, left: End<A>, right: End<B>) -> Term {
        self.pair(erased(left), erased(right), &|_, kind| kind == AtomKind::OutputParameter)
    }

    /// `runs_right` is given the kind of the left side's first signal, and of the one in question.
    fn pair(
        &self,
        left: End<dyn Block + '_>,
        right: End<dyn Block + '_>,
        runs_right: &dyn Fn(AtomKind, AtomKind) -> bool,
    ) -> Term {
        let (left, right) = (self.signals_of(left), self.signals_of(right));
        for (path, kind, own) in &left {
            let Some(&(_, _, other)) = right.iter().find(|(name, ..)| name == path) else {
                return self.refuse(format!("only one side has `{path}`"));
            };
            let (from, to) =
                if runs_right(left[0].1, *kind) { (*own, other) } else { (other, *own) };
            self.assign(self.read(from), to, &[]);
        }
        Term::NOTHING
    }

    fn signals_of(&self, (bundle, text): End<dyn Block + '_>) -> Vec<(Path, AtomKind, Target)> {
        let mut signals = Signals { builder: self, text, bundles: Vec::new(), found: Vec::new() };
        match bundle {
            Some(bundle) => bundle.accept("", &mut signals),
            None => _ = self.atom(None, text),
        }
        signals.found
    }

    fn refuse(&self, problem: String) -> Term {
        self.term([], |_, []| Err(problem))
    }
}

fn erased<'a, B: Block>((bundle, text): End<'a, B>) -> End<'a, dyn Block + 'a> {
    (bundle.map(|bundle| bundle as _), text)
}

struct Signals<'a> {
    builder: &'a Builder,
    text: &'a str,
    bundles: Vec<Path>,
    found: Vec<(Path, AtomKind, Target)>,
}

impl Signals<'_> {
    fn path_of(&self, field: &str) -> Path {
        self.bundles.last().cloned().unwrap_or_default().join(field)
    }
}

impl Probe for Signals<'_> {
    fn visit_start_namespace(&mut self, name: &str, _: &dyn Block) {
        self.bundles.push(self.path_of(name));
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let target = self.builder.atom(Some(atom), self.text);
        self.found.push((self.path_of(name), atom.kind(), target));
    }

    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        self.bundles.pop();
    }
}
