//! The cycles that the tests give the chip. Each is the latencies on its way, and a margin for the rest.

use flitforge_spec::latency::{ADMISSION, CROSSING, LINK, LINK_ERROR, WALK_STEP};
use flitforge_spec::packet::MAX_PACKET_FLITS;

const PACKET: u64 = MAX_PACKET_FLITS as u64;

/// For a packet to go in and its fault to be logged.
pub const LOGGING: u64 = LINK + ADMISSION + PACKET + 4;
/// For a packet to cross the idle chip.
pub const PASSAGE: u64 = CROSSING + PACKET + 5;
/// For a header to reach its output, after a quick walk.
pub const MISS: u64 = CROSSING + 4 * WALK_STEP + 14;
/// For the longest request and its answer to cross the idle chip, with a quick walk.
pub const ROUND_TRIP: u64 = 2 * CROSSING + 2 * WALK_STEP + 2 * PACKET + 4;
/// The same, and for the endpoint to take all of the request and answer it.
pub const EXCHANGE: u64 = ROUND_TRIP + 2 * PACKET + 4;
/// For a packet to cross a chip that has a little else to do.
pub const BUSY_PASSAGE: u64 = CROSSING + 82;
/// For a chip to get a few long packets out of the way.
pub const CLEARANCE: u64 = CROSSING + 182;
/// For an idle chip to give out a time-out, besides a cycle for each port.
pub const TIME_OUT: u64 = CROSSING + 30;
/// For a group request to time out among stray answers, early or late, besides a cycle for each port.
pub const BUSY_TIME_OUT: u64 = 2 * CROSSING + 64;
/// For a packet that should not be there to come out, after the last that was due.
pub const AFTERMATH: u64 = CROSSING + 42;
/// For an invalidation to complete if its output flows, besides a cycle for each set.
pub const INVALIDATION: u64 = CROSSING + 142;
/// For a port to miss again, after a reply.
pub const NEXT_MISS: u64 = 4 * WALK_STEP;
/// For the chip to say that its link is down, once its neighbour has.
pub const FOLLOWING: u64 = LINK + PACKET + 9;
/// For a cut-off to show on a link, early or late.
pub const CUT_OFF: u64 = LINK + 2 * PACKET;
/// For a receiver to align again after an error, and for its fault to show.
pub const REALIGNMENT: u64 = LINK_ERROR + 8;
/// For the events of the last packets on links to reach the counters.
pub const COUNTING: u64 = LINK + 10;

/// A `GROUP_TIMEOUT` within which a home has made the copies for all its slots, however small its buffers.
pub const ALL_SLOTS_OPEN: u64 = 1200;
