//! Expressions, and statements that assign one variable.

use super::ids::Id;

#[derive(Clone, PartialEq)]
pub enum Expression {
    Read(Id),
    Slice(Slice),
    Constant {
        width: u32,
        signed: bool,
        value: u32,
    },
    /// Has no size, so it widens its context to 32 bits.
    Integer(i32),
    Unknown {
        width: u32,
    },
    Unary(&'static str, Box<Self>),
    Binary(&'static str, Box<[Self; 2]>),
    Choice(Box<[Self; 3]>),
    Concatenation(Box<[Self; 2]>),
    /// May be out of range.
    Select {
        signal: Id,
        index: Box<Self>,
        width: u32,
    },
    Guard(Guard, Slice),
}

/// The low bits of a signal.
#[derive(Clone, Copy, PartialEq)]
pub struct Slice {
    pub signal: Id,
    pub width: u32,
}

/// A test that can see an X.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    IsUnknown,
    ParityIsX,
    ParityIsNotX,
    Identical(u32),
    NotIdentical(u32),
}

#[derive(Clone, PartialEq)]
pub enum Statement {
    Keep,
    Assign(Expression),
    Sequence(Box<[Self; 2]>),
    If(Expression, Box<[Self; 2]>),
    Case(Case),
    Hidden(Hiding, Box<Self>),
    Print(Slice),
    Assert(Slice),
}

#[derive(Clone, PartialEq)]
pub struct Case {
    pub selector: Slice,
    pub pragma: Option<Pragma>,
    /// Each with its pattern of `0`, `1`, `?` and `x`.
    pub arms: Vec<(String, Statement)>,
    pub default: Option<Box<Statement>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pragma {
    Comment(&'static str),
    Attribute(&'static str),
    Keyword(&'static str),
}

/// A way to show a statement to only one kind of tool.
#[derive(Clone, Copy, PartialEq)]
pub enum Hiding {
    TranslateOff,
    IfdefSynthesis,
    IfndefSynthesis,
}

impl Expression {
    pub fn unary(operator: &'static str, operand: Self) -> Self {
        Self::Unary(operator, Box::new(operand))
    }

    pub fn binary(left: Self, operator: &'static str, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    /// Visits the parts first, so that `visit` may wrap what it is given.
    pub fn for_each(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        let operands: &mut [Self] = match self {
            Self::Unary(_, operand) | Self::Select { index: operand, .. } => {
                std::slice::from_mut(operand)
            }
            Self::Binary(_, operands) | Self::Concatenation(operands) => &mut **operands,
            Self::Choice(operands) => &mut **operands,
            _ => &mut [],
        };
        operands.iter_mut().for_each(|operand| operand.for_each(visit));
        visit(self);
    }

    /// Itself, and all that is in it.
    pub fn parts(&self) -> Vec<Self> {
        let mut parts = Vec::new();
        self.clone().for_each(&mut |part| parts.push(part.clone()));
        parts
    }

    /// The signal that it reads, other than through its parts.
    pub fn signal(&self) -> Option<Id> {
        match self {
            Self::Read(signal) | Self::Select { signal, .. } => Some(*signal),
            Self::Slice(slice) | Self::Guard(_, slice) => Some(slice.signal),
            _ => None,
        }
    }
}

impl Statement {
    pub fn choose(condition: Expression, taken: Self, otherwise: Self) -> Self {
        Self::If(condition, Box::new([taken, otherwise]))
    }

    pub fn then(self, next: Self) -> Self {
        Self::Sequence(Box::new([self, next]))
    }

    /// Visits the parts first, so that `visit` may wrap what it is given.
    pub fn for_each(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        match self {
            Self::Sequence(parts) | Self::If(_, parts) => {
                parts.iter_mut().for_each(|part| part.for_each(visit));
            }
            Self::Case(case) => {
                case.arms.iter_mut().for_each(|(_, arm)| arm.for_each(visit));
                case.default.iter_mut().for_each(|arm| arm.for_each(visit));
            }
            Self::Hidden(_, inner) => inner.for_each(visit),
            Self::Keep | Self::Assign(_) | Self::Print(_) | Self::Assert(_) => {}
        }
        visit(self);
    }

    pub fn for_each_expression(&mut self, visit: &mut dyn FnMut(&mut Expression)) {
        self.for_each(&mut |statement| {
            if let Self::Assign(value) | Self::If(value, _) = statement {
                value.for_each(visit);
            }
        });
    }
}
