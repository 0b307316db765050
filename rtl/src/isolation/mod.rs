//! What keeps tenants apart, as `docs/isolation.md` describes it.
//!
//! An [`Admission`] judges each header inside an ingress. The [`Border`] stands at a port's pins:
//!
//! ```text
//! req_in  ─► entrance ────────────► to the ingress
//! rsp_in  ─► entrance ─► returns ─► to the ingress
//!                           ▲
//! req_out ◄─ remnant ◄── exit ◄─ translator ◄─ from the plane
//! rsp_out ◄─ remnant ◄── exit ◄─────────────── from the plane
//! ```

mod admission;
mod connection;
mod drain;
mod entrance;
mod exit;
mod fault_log;
mod flush;
mod ranges;
mod remnant;
mod stall_timer;
mod supervisor;

pub use admission::Admission;
pub use connection::{Conduct, REQ_IN, REQ_OUT, RSP_IN, RSP_OUT};
pub use drain::Progress;
pub use entrance::Entrance;
pub use exit::Exit;
pub use remnant::Remnant;
pub use supervisor::Supervisor;
