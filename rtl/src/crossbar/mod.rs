//! A crossbar plane: virtual output queues, an iSLIP scheduler, and output buffers.
//!
//! | cycle | a packet of one flit, on an idle plane |
//! | --- | --- |
//! | 0 | is written to its input's buffer |
//! | 1 | is linked into the queue for its output |
//! | 2 | is matched with that output |
//! | 3 | is read |
//! | 4 | crosses |
//! | 5, 6 | passes the output's FIFO |
//! | 7 | is offered |

mod accepter;
mod ageing;
mod enqueue;
mod free_list;
mod granter;
mod input_buffer;
mod length_guard;
mod multicast_bundles;
mod multicast_queue;
mod output_buffer;
mod packet_queues;
mod plane;
mod scheduler;
mod size;
mod standalone;
#[cfg(test)]
mod tests;
mod turns;

pub use enqueue::EnqueueOut;
pub use multicast_bundles::{MULTICAST_PACKETS, MulticastOut};
pub use plane::Plane;
pub use scheduler::Scheduler;
pub use size::PlaneSize;
pub use standalone::Crossbar;
