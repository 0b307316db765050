//! RAMs, tables and queues, and their protection as `docs/ecc.md` describes it.

mod check_bits;
mod codec;
mod corrector;
mod fifo;
mod flit_fifo;
mod health;
mod injector;
mod pointer_code;
mod pointer_ram;
mod protection;
mod purposes;
mod salvage;
mod staged;
mod table;

pub use fifo::Fifo;
pub use flit_fifo::FlitFifo;
pub use health::{CORRECTED, FAILED, HALTED, Health, Injection, Upset, WRITTEN, WRITTEN_BIT};
pub use pointer_ram::PointerRam;
pub use protection::Protection;
pub(crate) use purposes::describe_memories;
pub use salvage::{Salvage, Slot};
pub use staged::Staged;
pub use table::{TABLE_CYCLES, Table};
