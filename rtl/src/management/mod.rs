//! The APB4 port, the bus that takes its accesses to the ports, and the registers on that bus.

mod access;
mod chip_registers;
mod counter;
mod decoder;
mod managed_table;
mod manager;
mod overview;
mod port_set_table;
mod setting;

pub use access::{Access, DONE, Reply, Seed, number};
pub use counter::Counter;
pub use managed_table::ManagedTable;
pub use manager::{Apb, Manager};
pub use overview::PortState;
pub use port_set_table::PortSetTable;
pub use setting::Setting;
