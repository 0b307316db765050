//! RAMs, tables and queues, and their protection as `docs/ecc.md` describes it.

mod check_bits;
mod codec;
mod corrector;
mod fifo;
mod flit_fifo;
mod health;
mod ports;
mod protected;
mod protection;
mod salvage;
mod table;

pub use fifo::Fifo;
pub use flit_fifo::FlitFifo;
pub use health::{CORRECTED, FAILED, HALTED, Health, Upset, WRITTEN};
pub use protected::Protected;
pub use protection::Protection;
pub use salvage::{Salvage, Slot};
pub use table::Table;
