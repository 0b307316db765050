//! A crossbar plane: virtual output queues, a pipelined iSLIP scheduler, and output buffers.
//!
//! ```text
//! each input:  enqueue ─► buffer ─► accepter ◄─► crosspoints ◄─► granter
//!                           │                                       │
//! each output:              └─────► column ─────► buffer ◄──────────┘
//! ```
//!
//! | cycle | a packet of one flit, on an idle plane |
//! | --- | --- |
//! | 0 | is written to its input's buffer |
//! | 1 | joins the queue for its output |
//! | 2 | asks that output, which grants it |
//! | 3 | is accepted, and looked up |
//! | 4 to 6 | is read and corrected |
//! | 7 | crosses |
//! | 8 to 11 | passes the output's FIFO |
//! | 12 | is offered |

mod accepter;
mod ageing;
mod backlog;
mod column;
mod crosspoints;
mod enqueue;
mod free_list;
mod granter;
mod input;
mod input_buffer;
mod length_guard;
mod multicast_bundles;
mod multicast_queue;
mod output;
mod packet_queues;
mod plane;
mod records;
mod scheduler;
mod size;
mod standalone;
#[cfg(test)]
mod tests;
mod turns;

pub use enqueue::{EnqueueIn, EnqueueOut};
pub use input::CrossbarInput;
pub use multicast_bundles::{MULTICAST_LEVEL_BITS, MULTICAST_LIMIT, MulticastIn, MulticastOut};
pub use plane::Plane;
pub use scheduler::Scheduler;
pub use size::PlaneSize;
pub use standalone::Crossbar;
