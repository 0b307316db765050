//! Arithmetic on Rust integers: literals, constants and loop variables.
//!
//! The export does not know which integer type they have, so a result must be one that needs no wrap.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::lowering::Lowered;
use super::operator::Operator;

pub(super) fn compute(a: &BigInt, op: Operator, b: &BigInt) -> Lowered<BigInt> {
    let places = b.to_usize().filter(|&places| places < 64);
    let result = match op {
        Operator::Add => Some(a + b),
        Operator::Sub => {
            Some(a - b).filter(|difference| !difference.is_negative() || a.is_negative())
        }
        Operator::Mul => Some(a * b),
        Operator::Div => a.checked_div(b),
        Operator::Rem => a.checked_div(b).map(|quotient| a - quotient * b),
        Operator::And => Some(a & b),
        Operator::Or => Some(a | b),
        Operator::Xor => Some(a ^ b),
        Operator::Shl => places.map(|places| a << places),
        Operator::Shr => places.map(|places| a >> places),
        _ => None,
    };
    result
        .filter(|result| result.to_u64().is_some() || result.to_i64().is_some())
        .ok_or_else(|| format!("integer arithmetic on {a} and {b} overflows"))
}

/// The outcome for operands in this order, if `op` is a comparison.
pub(super) fn compare(op: Operator, order: Ordering) -> Option<bool> {
    match op {
        Operator::Eq => Some(order.is_eq()),
        Operator::Ne => Some(order.is_ne()),
        Operator::Lt => Some(order.is_lt()),
        Operator::Le => Some(order.is_le()),
        Operator::Gt => Some(order.is_gt()),
        Operator::Ge => Some(order.is_ge()),
        _ => None,
    }
}

pub(super) fn fits(value: &BigInt, width: usize, signed: bool) -> bool {
    let magnitude = if value.is_negative() { !value } else { value.clone() };
    (signed || !value.is_negative()) && magnitude.bits() + u64::from(signed) <= width as u64
}

/// The name of a sum or a difference that has a named constant on its left.
pub(super) fn name_of(a: &str, op: Operator, (b, b_name): (&BigInt, &str)) -> String {
    let b = if b_name.is_empty() { b.to_string() } else { b_name.to_owned() };
    match op {
        Operator::Add if !a.is_empty() => format!("{a}_PLUS_{b}"),
        Operator::Sub if !a.is_empty() => format!("{a}_MINUS_{b}"),
        _ => String::new(),
    }
}
