//! Arithmetic on Rust integers: literals, constants and loop variables.
//!
//! The tree does not say which integer type they have, so a result must be one that needs no wrap.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use rust_hdl::core::ast::VerilogOp;

use super::Lowered;

pub(super) fn compute(a: &BigInt, op: &VerilogOp, b: &BigInt) -> Lowered<BigInt> {
    let places = b.to_usize().filter(|&places| places < 64);
    let result = match op {
        VerilogOp::Add => Some(a + b),
        VerilogOp::Sub => {
            Some(a - b).filter(|difference| !difference.is_negative() || a.is_negative())
        }
        VerilogOp::Mul => Some(a * b),
        VerilogOp::BitAnd => Some(a & b),
        VerilogOp::BitOr => Some(a | b),
        VerilogOp::BitXor => Some(a ^ b),
        VerilogOp::Shl => places.map(|places| a << places),
        VerilogOp::Shr => places.map(|places| a >> places),
        _ => None,
    };
    result
        .filter(|result| result.to_u64().is_some() || result.to_i64().is_some())
        .ok_or_else(|| format!("integer arithmetic on {a} and {b} overflows"))
}

/// The outcome for operands in this order, if `op` is a comparison.
pub(super) fn compare(op: &VerilogOp, order: Ordering) -> Option<bool> {
    match op {
        VerilogOp::Eq => Some(order.is_eq()),
        VerilogOp::Ne => Some(order.is_ne()),
        VerilogOp::Lt => Some(order.is_lt()),
        VerilogOp::Le => Some(order.is_le()),
        VerilogOp::Gt => Some(order.is_gt()),
        VerilogOp::Ge => Some(order.is_ge()),
        _ => None,
    }
}

pub(super) fn fits(value: &BigInt, width: usize, signed: bool) -> bool {
    let magnitude = if value.is_negative() { !value } else { value.clone() };
    (signed || !value.is_negative()) && magnitude.bits() + u64::from(signed) <= width as u64
}
