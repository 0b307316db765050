//! The APB4 port, and the registers of the chip window.

mod chip_registers;
mod decoder;
mod manager;
mod overview;
mod self_test;

pub use manager::{Apb, Manager};
pub use overview::PortState;
