//! Floating-point hardware, generated for any [`Format`].

mod adder;
mod align;
mod converter;
mod format;
mod narrow;
mod normalise;
mod pipelined_adder;
mod round;
mod sum;
mod widen;

pub use adder::FloatAdder;
pub use converter::Converter;
pub use format::Format;
pub use pipelined_adder::PipelinedAdder;
