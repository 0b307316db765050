//! RAMs, tables and queues, and their protection as `docs/ecc.md` describes it.

mod check_bits;
mod codec;
mod collar;
mod corrector;
mod countdown;
mod fifo;
mod flit_fifo;
mod flop_ram;
mod health;
mod injector;
mod march;
mod pointer_code;
mod pointer_ram;
mod protection;
mod purposes;
mod salvage;
mod staged;
mod store;
mod table;

pub use countdown::Countdown;
pub use fifo::Fifo;
pub use flit_fifo::FlitFifo;
pub use health::*;
pub use march::{MARCH, March};
pub use pointer_ram::PointerRam;
pub use protection::Protection;
pub(crate) use purposes::describe_memories;
pub use salvage::{Salvage, Slot};
pub use staged::Staged;
pub use store::Store;
pub use table::{TABLE_CYCLES, Table};
