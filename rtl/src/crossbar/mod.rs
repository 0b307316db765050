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

mod ageing;
mod free_list;
mod input_buffer;
mod length_guard;
mod output_buffer;
mod packet_queues;
mod plane;
mod scheduler;
mod standalone;

pub use input_buffer::EnqueueOut;
pub use plane::{Plane, PlaneSize};
pub use scheduler::Scheduler;
pub use standalone::Crossbar;
