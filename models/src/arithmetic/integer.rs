//! Folds of two's-complement and unsigned integers.

use flitforge_spec::packet::{DataType, Operation};

#[derive(Clone, Copy)]
pub(super) struct Integer {
    /// The sign bit, if any. Flipping it makes unsigned comparison order signed numbers.
    sign: u64,
}

impl Integer {
    pub fn of(data_type: DataType) -> Self {
        use DataType::{I8, I16, I32, I64};
        let signed = matches!(data_type, I8 | I16 | I32 | I64);
        Self { sign: u64::from(signed) << (data_type.bits() - 1) }
    }

    /// A sum's carries are left above the type's width.
    pub fn fold(self, operation: Operation, operands: impl Iterator<Item = u64>) -> Option<u64> {
        match operation {
            Operation::Add => operands.reduce(u64::wrapping_add),
            Operation::Min => operands.min_by_key(|operand| operand ^ self.sign),
            Operation::Max => operands.max_by_key(|operand| operand ^ self.sign),
            Operation::And => operands.reduce(|a, b| a & b),
            Operation::Or => operands.reduce(|a, b| a | b),
            Operation::Xor => operands.reduce(|a, b| a ^ b),
            _ => unreachable!("the model has no integer {operation}"),
        }
    }
}
