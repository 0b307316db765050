//! Expressions: each gets the width and signedness that it has in Rust.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};
use rust_hdl::core::ast::{VerilogExpression, VerilogOp, VerilogOpUnary};

use super::{Lowered, Lowering, integer};
use crate::annotation::literal;
use crate::netlist::{BinaryOp, NodeId, ReduceOp};

/// The width of a Rust integer that is shifted by a signal, or shifts one.
const INTEGER_BITS: usize = 64;

/// Above this width, rust-hdl cuts an integer that does not fit instead of panicking.
const CHECKED_BITS: usize = 32;

#[derive(Clone)]
pub(super) enum Typed {
    /// A Rust integer, which takes the type of the signal that it meets.
    Integer(BigInt),
    Bits {
        node: NodeId,
        signed: bool,
    },
    Clock,
}

impl Typed {
    fn unsigned(node: NodeId) -> Self {
        Self::Bits { node, signed: false }
    }

    pub fn position(&self) -> Lowered<usize> {
        match self {
            Self::Integer(value) => {
                value.to_usize().ok_or_else(|| format!("{value} is not a position"))
            }
            _ => Err("a position must be a constant here".into()),
        }
    }

    fn bits(self) -> Lowered<(NodeId, bool)> {
        match self {
            Self::Bits { node, signed } => Ok((node, signed)),
            Self::Integer(value) => {
                Err(format!("{value} needs a width here; write `bits::<N>(..)`"))
            }
            Self::Clock => Err("the clock can only be passed on to a part".into()),
        }
    }
}

impl Lowering {
    pub(super) fn expression(&mut self, expression: &VerilogExpression) -> Lowered<Typed> {
        use VerilogExpression as Tree;
        Ok(match expression {
            Tree::Signal(name) => self.read(name)?,
            Tree::Paren(inner) => self.expression(inner)?,
            Tree::Literal(value) => match literal(value) {
                (value, 1) => self.truth(!value.is_zero()),
                (value, _) => Typed::Integer(value),
            },
            Tree::Cast(_, 0) | Tree::Slice(_, 0, _) => {
                return Err("a value cannot have 0 bits".into());
            }
            Tree::Cast(inner, width) => Typed::unsigned(match self.expression(inner)? {
                value @ Typed::Integer(_) => self.sized(value, *width, false)?,
                value => self.graph.resize(value.bits()?.0, *width),
            }),
            Tree::Signed(inner) => {
                Typed::Bits { node: self.expression(inner)?.bits()?.0, signed: true }
            }
            Tree::Unsigned(inner) => Typed::unsigned(self.expression(inner)?.bits()?.0),
            Tree::Unary(op, inner) => {
                let inner = self.expression(inner)?;
                self.unary(op, inner)?
            }
            Tree::Binary(left, op, right) => {
                let left = self.expression(left)?;
                // As in Rust, the right side need not exist once the left side has decided.
                if let (VerilogOp::LogicalAnd, Some(false)) | (VerilogOp::LogicalOr, Some(true)) =
                    (op, self.known_truth(&left))
                {
                    return Ok(left);
                }
                let right = self.expression(right)?;
                self.binary(left, op, right)?
            }
            Tree::Index(vector, position) => {
                let (vector, position) =
                    (self.expression(vector)?.bits()?.0, self.distance(position)?);
                Typed::unsigned(self.graph.select(vector, position))
            }
            Tree::Slice(vector, width, offset) => {
                let ((vector, signed), offset) =
                    (self.expression(vector)?.bits()?, self.distance(offset)?);
                let shifted = self.graph.binary(BinaryOp::Shr, vector, offset);
                Typed::Bits { node: self.graph.resize(shifted, *width), signed }
            }
            Tree::IndexReplace(vector, position, bit) => {
                let (vector, position) =
                    (self.expression(vector)?.bits()?.0, self.distance(position)?);
                let bit = self.expression(bit)?;
                let bit = self.sized(bit, 1, false)?;
                Typed::unsigned(self.graph.replace_bit(vector, position, bit))
            }
        })
    }

    /// An integer if there is no width, else its low bits.
    pub(super) fn constant(&mut self, value: BigInt, width: Option<usize>, signed: bool) -> Typed {
        let Some(width) = width else { return Typed::Integer(value) };
        let (_, low_bits) = (value & ((BigInt::from(1) << width) - 1_u8)).into_parts();
        Typed::Bits { node: self.graph.constant(low_bits, width), signed }
    }

    pub(super) fn truth(&mut self, truth: bool) -> Typed {
        Typed::unsigned(self.graph.constant(truth, 1))
    }

    pub(super) fn known_truth(&self, condition: &Typed) -> Option<bool> {
        let &Typed::Bits { node, .. } = condition else { return None };
        self.graph.value(node).map(|value| !value.is_zero())
    }

    /// The value, which must have this width or be an integer that fits it.
    pub(super) fn sized(&mut self, value: Typed, width: usize, signed: bool) -> Lowered<NodeId> {
        let (node, _) = match value {
            Typed::Integer(value) if width == 0 || !integer::fits(&value, width, signed) => {
                return Err(format!("{value} does not fit in {width} bits"));
            }
            Typed::Integer(value) => self.constant(value, Some(width), signed).bits()?,
            value => value.bits()?,
        };
        match self.graph.width(node) {
            found if found == width => Ok(node),
            found => Err(format!("{found} bits meet {width} bits; convert with `bit_cast_to`")),
        }
    }

    fn distance(&mut self, expression: &VerilogExpression) -> Lowered<NodeId> {
        let value = self.expression(expression)?;
        self.any_width(value)
    }

