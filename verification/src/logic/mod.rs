//! Logic as single bits: what every formal question is turned into.

mod exhaustion;
mod graph;
mod hints;
mod machine;
mod parity;
mod sums;
mod ternary;
mod words;

pub(crate) use exhaustion::counting;
pub(crate) use graph::{Algebra, Graph, Lanes, Lit, Node, Values};
pub(crate) use hints::Hints;
pub(crate) use machine::{Latch, Machine, Run, Trace};
pub(crate) use sums::{Operator, PATTERN_WORDS, Sum};
pub(crate) use ternary::{Ternary, Trit};
pub(crate) use words::Words;
