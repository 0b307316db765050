//! From blocks to the netlist. Only what `#[exportable]` writes may use the public items.

mod builder;
mod clocks;
mod expression;
mod fixed;
mod formula;
mod integer;
mod library;
mod lowering;
mod mailbox;
mod operator;
mod scan;
mod scope;
mod signal;
mod statement;
mod wiring;

pub use builder::{Builder, Target, Term};

pub use fixed::{Fixed, Reach, count, stand_in};
pub(crate) use formula::formula;
pub use mailbox::describe;
pub(crate) use mailbox::{Primitive, announce};
pub use operator::{Operator, Unary};
pub(crate) use scan::definitions;
pub use scope::Source;
pub(crate) use signal::{SignalInfo, SignalType};
