//! The bus that takes software's accesses to the ports, and the kinds of register on it.

mod access;
mod counter;
mod managed_table;
mod setting;
mod window;

pub use access::{Access, DONE, ENTRY_BITS, NUMBER_BITS, Reply, Seed, WORD_BITS, number};
pub use counter::Counter;
pub use managed_table::ManagedTable;
pub use setting::Setting;
pub use window::Window;
