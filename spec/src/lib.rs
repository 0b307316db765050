//! The configuration, packet layout, register map and latencies of the flitforge switch.
//!
//! The RTL and the golden model both read this crate, so it holds data and no behaviour: a hash
//! or a packet check written here would be a bug that they share and co-simulation cannot see.

pub mod clock;
mod codes;
pub mod config;
mod field;
pub mod latency;
pub mod link;
pub mod packet;
pub mod pages;
pub mod rate;
pub mod registers;
pub mod self_test;
#[doc(hidden)]
pub mod text;

pub use config::Config;
pub use field::Field;

/// The revision of the chip. It steps when the same configuration behaves otherwise at its pins.
pub const REVISION: u32 = 2;
