//! The cycles that the bench and the scoreboard allow the chip. Each follows from [`latency`].

use std::ops::RangeInclusive;

use flitforge_spec::latency;
use flitforge_spec::link::PARITY_WORDS;

/// The pause in a link's packets at the end of each FEC block.
const PARITY: u64 = PARITY_WORDS as u64;

/// A chip whose neighbours never pause, and that moves no flit for this long, has empty pipelines.
pub const EMPTYING: u64 = latency::CROSSING + 14;

/// From an input to its home, for an answer that nothing holds up.
pub const ANSWER_TRANSIT: u64 = latency::CROSSING + 46;

/// If a link has gone down as a packet ends, the chip's own words say so within this. The packet takes
/// longer than that to have any effect.
pub const OUTAGE_SHOWS: u64 = latency::LINK;

/// From an error at a link's pins until the chip begins no more packets.
pub const REACTION: u64 = latency::LINK + PARITY;

/// How much less than from pin to pin `LATENCY` counts on a link.
pub const UNCOUNTED: RangeInclusive<u64> = latency::LINK_PINS..=latency::LINK_PINS + PARITY;
