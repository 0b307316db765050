//! The link layer, as `docs/link.md` describes it.
//!
//! ```text
//! req, rsp ─► sender ──► sealer ─► encoder ─► tx
//!   ▲          │  ▲
//! credits     replay ◄─ lifecycle
//!   ▲           ▲          ▲
//!   └───────────┴─ news ───┴─ receiver ◄─ decoder ◄─ rx
//! req, rsp ◄─ packet buffers ◄───┘
//! ```

mod crc;
mod credits;
mod crossing;
mod error_rate;
mod fec;
mod layer;
mod lifecycle;
mod managed;
mod outbox;
mod packet_buffer;
mod receiver;
mod records;
mod replay;
mod sealer;
mod sender;
mod standalone;

pub use crossing::Crossing;
pub use layer::LinkLayer;
pub use managed::ManagedLink;
pub use records::{BEHIND, Count, LinkPins, LinkProgress, SkipPins};
pub use standalone::Link;
