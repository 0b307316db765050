//! Folds of floats, in the host's IEEE 754 arithmetic.

use std::cmp::Ordering;

use flitforge_spec::packet::{DataType, Operation};
use half::{bf16, f16};

use super::fp8::{E4M3, E5M2};

/// Sign 0 and all other bits 1, in the top bits of a word.
const NAN: u64 = u64::MAX >> 1;

#[derive(Clone, Copy)]
pub(super) struct Float(DataType);

impl Float {
    #[inline]
    pub fn of(data_type: DataType) -> Option<Self> {
        use DataType::{Bf16, E4m3, E5m2, F16, F32, F64};
        matches!(data_type, F16 | Bf16 | F32 | F64 | E4m3 | E5m2).then_some(Self(data_type))
    }

    #[inline]
    pub fn fold(self, operation: Operation, operands: impl Iterator<Item = u64>) -> Option<u64> {
        let number = match operation {
            Operation::Add if self.0 == DataType::F64 => {
                sum(operands.map(f64::from_bits))?.map(f64::to_bits)
            }
            Operation::Add => sum(operands.map(|bits| self.widen(bits)))?.map(|x| self.round(x)),
            Operation::Min => self.winner(Ordering::Less, operands)?,
            Operation::Max => self.winner(Ordering::Greater, operands)?,
            _ => unreachable!("the model has no float {operation}"),
        };
        Some(number.unwrap_or(NAN >> (64 - self.0.bits())))
    }

    /// The operand that compares as `wins` with the others, or `Some(None)` if all are NaNs.
    fn winner(self, wins: Ordering, operands: impl Iterator<Item = u64>) -> Option<Option<u64>> {
        let numbers = operands.map(|bits| (!self.value(bits).is_nan()).then_some(bits));
        // The total order puts −0 below +0.
        let beats = |a, b| self.value(a).total_cmp(&self.value(b)) == wins;
        numbers.reduce(|best, next| match (best, next) {
            (Some(best), Some(next)) if beats(next, best) => Some(next),
            _ => best.or(next),
        })
    }

    fn value(self, bits: u64) -> f64 {
        match self.0 {
            DataType::F64 => f64::from_bits(bits),
            _ => self.widen(bits).into(),
        }
    }

    /// Exact, for every type but `f64`.
    #[inline]
    fn widen(self, bits: u64) -> f32 {
        match self.0 {
            DataType::F16 => f16::from_bits(bits as u16).to_f32(),
            DataType::Bf16 => bf16::from_bits(bits as u16).to_f32(),
            DataType::E4m3 => E4M3.widen(bits as u8),
            DataType::E5m2 => E5M2.widen(bits as u8),
            _ => f32::from_bits(bits as u32),
        }
    }

    /// The nearest value of any type but `f64`.
    #[inline]
    fn round(self, number: f32) -> u64 {
        match self.0 {
            DataType::F16 => f16::from_f32(number).to_bits().into(),
            DataType::Bf16 => bf16::from_f32(number).to_bits().into(),
            DataType::E4m3 => E4M3.round(number).into(),
            DataType::E5m2 => E5M2.round(number).into(),
            _ => number.to_bits().into(),
        }
    }
}

/// The sum from left to right, or `Some(None)` if it is a NaN.
///
/// It starts from the first operand: starting from +0 would lose the sign of a sum of −0s.
#[inline]
fn sum<F: num_traits::Float>(operands: impl Iterator<Item = F>) -> Option<Option<F>> {
    operands.reduce(F::add).map(|sum| (!sum.is_nan()).then_some(sum))
}
