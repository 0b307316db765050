//! A Verilog back end and hardware primitives for rust-hdl.
//!
//! [`export`] gives Verilog that computes what the Rust computes, or refuses the block and names
//! the place. It never warns.
//!
//! ```
//! use flitforge_hdl::prelude::*;
//!
//! #[derive(LogicBlock)]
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
//!     #[hdl_gen]
//!     fn update(&mut self) {
//!         dff_setup!(self, clock, total);
//!         if self.enable.val() {
//!             self.total.d.next = self.total.q.val() + 1;
//!         }
//!         self.count.next = self.total.q.val();
//!     }
//! }
//!
//! let (clock, enable) = Default::default();
//! let counter = Counter { clock, enable, count: word(12), total: Reg::zeroed(12) };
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

#[doc(hidden)]
pub mod annotation;
mod clock;
mod design;
mod export;
pub mod folder;
mod netlist;
mod pins;
mod power_up;
mod primitives;
mod settle;
mod socket;
mod value;
mod word;

pub use clock::ClockReset;
pub use design::{Design, Memory, ModuleArray, Port, PortDirection, VerilogFile};
pub use export::{ExportError, export};
pub use flitforge_hdl_macros::{Pins, Simulate, Value, exportable};
pub use pins::{Pin, Pins};
pub use power_up::power_up;
pub use primitives::{Ram, Reg, Selector};
pub use settle::{Settle, Unsettled, until_settled};
pub use socket::Socket;
pub use value::{Value, many, signal_like, word};
pub use word::{Cast, Word, bit_cast_to};

/// All that a block needs: rust-hdl's core, and this crate's types and primitives.
pub mod prelude {
    pub use rust_hdl::core::prelude::*;
    pub use rust_hdl::widgets::dff_setup;

    pub use crate::{
        ClockReset, Pins, Ram, Reg, Selector, Settle, Simulate, Value, Word, bit_cast_to,
        exportable, many, signal_like, word,
    };
}
