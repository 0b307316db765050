//! The engine at each port that serves its group requests, as `docs/sharp.md` describes them.
//!
//! ```text
//! headers ─► intake ─► opener ─► walker ─► tickets, to the input's multicast queue
//!                        │          └──► rationer ─► which copies must wait for a line
//! answers ─► outlet ─► collector ─► tally ─► closer
//!              ▲           └──────► folder ◄───┘
//!              └──── responses ───────┘
//! ```
//!
//! The closer's time-outs and the collector's strays go into the `debts`, whose suspects the walker
//! refuses. One [`RollCall`] tells all engines how the members are.

mod audit;
mod closer;
mod collector;
mod debtors;
mod debts;
mod engine;
mod folder;
mod intake;
mod line_offset;
mod opener;
mod outgoing;
mod outlet;
mod patience;
mod rationer;
mod records;
mod roll_call;
mod settings;
mod stopwatch;
mod tally;
mod tenancies;
mod walker;

pub use engine::Engine;
pub use folder::Folder;
pub use records::{Neighbour, StampSize, ToEngine};
pub use roll_call::{Presence, RollCall};
