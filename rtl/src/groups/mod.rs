//! The engine at each port that serves its group requests, as `docs/sharp.md` describes them.
//!
//! ```text
//! headers ─► intake ─► opener ─► walker ─► tickets, to the input's multicast queue
//!                        │
//! answers ─► outlet ─► collector ─► tally ─► closer
//!              ▲           └──────► folder ◄───┘
//!              └──── responses ───────┘
//! ```

mod audit;
mod closer;
mod collector;
mod engine;
mod folder;
mod intake;
mod line_offset;
mod opener;
mod outlet;
mod records;
mod settings;
mod tally;
mod walker;

pub use engine::Engine;
pub use settings::Neighbour;