    fn any_width(&mut self, value: Typed) -> Lowered<NodeId> {
        match value {
            Typed::Integer(_) => self.sized(value, INTEGER_BITS, false),
            _ => Ok(value.bits()?.0),
        }
    }

    fn unary(&mut self, op: &VerilogOpUnary, operand: Typed) -> Lowered<Typed> {
        if let (VerilogOpUnary::Neg, Typed::Integer(value)) = (op, &operand) {
            return Ok(Typed::Integer(-value));
        }
        let (operand, signed) = operand.bits()?;
        let node = match op {
            VerilogOpUnary::Not => self.graph.not(operand),
            VerilogOpUnary::All => self.graph.reduce(ReduceOp::And, operand),
            VerilogOpUnary::Any => self.graph.reduce(ReduceOp::Or, operand),
            VerilogOpUnary::Xor => self.graph.reduce(ReduceOp::Xor, operand),
            VerilogOpUnary::Neg => {
                let zero = self.graph.constant(0_u8, self.graph.width(operand));
                self.graph.binary(BinaryOp::Sub, zero, operand)
            }
        };
        Ok(Typed::Bits { node, signed })
    }

    pub(super) fn binary(&mut self, left: Typed, op: &VerilogOp, right: Typed) -> Lowered<Typed> {
        if let (Typed::Integer(a), Typed::Integer(b)) = (&left, &right) {
            return match integer::compare(op, a.cmp(b)) {
                Some(outcome) => Ok(self.truth(outcome)),
                None => integer::compute(a, op, b).map(Typed::Integer),
            };
        }
        let arithmetic = match op {
            VerilogOp::Add => BinaryOp::Add,
            VerilogOp::Sub => BinaryOp::Sub,
            VerilogOp::BitAnd | VerilogOp::LogicalAnd => BinaryOp::And,
            VerilogOp::BitOr | VerilogOp::LogicalOr => BinaryOp::Or,
            VerilogOp::BitXor => BinaryOp::Xor,
            VerilogOp::Shl | VerilogOp::Shr => {
                let shift = if let VerilogOp::Shl = op { BinaryOp::Shl } else { BinaryOp::Shr };
                let (value, places) = (self.any_width(left)?, self.any_width(right)?);
                return Ok(Typed::unsigned(self.graph.binary(shift, value, places)));
            }
            VerilogOp::Mul => return self.product(left, right),
            _ => return self.comparison(left, op, right),
        };
        let (width, signed) = self.common_type(&left, &right)?;
        // A `Word` counts up or down by a `bool`.
        let right = match (arithmetic, right) {
            (BinaryOp::Add | BinaryOp::Sub, Typed::Bits { node, .. })
                if self.graph.width(node) == 1 =>
            {
                Typed::unsigned(self.graph.resize(node, width))
            }
            (_, right) => right,
        };
        let (a, b) = (self.sized(left, width, signed)?, self.sized(right, width, signed)?);
        Ok(Typed::Bits { node: self.graph.binary(arithmetic, a, b), signed })
    }

    fn common_type(&self, left: &Typed, right: &Typed) -> Lowered<(usize, bool)> {
        let typed = if let Typed::Integer(_) = left { right } else { left };
        let (node, signed) = typed.clone().bits()?;
        Ok((self.graph.width(node), signed))
    }

    fn product(&mut self, left: Typed, right: Typed) -> Lowered<Typed> {
        let ((a, signed), (b, _)) = (left.bits()?, right.bits()?);
        let width = self.graph.width(a) + self.graph.width(b);
        if width > crate::Word::MAX_WIDTH {
            return Err(format!("a product cannot have {width} bits"));
        }
        let [a, b] = [a, b].map(|factor| match signed {
            true => self.graph.sign_extend(factor, width),
            false => self.graph.resize(factor, width),
        });
        Ok(Typed::Bits { node: self.graph.binary(BinaryOp::Mul, a, b), signed })
    }

    fn comparison(&mut self, left: Typed, op: &VerilogOp, right: Typed) -> Lowered<Typed> {
        let (width, signed) = self.common_type(&left, &right)?;
        let is_beyond = |side: &Typed| match side {
            Typed::Integer(value) => {
                !signed && width <= CHECKED_BITS && *value >= BigInt::from(1) << width
            }
            _ => false,
        };
        if is_beyond(&left) || is_beyond(&right) {
            let order = if is_beyond(&left) { Ordering::Greater } else { Ordering::Less };
            return Ok(self.truth(integer::compare(op, order) == Some(true)));
        }
        let (mut a, mut b) = (self.sized(left, width, signed)?, self.sized(right, width, signed)?);
        if signed {
            // Inverting the sign bits puts two's complement numbers in unsigned order.
            let sign = self.graph.constant(num_bigint::BigUint::from(1_u8) << (width - 1), width);
            [a, b] = [a, b].map(|side| self.graph.binary(BinaryOp::Xor, side, sign));
        }
        let outcome = match op {
            VerilogOp::Eq | VerilogOp::Ne => self.graph.binary(BinaryOp::Eq, a, b),
            VerilogOp::Lt | VerilogOp::Ge => self.graph.binary(BinaryOp::Lt, a, b),
            _ => self.graph.binary(BinaryOp::Lt, b, a),
        };
        let is_inverse = matches!(op, VerilogOp::Ne | VerilogOp::Ge | VerilogOp::Le);
        Ok(Typed::unsigned(if is_inverse { self.graph.not(outcome) } else { outcome }))
    }
}
