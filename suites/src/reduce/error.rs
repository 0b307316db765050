//! Why a line got no result.

use std::io;

use flitforge_hdl::ExportError;
use flitforge_spec::packet::DataType;
use flitforge_testbench::drivers::AluError;
use flitforge_testbench::sim::SimError;

/// Bad input, a missing tool, or an ALU that breaks its timing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReduceError {
    /// An operand has something other than hex digits.
    #[error("line {line}: {operand:?} is not hex; give each operand's bits, such as 3c00")]
    #[non_exhaustive]
    NotHex {
        /// From 1.
        line: u64,
        /// Its first characters.
        operand: String,
    },

    /// An operand has a bit set that its type lacks.
    #[error("line {line}: {operand:?} does not fit in the {} bits of {data_type}", data_type.bits())]
    #[non_exhaustive]
    TooWide {
        /// From 1.
        line: u64,
        /// Its first characters.
        operand: String,
        /// What it was to be.
        data_type: DataType,
    },

    /// The input ended without one operand.
    #[error("the input has no operands; give a line of them in hex, such as `3c00 4000`")]
    NoOperands,

    /// The input cannot be read.
    #[error("cannot read the input: {0}")]
    Read(io::Error),

    /// The ALU broke its timing.
    #[error(transparent)]
    Alu(#[from] AluError),

    /// The ALU cannot be written as Verilog.
    #[error(transparent)]
    Export(#[from] ExportError),

    /// Verilator is missing, or the simulation stopped.
    #[error(transparent)]
    Simulator(#[from] SimError),
}
