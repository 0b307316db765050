//! The only hardware that is not exported from rust-hdl source: the native twins of
//! `verilog/primitives.rs`, and the register.

mod broadcast;
mod ram;
mod reg;
mod selector;
mod sentinel;

pub use broadcast::{Broadcaster, Listener};
pub use ram::Ram;
pub use reg::{DataReg, Reg};
pub use selector::Selector;
pub use sentinel::Sentinel;
