//! The chip's blocks, each alone, natively and as Verilog.

mod arbiter;
mod crossbar;
mod ecc;
mod fifo;
mod four_state;
mod interpolator;
mod link;
mod native;
mod scheduler;
#[path = "../support/mod.rs"]
mod support;
mod table;
mod tlb;
