//! Logic as single bits: what every formal question is turned into.

mod exhaustion;
mod graph;
mod machine;
mod parity;
mod ternary;
mod words;

pub(crate) use graph::{Algebra, Graph, Lanes, Lit, Node, Values};
pub(crate) use machine::{Latch, Machine, Run, Trace};
pub(crate) use ternary::{Ternary, Trit};
