//! What a block's `update` does, told step by step by the Rust that `#[exportable]` writes.

use std::cell::{Cell, RefCell};

use rust_hdl::core::prelude::{Atom, Synth};

use super::fixed::{Fixed, is_signed};
use super::lowering::{Described, Lowered, Lowering, Refusal, Symbol, Typed};
use super::operator::{Operator, Unary};
use super::scope::{Scope, Source};
use super::signal::address_of;
use crate::netlist::{BinaryOp, Net, Path, Role};
use crate::place::Place;
use crate::word;

/// A value.
#[derive(Clone, Copy)]
pub struct Term(usize);

impl Term {
    /// What a statement gives, and everything after a refusal.
    pub const NOTHING: Self = Self(0);
}

/// A signal or a `let`.
#[derive(Clone, Copy)]
pub struct Target(Option<Symbol>);

/// After the first refusal every step does nothing, so that the caller need not look.
pub struct Builder(RefCell<Steps>);

struct Steps {
    lowering: Lowering,
    /// Each value, and what it was read from, after which its fields are named.
    terms: Vec<(Typed, Option<Path>)>,
    /// The pass of each loop around the current statement.
    passes: Vec<usize>,
    refusal: Option<Refusal>,
}

impl Steps {
    fn value(&self, term: Term) -> Typed {
        self.terms[term.0].0.clone()
    }

    fn name_of(&self, symbol: Symbol) -> Option<Path> {
        let Symbol::Net { net, .. } = symbol else { return None };
        let module = &self.lowering.module;
        let register = module.registers.iter().find(|register| register.q == net);
        Some(register.map_or(&module.nets[net].path, |register| &register.path).clone())
    }
}

impl Builder {
    pub(super) fn new(scope: &Scope, source: Source) -> Self {
        let (lowering, terms) = (Lowering::new(scope, source), vec![(Typed::Nothing, None)]);
        Self(RefCell::new(Steps { lowering, terms, passes: Vec::new(), refusal: None }))
    }

    pub(super) fn finish(self) -> Result<Described, Refusal> {
        let Steps { lowering, refusal, .. } = self.0.into_inner();
        refusal.map_or_else(|| lowering.finish(), Err)
    }

    fn attempt<T>(&self, step: impl FnOnce(&mut Steps) -> Lowered<T>) -> Option<T> {
        let steps = &mut *self.0.borrow_mut();
        if steps.refusal.is_some() {
            return None;
        }
        step(steps).map_err(|problem| steps.refusal = Some(steps.lowering.refusal(problem))).ok()
    }

    fn named_term(&self, step: impl FnOnce(&mut Steps) -> Lowered<(Typed, Option<Path>)>) -> Term {
        let term = self.attempt(|steps| {
            let term = step(steps)?;
            steps.terms.push(term);
            Ok(Term(steps.terms.len() - 1))
        });
        term.unwrap_or(Term::NOTHING)
    }

    pub(super) fn term<const N: usize>(
        &self,
        operands: [Term; N],
        step: impl FnOnce(&mut Lowering, [Typed; N]) -> Lowered<Typed>,
    ) -> Term {
        self.named_term(|steps| {
            let operands = operands.map(|operand| steps.value(operand));
            Ok((step(&mut steps.lowering, operands)?, None))
        })
    }

    pub fn at(&self, line: usize) {
        self.0.borrow_mut().lowering.line = Some(line);
    }

    pub fn comment(&self, text: &'static str) {
        self.0.borrow_mut().lowering.comment = text;
    }

    pub fn begin_loop(&self) {
        self.0.borrow_mut().passes.push(0);
    }

    pub fn end_pass(&self) {
        self.0.borrow_mut().passes.last_mut().into_iter().for_each(|pass| *pass += 1);
    }

    pub fn end_loop(&self) {
        self.0.borrow_mut().passes.pop();
    }

    /// `text` is the way to it in the source.
    pub fn signal(&self, signal: Option<&impl Atom>, text: &str) -> Target {
        self.atom(signal.map(|signal| signal as _), text)
    }

