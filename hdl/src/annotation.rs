//! What `#[exportable]` adds to a block's syntax tree. Only that macro's output may use it.

use num_bigint::{BigInt, BigUint};
use rust_hdl::core::ast::{Verilog, VerilogBlock, VerilogLiteral, VerilogStatement};
use rust_hdl::core::prelude::{Bits, Synth};
use serde::{Deserialize, Serialize};

use crate::Word;

/// Travels as a comment at the head of the tree, the only way out of a `dyn Block`.
#[derive(Serialize, Deserialize)]
pub struct Annotation {
    /// Tells the `impl` from every other: by the address of a static in it, and by its type.
    pub source: (usize, String),
    pub block: String,
    pub file: String,
    pub about: String,
    pub constants: Vec<(String, Fixed)>,
    /// The loop bounds and cast widths in the tree, so that equal annotations mean equal trees.
    pub sizes: Vec<usize>,
}

impl Annotation {
    pub fn attach(self, mut tree: Verilog) -> Verilog {
        if let Verilog::Combinatorial(statements) = &mut tree {
            let text = serde_json::to_string(&self).expect("an annotation is plain data");
            statements.insert(0, VerilogStatement::Comment(text));
        }
        tree
    }

    /// The annotation's text, and the statements after it.
    pub(crate) fn split(statements: &VerilogBlock) -> Option<(&str, &[VerilogStatement])> {
        match statements.split_first()? {
            (VerilogStatement::Comment(text), rest) => Some((text, rest)),
            _ => None,
        }
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }
}

/// The value of a constant: bits of a known width, or else a Rust integer.
#[derive(Serialize, Deserialize)]
pub struct Fixed {
    pub(crate) value: BigInt,
    pub(crate) width: Option<usize>,
}

impl Fixed {
    pub fn variant<T: Synth>(variant: T) -> Self {
        Self { value: literal(&variant.verilog()).0, width: Some(T::BITS) }
    }
}

macro_rules! from_integer {
    ($($integer:ty)*) => {$(
        impl From<$integer> for Fixed {
            fn from(value: $integer) -> Self {
                Self { value: value.into(), width: None }
            }
        }
    )*};
}

// No narrower type: its arithmetic would wrap where the export's does not.
from_integer!(u64 i64 usize);

impl From<bool> for Fixed {
    fn from(value: bool) -> Self {
        Self::variant(value)
    }
}

impl<const N: usize> From<Bits<N>> for Fixed {
    fn from(value: Bits<N>) -> Self {
        Self::variant(value)
    }
}

impl From<Word> for Fixed {
    fn from(value: Word) -> Self {
        Self { value: BigUint::from(value).into(), width: Some(value.width()) }
    }
}

/// A literal's value and width, which rust-hdl gives away only as text.
pub(crate) fn literal(literal: &VerilogLiteral) -> (BigInt, usize) {
    let text = format!("{literal:x}");
    let parsed = text.split_once("'h").and_then(|(width, digits)| {
        Some((BigInt::parse_bytes(digits.as_bytes(), 16)?, width.parse().ok()?))
    });
    parsed.expect("rust-hdl prints a literal as WIDTH'hDIGITS")
}
