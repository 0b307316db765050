//! How many cycles the chip takes. `docs/integration.md` has the same table.
//!
//! The data sheet, the cost model and every allowance of the testbench follow from these. So a new
//! pipeline stage is a change to the RTL and to one number here.

use crate::Config;
use crate::config::Feature;
use crate::link::BLOCK_WORDS;
use crate::packet::LINE_FLITS;

/// One row of the table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Latency {
    /// What is timed.
    pub about: &'static str,
    /// Its cycles.
    pub cycles: u64,
    /// Whether it may also take fewer.
    pub is_bound: bool,
}

macro_rules! latencies {
    ($(#[doc = $about:literal] $name:ident $relation:tt $cycles:expr;)*) => {
        $(#[doc = $about] pub const $name: u64 = $cycles;)*

        /// Every row.
        pub const ALL: &[Latency] = &[$(Latency {
            about: $about.trim_ascii(),
            cycles: $name,
            is_bound: latencies!(@ $relation),
        }),*];
    };
    (@ =) => { false };
    (@ <=) => { true };
}

latencies! {
    /// a header that is taken, until it is routed and admitted
    ADMISSION = 3;
    /// from there through the idle crossbar, to an output
    CROSSBAR = 7;
    /// with a TLB: a request that hits
    TRANSLATION = 2;
    /// with links: their buffers, in and out together
    LINK_BUFFERS = 3;
    /// with links: their pins, in and out together, which `LATENCY` does not count
    LINK_PINS = 3;
    /// with FEC turned on: its decoder
    FEC = BLOCK_WORDS as u64;
    /// the `tlb` block: a lookup that hits, to its result
    TLB_HIT = 1;
    /// the `alu` block: the last operand, to the result
    ALU = 5;
    /// between two answers on their way to a home
    ANSWER_GAP <= 6;
    /// to drop or return a packet, besides a cycle for each flit
    DISCARD <= 4;
    /// a TLB miss in the chip, before each read and after each reply
    WALK_STEP <= 8;
    /// after `WALK_TIMEOUT`, until a reply is surely too late
    WALK_RACE <= 2;
    /// credit at a link's pins, until the chip can use it
    CREDIT <= 4;
    /// an error at a link's pins, until every register shows it
    LINK_ERROR <= 16;
    /// an error in a memory, until it is counted and raises `irq`
    MEMORY_ERROR <= 2;
    /// a reset, until `ready`, besides a cycle for each table entry
    RESET <= 64;
}

/// What links add, in and out together.
pub const LINK: u64 = LINK_BUFFERS + LINK_PINS;

/// [`crossing`] in a chip that has every feature.
pub const CROSSING: u64 = ADMISSION + CROSSBAR + TRANSLATION + LINK;

/// The same for the header of the longest packet, whose link and input each wait for all of it.
pub const LONGEST_CROSSING: u64 = CROSSING + 2 * LINE_FLITS as u64;

/// What a lone request header takes from pin to pin through the idle switch, with FEC off.
pub fn crossing(config: &Config) -> u64 {
    let without = |feature, cycles| if config.has(feature) { 0 } else { cycles };
    CROSSING - without(Feature::Translation, TRANSLATION) - without(Feature::Links, LINK)
}
