//! The APB4 port, and the bus that takes its accesses to the ports.

mod access;
mod chip_registers;
mod decoder;
mod managed_table;
mod manager;

pub use access::{Access, Reply, Seed, number};
pub use managed_table::ManagedTable;
pub use manager::{Apb, Manager};
