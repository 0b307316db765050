//! Expressions: each gets the width and signedness that it has in Rust.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::Zero;

use super::integer;
use super::lowering::{Lowered, Lowering, Typed};
use super::operator::{Operator, Unary};
use crate::netlist::{BinaryOp, NodeId, ReduceOp};

/// The width of a Rust integer that is shifted by a signal, or shifts one.
const INTEGER_BITS: usize = 64;

/// Above this width, rust-hdl cuts an integer that does not fit instead of panicking.
const CHECKED_BITS: usize = 32;

impl Typed {
    pub fn unsigned(node: NodeId) -> Self {
        Self::Bits { node, signed: false }
    }

    pub fn bits(self) -> Lowered<(NodeId, bool)> {
        match self {
            Self::Bits { node, signed } => Ok((node, signed)),
            Self::Integer(value, _) => {
                Err(format!("{value} needs a width here; write `bits::<N>(..)`"))
            }
            Self::Either(..) => Err("the `if` needs a width here; write `bits::<N>(..)`".into()),
            Self::Clock(_) => Err("the clock can only be passed on to a part".into()),
            Self::Nothing => Err("this has no value".into()),
        }
    }
}

impl Lowering {
    pub fn truth(&mut self, truth: bool) -> Typed {
        Typed::unsigned(self.module.graph.constant(truth, 1))
    }

    pub fn known_truth(&self, condition: &Typed) -> Option<bool> {
        let &Typed::Bits { node, .. } = condition else { return None };
        self.module.graph.value(node).map(|value| !value.is_zero())
    }

    pub fn width_of(&self, value: &Typed) -> Option<usize> {
        let &Typed::Bits { node, .. } = value else { return None };
        Some(self.module.graph.width(node))
    }

    /// The value of an `if`.
    pub fn either(&mut self, condition: NodeId, then: Typed, otherwise: Typed) -> Lowered<Typed> {
        match (&then, &otherwise) {
            (Typed::Nothing, Typed::Nothing) => Ok(Typed::Nothing),
            (Typed::Integer(..) | Typed::Either(..), Typed::Integer(..) | Typed::Either(..)) => {
                Ok(Typed::Either(condition, [then, otherwise].into()))
            }
            _ => {
                let (width, signed) = self.common_type(&then, &otherwise)?;
                let either = Typed::Either(condition, [then, otherwise].into());
                Ok(Typed::Bits { node: self.sized(either, width, signed)?, signed })
            }
        }
    }

    /// The value, which must have this width or be an integer that fits it.
    pub fn sized(&mut self, value: Typed, width: usize, signed: bool) -> Lowered<NodeId> {
        let (node, _) = match value {
            Typed::Integer(value, _) if width == 0 || !integer::fits(&value, width, signed) => {
                return Err(format!("{value} does not fit in {width} bits"));
            }
            Typed::Integer(value, name) => return Ok(self.named(&value, width, &name)),
            Typed::Either(condition, values) => {
                let [then, otherwise] = values.map(|value| self.sized(value, width, signed));
                return Ok(self.module.graph.mux(condition, then?, otherwise?));
            }
            value => value.bits()?,
        };
        match self.module.graph.width(node) {
            found if found == width => Ok(node),
            found => Err(format!("{found} bits meet {width} bits; convert with `bit_cast_to`")),
        }
    }

    /// A bit position, or either side of a shift.
    pub fn distance(&mut self, value: Typed) -> Lowered<NodeId> {
        match value {
            Typed::Integer(value, _) => {
                self.sized(Typed::Integer(value, String::new()), INTEGER_BITS, false)
            }
            Typed::Either(..) => self.sized(value, INTEGER_BITS, false),
            _ => Ok(value.bits()?.0),
        }
    }

    pub fn unary(&mut self, op: Unary, operand: Typed) -> Lowered<Typed> {
        if let (Unary::Neg, Typed::Integer(value, _)) = (op, &operand) {
            return Ok(Typed::Integer(-value, String::new()));
        }
        let (operand, signed) = operand.bits()?;
        let node = match op {
            Unary::Not => self.module.graph.not(operand),
            Unary::All => self.module.graph.reduce(ReduceOp::And, operand),
            Unary::Any => self.module.graph.reduce(ReduceOp::Or, operand),
            Unary::Xor => self.module.graph.reduce(ReduceOp::Xor, operand),
            Unary::Neg => {
                let zero = self.module.graph.constant(0_u8, self.module.graph.width(operand));
                self.module.graph.binary(BinaryOp::Sub, zero, operand)
            }
        };
        Ok(Typed::Bits { node, signed })
    }

