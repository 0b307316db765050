//! The only hardware that is not exported from rust-hdl source: the native twins of
//! `verilog/primitives.rs`, and the register.

mod ram;
mod reg;
mod selector;

pub use ram::Ram;
pub use reg::{DataReg, Reg};
pub use selector::Selector;
