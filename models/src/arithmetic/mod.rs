//! The arithmetic of reductions and atomics, by the rules in `docs/sharp.md`.

mod float;
mod fp8;
mod integer;

use std::fmt;

use flitforge_spec::packet::header::{OPERATION, TYPE};
use flitforge_spec::packet::{DataType, FLIT_BITS, Flit, Header, Operation};

use float::Float;
use integer::Integer;

/// An operation on a type that has it.
///
/// ```
/// use flitforge_models::Reduction;
/// use flitforge_spec::packet::{DataType, Operation};
///
/// // 2048 + 1 + 1 is summed in `f32`, so the ones are not rounded away.
/// let add = Reduction::new(Operation::Add, DataType::F16)?;
/// assert_eq!(add.fold_elements([0x6800, 0x3c00, 0x3c00]), Some(0x6801));
/// assert!(Reduction::new(Operation::Xor, DataType::F16).is_err());
/// # Ok::<(), flitforge_models::NoSuchOperation>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reduction {
    operation: Operation,
    data_type: DataType,
}

/// A bitwise operation was asked of a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{data_type} has no `{operation}`: floats have only add, min and max")]
pub struct NoSuchOperation {
    operation: Operation,
    data_type: DataType,
}

impl Reduction {
    /// `operation` on `data_type`, if the type has it.
    pub fn new(operation: Operation, data_type: DataType) -> Result<Self, NoSuchOperation> {
        let bitwise = matches!(operation, Operation::And | Operation::Or | Operation::Xor);
        if bitwise && Float::of(data_type).is_some() {
            return Err(NoSuchOperation { operation, data_type });
        }
        Ok(Self { operation, data_type })
    }

    /// What `header` asks for, unless a code is reserved or the type lacks the operation.
    pub fn of(header: Header) -> Option<Self> {
        let operation = Operation::from_code(header.get(OPERATION))?;
        Self::new(operation, DataType::from_code(header.get(TYPE))?).ok()
    }

    /// Every operation of every type.
    pub fn all() -> impl Iterator<Item = Self> {
        DataType::ALL.iter().flat_map(|&data_type| {
            Operation::ALL.iter().filter_map(move |&operation| Self::new(operation, data_type).ok())
        })
    }

    /// What is done to the elements.
    pub fn operation(self) -> Operation {
        self.operation
    }

    /// What the elements are.
    pub fn data_type(self) -> DataType {
        self.data_type
    }

    /// Whether only a chip with `fp8` can do it.
    pub fn needs_fp8(self) -> bool {
        matches!(self.data_type, DataType::E4m3 | DataType::E5m2)
    }

    /// Folds the elements in the low bits of `operands`, in order. `None` if there are none.
    #[inline]
    pub fn fold_elements(self, operands: impl IntoIterator<Item = u64>) -> Option<u64> {
        let mask = u64::MAX >> (64 - self.data_type.bits());
        let operands = operands.into_iter().map(|operand| operand & mask);
        let result = match Float::of(self.data_type) {
            Some(float) => float.fold(self.operation, operands),
            None => Integer::of(self.data_type).fold(self.operation, operands),
        };
        result.map(|result| result & mask)
    }

    /// Folds each lane of `operands` on its own, in order. `None` if there are none.
    #[inline]
    pub fn fold_flits(self, operands: impl IntoIterator<Item = Flit> + Clone) -> Option<Flit> {
        (0..FLIT_BITS).step_by(self.data_type.bits()).try_fold(0, |result, at| {
            let lane = operands.clone().into_iter().map(|flit| (flit >> at) as u64);
            Some(result | Flit::from(self.fold_elements(lane)?) << at)
        })
    }
}

impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.operation, self.data_type)
    }
}