    pub fn binary(&mut self, left: Typed, op: Operator, right: Typed) -> Lowered<Typed> {
        if let (Typed::Integer(a, a_name), Typed::Integer(b, b_name)) = (&left, &right) {
            let name = integer::name_of(a_name, op, (b, b_name));
            return match integer::compare(op, a.cmp(b)) {
                Some(outcome) => Ok(self.truth(outcome)),
                None => integer::compute(a, op, b).map(|value| Typed::Integer(value, name)),
            };
        }
        let arithmetic = match op {
            Operator::Add => BinaryOp::Add,
            Operator::Sub => BinaryOp::Sub,
            Operator::And => BinaryOp::And,
            Operator::Or => BinaryOp::Or,
            Operator::Xor => BinaryOp::Xor,
            Operator::Shl | Operator::Shr => {
                let shift = if let Operator::Shl = op { BinaryOp::Shl } else { BinaryOp::Shr };
                let (value, places) = (self.distance(left)?, self.distance(right)?);
                return Ok(Typed::unsigned(self.module.graph.binary(shift, value, places)));
            }
            Operator::Mul => return self.product(left, right),
            Operator::Div | Operator::Rem => return Err("only integers can be divided".into()),
            _ => return self.comparison(left, op, right),
        };
        let (width, signed) = self.common_type(&left, &right)?;
        // A `Word` counts up or down by a `bool`.
        let right = match (arithmetic, right) {
            (BinaryOp::Add | BinaryOp::Sub, Typed::Bits { node, .. })
                if self.module.graph.width(node) == 1 =>
            {
                Typed::unsigned(self.module.graph.resize(node, width))
            }
            (_, right) => right,
        };
        let (a, b) = (self.sized(left, width, signed)?, self.sized(right, width, signed)?);
        Ok(Typed::Bits { node: self.module.graph.binary(arithmetic, a, b), signed })
    }

    fn common_type(&self, left: &Typed, right: &Typed) -> Lowered<(usize, bool)> {
        let typed = if let Typed::Integer(..) | Typed::Either(..) = left { right } else { left };
        let (node, signed) = typed.clone().bits()?;
        Ok((self.module.graph.width(node), signed))
    }

    fn product(&mut self, left: Typed, right: Typed) -> Lowered<Typed> {
        let ((a, signed), (b, _)) = (left.bits()?, right.bits()?);
        let width = self.module.graph.width(a) + self.module.graph.width(b);
        if width > crate::word::Word::MAX_WIDTH {
            return Err(format!("a product cannot have {width} bits"));
        }
        let [a, b] = [a, b].map(|factor| match signed {
            true => self.module.graph.sign_extend(factor, width),
            false => self.module.graph.resize(factor, width),
        });
        Ok(Typed::Bits { node: self.module.graph.binary(BinaryOp::Mul, a, b), signed })
    }

    fn comparison(&mut self, left: Typed, op: Operator, right: Typed) -> Lowered<Typed> {
        let (width, signed) = self.common_type(&left, &right)?;
        let is_beyond = |side: &Typed| match side {
            Typed::Integer(value, _) => {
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
            let sign =
                self.module.graph.constant(num_bigint::BigUint::from(1_u8) << (width - 1), width);
            [a, b] = [a, b].map(|side| self.module.graph.binary(BinaryOp::Xor, side, sign));
        }
        let outcome = match op {
            Operator::Eq | Operator::Ne => self.module.graph.binary(BinaryOp::Eq, a, b),
            Operator::Lt | Operator::Ge => self.module.graph.binary(BinaryOp::Lt, a, b),
            _ => self.module.graph.binary(BinaryOp::Lt, b, a),
        };
        let is_inverse = matches!(op, Operator::Ne | Operator::Ge | Operator::Le);
        Ok(Typed::unsigned(if is_inverse { self.module.graph.not(outcome) } else { outcome }))
    }
}
