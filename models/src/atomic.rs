//! The arithmetic of atomics.

use flitforge_spec::packet::header::{OPERATION, TYPE};
use flitforge_spec::packet::{DataType, FLIT_BITS, Flit, Header, Operation};

/// An operation on the packed integers of a flit.
#[derive(Clone, Copy)]
pub(crate) struct Atomic {
    combine: fn(u128, u128) -> u128,
    bits: usize,
    /// Flipping the sign bit makes unsigned comparison order signed numbers.
    order_flip: u128,
}

impl Atomic {
    /// What `header` asks for, unless its type is a float or a code is reserved.
    pub fn of(header: Header) -> Option<Self> {
        let (bits, signed) = match DataType::from_code(header.get(TYPE))? {
            DataType::I8 => (8, true),
            DataType::U8 => (8, false),
            DataType::I16 => (16, true),
            DataType::U16 => (16, false),
            DataType::I32 => (32, true),
            DataType::U32 => (32, false),
            DataType::I64 => (64, true),
            DataType::U64 => (64, false),
            _ => return None,
        };
        let operation = Operation::from_code(header.get(OPERATION))?;
        let combine: fn(u128, u128) -> u128 = match operation {
            Operation::Add => |a, b| a + b,
            Operation::Min => u128::min,
            Operation::Max => u128::max,
            Operation::And => |a, b| a & b,
            Operation::Or => |a, b| a | b,
            Operation::Xor => |a, b| a ^ b,
            _ => return None,
        };
        let compares = matches!(operation, Operation::Min | Operation::Max);
        Some(Self { combine, bits, order_flip: u128::from(signed && compares) << (bits - 1) })
    }

    pub fn apply(self, old: Flit, operand: Flit) -> Flit {
        let mask = (1 << self.bits) - 1;
        (0..FLIT_BITS).step_by(self.bits).fold(0, |result, at| {
            let element = |flit: Flit| ((flit >> at) & mask) ^ self.order_flip;
            let combined = (self.combine)(element(old), element(operand)) ^ self.order_flip;
            result | (combined & mask) << at
        })
    }
}
