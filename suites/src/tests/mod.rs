//! The suites on the real chip. They are one binary, so that the crate is compiled for them once.

mod checkers;
mod cosim;
mod fabric;
mod perf;
mod reduce_input;
pub mod rig;
mod tree;
