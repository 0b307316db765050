use crate::prelude::*;

/// No element is wider, so a flit is folded in halves.
pub const HALF_BITS: usize = 64;

pub type OperationCode = Bits<{ header::OPERATION.width }>;
pub type DataTypeCode = Bits<{ header::TYPE.width }>;
/// A flit's place in its line.
pub type Position = Bits<{ clog2(LINE_FLITS) }>;

// The stages, by the cycles since an operand came.
pub const ENTERING: usize = 0;
pub const LOADING: usize = 1;
pub const WIDENING: usize = 2;
pub const ALIGNING: usize = 3;
pub const ADDING: usize = 4;
pub const STORING: usize = 7;

/// What travels through the pipeline beside an operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Control {
    pub valid: Bit,
    pub first: Bit,
    pub last: Bit,
    pub position: Position,
    pub operation: OperationCode,
    pub data_type: DataTypeCode,
}

#[exportable]
impl Control {
    pub fn adds(self) -> Bit {
        self.valid & (self.operation == ADD)
    }
}