    pub(super) fn atom(&self, signal: Option<&dyn Atom>, text: &str) -> Target {
        Target(self.attempt(|steps| {
            let known = signal.and_then(|signal| steps.lowering.symbols.get(&address_of(signal)));
            known.copied().ok_or_else(|| {
                format!("`{text}` is not a signal of this block, or a port of one of its parts")
            })
        }))
    }

    pub fn existing<'a, P>(&self, part: Option<&'a P>, text: &str) -> Option<&'a P> {
        self.attempt(|_| part.ok_or_else(|| format!("`{text}` does not exist")))
    }

    /// A `let`, of the type of `_stand_in`.
    pub fn declare<T: Synth>(&self, name: &str, _stand_in: T, value: Term) -> Target {
        // A `Word` has the width of its value.
        let width = if T::descriptor().name == word::TYPE_NAME { 0 } else { T::BITS };
        let target = self.variable(name, width, is_signed::<T>());
        self.assign(value, target, &[]);
        target
    }

    fn variable(&self, name: &str, width: usize, signed: bool) -> Target {
        Target(self.attempt(|steps| {
            let passes = steps.passes.iter().map(usize::to_string);
            let path = passes.fold(Path(name.into()), |path, pass| path.join(&pass));
            Ok(Symbol::Net {
                net: steps.lowering.add_net(Net::new(path, width, Role::Local)),
                signed,
            })
        }))
    }

    pub fn read(&self, target: Target) -> Term {
        self.read_with(target, Lowering::read)
    }

    pub fn so_far(&self, target: Target) -> Term {
        self.read_with(target, Lowering::so_far)
    }

    fn read_with(&self, target: Target, read: fn(&mut Lowering, Symbol) -> Lowered<Typed>) -> Term {
        target.0.map_or(Term::NOTHING, |symbol| {
            self.named_term(|steps| Ok((read(&mut steps.lowering, symbol)?, steps.name_of(symbol))))
        })
    }

    /// `places` lead to a field of the target, the innermost first.
    pub fn assign(&self, value: Term, target: Target, places: &[Place]) -> Term {
        let Target(Some(target)) = target else { return Term::NOTHING };
        let offset = places.iter().map(|place| place.offset).sum();
        self.term([value], |lowering, [value]| {
            match places.first() {
                Some(&place) => lowering.assign_field(target, Place { offset, ..place }, value),
                None => lowering.assign(target, value),
            }
            .map(|()| Typed::Nothing)
        })
    }

    pub(crate) fn matters_if(&self, q: Target, condition: Term) -> Term {
        let Target(Some(q)) = q else { return Term::NOTHING };
        self.term([condition], |lowering, [condition]| {
            lowering.note_matters(q, condition).map(|()| Typed::Nothing)
        })
    }

    pub fn integer(&self, value: u64) -> Term {
        self.constant(Fixed::of(value), "")
    }

    pub fn constant(&self, Fixed { value, width, signed }: Fixed, name: &str) -> Term {
        self.term([], |lowering, []| match width {
            None => Ok(Typed::Integer(value, name.to_owned())),
            Some(0) => Err(NO_BITS.into()),
            Some(width) => Ok(Typed::Bits { node: lowering.named(&value, width, name), signed }),
        })
    }

    pub fn unary(&self, op: Unary, operand: Term) -> Term {
        self.term([operand], |lowering, [operand]| lowering.unary(op, operand))
    }

    pub fn binary(&self, left: Term, op: Operator, right: Term) -> Term {
        self.term([left, right], |lowering, [left, right]| lowering.binary(left, op, right))
    }

    /// `||` or `&&`. As in Rust, the right side does nothing, and need not exist, once the left has decided.
    pub fn lazy(&self, left: Term, is_or: bool, right: &dyn Fn() -> Term) -> Term {
        let value = Cell::new(None);
        let run = || {
            value.set(Some(right()));
            Term::NOTHING
        };
        match is_or {
            true => self.branch(left, &|| Term::NOTHING, &run),
            false => self.branch(left, &run, &|| Term::NOTHING),
        };
        let op = if is_or { Operator::Or } else { Operator::And };
        value.get().map_or(left, |right| self.binary(left, op, right))
    }

    pub fn cast(&self, value: Term, width: usize) -> Term {
        self.term([value], |lowering, [value]| {
            Ok(Typed::unsigned(match value {
                _ if width == 0 => return Err(NO_BITS.into()),
                Typed::Integer(..) | Typed::Either(..) => lowering.sized(value, width, false)?,
                value => lowering.module.graph.resize(value.bits()?.0, width),
            }))
        })
    }

    pub fn with_sign(&self, value: Term, signed: bool) -> Term {
        self.term([value], |_, [value]| Ok(Typed::Bits { node: value.bits()?.0, signed }))
    }

    pub fn bit(&self, vector: Term, position: Term) -> Term {
        let bit = self.term([vector, position], |lowering, [vector, position]| {
            let (vector, position) = (vector.bits()?.0, lowering.distance(position)?);
            Ok(Typed::unsigned(lowering.module.graph.select(vector, position)))
        });
        match self.attempt(|steps| Ok(steps.value(position))) {
            Some(Typed::Integer(_, name)) if !name.is_empty() => {
                self.as_field(bit, vector, &name.to_lowercase())
            }
            _ => bit,
        }
    }

    pub fn slice(&self, vector: Term, offset: Term, width: usize) -> Term {
        self.term([vector, offset], |lowering, [vector, offset]| {
            let ((vector, signed), offset) = (vector.bits()?, lowering.distance(offset)?);
            let graph = &mut lowering.module.graph;
            let shifted = graph.binary(BinaryOp::Shr, vector, offset);
            let node = (width > 0).then(|| graph.resize(shifted, width)).ok_or(NO_BITS)?;
            Ok(Typed::Bits { node, signed })
        })
    }

    pub fn field(&self, whole: Term, Place { name, offset, width }: Place) -> Term {
        self.as_field(self.slice(whole, self.integer(offset as u64), width), whole, name)
    }

    fn as_field(&self, part: Term, whole: Term, name: &str) -> Term {
        self.named_term(|steps| {
            let path = steps.terms[whole.0].1.clone().unwrap_or_default().join(name);
            let part = steps.value(part);
            steps.lowering.name_field(part.clone().bits()?.0, &path);
            Ok((part, Some(path)))
        })
    }

    pub fn with_field(&self, whole: Term, place: Place, value: Term) -> Term {
        self.term([whole, value], |lowering, [whole, value]| {
            lowering.with_field(whole.bits()?.0, place, value).map(Typed::unsigned)
        })
    }

    pub fn replace_bit(&self, vector: Term, position: Term, bit: Term) -> Term {
        self.term([vector, position, bit], |lowering, [vector, position, bit]| {
            let (vector, position) = (vector.bits()?.0, lowering.distance(position)?);
            let bit = lowering.sized(bit, 1, false)?;
            Ok(Typed::unsigned(lowering.module.graph.replace_bit(vector, position, bit)))
        })
    }

    pub fn only_if(&self, value: Term, condition: Term) -> Term {
        self.term([value, condition], |lowering, [value, condition]| {
            let condition = lowering.sized(condition, 1, false)?;
            lowering.either(condition, value, Typed::Integer(0.into(), String::new()))
        })
    }

    pub fn branch(
        &self,
        condition: Term,
        then: &dyn Fn() -> Term,
        otherwise: &dyn Fn() -> Term,
    ) -> Term {
        // The branch that a constant rules out may name parts that this configuration lacks.
        match self.attempt(|steps| Ok(steps.lowering.known_truth(&steps.value(condition)))) {
            Some(Some(true)) => return then(),
            Some(Some(false)) => return otherwise(),
            Some(None) => {}
            None => return Term::NOTHING,
        }
        let (before, was_conditional) = {
            let lowering = &mut self.0.borrow_mut().lowering;
            (lowering.assigned.clone(), std::mem::replace(&mut lowering.is_conditional, true))
        };
        let if_true = then();
        let assigned_if_true = self.0.borrow_mut().lowering.rewind(&before);
        self.term([condition, if_true, otherwise()], |lowering, [condition, if_true, if_false]| {
            let condition = lowering.sized(condition, 1, false)?;
            lowering.is_conditional = was_conditional;
            lowering.merge(condition, assigned_if_true);
            lowering.either(condition, if_true, if_false)
        })
    }
}

const NO_BITS: &str = "a value cannot have 0 bits";
