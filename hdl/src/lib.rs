//! A Verilog back end and hardware primitives for rust-hdl.
//!
//! [`export`] gives Verilog that computes what the Rust computes, or refuses the block and names
//! the place. It never warns.
//!
//! ```
//! use flitforge_hdl::prelude::*;
//!
//! #[derive(Default, LogicBlock, Simulate)]
//! struct Counter {
//!     pub clock: Signal<In, ClockReset>,
//!     pub enable: Signal<In, Bit>,
//!     pub count: Signal<Out, Word>,
//!     total: Reg<Word>,
//! }
//!
//! /// Counts the cycles in which `enable` is high.
//! #[exportable]
//! impl Logic for Counter {
//!     fn update(&mut self) {
//!         let total = self.total.q.val();
//!         if self.enable.val() {
//!             self.total.d.next = total + 1;
//!         }
//!         self.count.next = total;
//!     }
//! }
//!
//! let counter = Counter { count: word(12), total: Reg::zeroed(12), ..Counter::default() };
//! let design = flitforge_hdl::export(&counter, "my_")?;
//! assert!(design.files[0].text.contains("else if (enable) total <= total + 12'd1;"));
//! # Ok::<(), flitforge_hdl::ExportError>(())
//! ```
//!
//! As in rust-hdl's simulator, `.val()` of a block's own output or local is what has been assigned
//! so far, and that of any other signal is its settled value. To read what has been assigned so far
//! to the input of a part, such as a register's `d`, write `.next`.

// The macros name this crate, also when they are used inside it.
extern crate self as flitforge_hdl;

mod bit_fields;
mod clock;
mod design;
mod error;
mod export;
pub mod faults;
pub mod folder;
#[doc(hidden)]
pub mod lower;
mod netlist;
mod optional;
mod pins;
mod place;
mod power_up;
mod primitives;
mod settle;
mod socket;
mod value;
mod verilog;
#[doc(hidden)]
pub mod wiring;
mod word;

pub use clock::ClockReset;
pub use design::{Design, Memory, MemoryUse, ModuleArray, Port, PortDirection, VerilogFile};
pub use error::ExportError;
pub use export::export;
pub use flitforge_hdl_macros::{Pins, Simulate, Value, bundle, exportable};
pub use optional::OptionalPart;
#[doc(hidden)]
pub use pastey::paste;
pub use pins::{Pin, Pins};
pub use place::Place;
pub use power_up::power_up;
pub use primitives::{Broadcaster, DataReg, Listener, Ram, Reg, Selector, Sentinel};
pub use settle::{Assembly, Settle, Unsettled, until_settled};
pub use socket::Socket;
pub use value::{Cast, Value, Width, bit_cast_to, many, signal_like, word};
pub use word::Word;

/// All that a block needs: rust-hdl's core, and this crate's types and primitives.
pub mod prelude {
    pub use rust_hdl::core::prelude::*;
    pub use rust_hdl::widgets::dff_setup;

    pub use crate::{
        Broadcaster, ClockReset, DataReg, Listener, OptionalPart, Pins, Ram, Reg, Selector,
        Sentinel, Settle, Simulate, Value, Width, Word, bit_cast_to, bit_fields, bundle,
        exportable, many, signal_like, word,
    };
}
