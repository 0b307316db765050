//! How many cycles the chip takes. `docs/integration.md` has the same table.
//!
//! The data sheet, the cost model and every allowance of the testbench follow from these. So a new
//! pipeline stage is a change to the RTL and to one number here.

use crate::Config;
use crate::config::Feature;
use crate::link::BLOCK_WORDS;
use crate::packet::{Class, LINE_FLITS};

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
    ADMISSION = 6;
    /// from there through the idle crossbar, to an output
    CROSSBAR = 12;
    /// with a TLB: a request that hits
    TRANSLATION = 4;
    /// with links: their buffers, in and out together
    LINK_BUFFERS = 6;
    /// with links: their pins, in and out together, which `LATENCY` does not count
    LINK_PINS = 3;
    /// with FEC turned on: its decoder
    FEC = BLOCK_WORDS as u64;
    /// the `tlb` block: a lookup that hits, to its result
    TLB_HIT = 3;
    /// the `alu` block: the last operand, to the result
    ALU = 8;
    /// a lone request that is refused, from its input to its refusal
    REFUSAL = 9;
    /// what a copy takes longer than a unicast request, besides a cycle for each member
    COPY = 19;
    /// what a group's response takes longer than its last answer would by itself, besides a cycle for each data flit
    MERGE = 21;
    /// a miss, besides its reads
    MISS = 5;
    /// each read of a miss, if memory replies in the next cycle
    READ = 6;
    /// a register access, after its first cycle and once the chip is ready
    ACCESS <= 9;
    /// between two answers on their way to a home
    ANSWER_GAP <= 6;
    /// to drop or return a packet, besides a cycle for each flit
    DISCARD <= 4;
    /// a TLB miss in the chip, before each read and after each reply
    WALK_STEP <= 12;
    /// after `WALK_TIMEOUT`, until a reply is surely too late
    WALK_RACE <= 2;
    /// credit at a link's pins, until the chip can use it
    CREDIT <= 5;
    /// an error at a link's pins, until every register shows it
    LINK_ERROR <= 16;
    /// an error in a memory, until it is counted and raises `irq`
    MEMORY_ERROR <= 4;
    /// a reset, until `ready`, besides a cycle for each table entry
    RESET <= 64;
}

/// What links add, in and out together.
pub const LINK: u64 = LINK_BUFFERS + LINK_PINS;

/// [`crossing`] in a chip that has every feature, and no [`wires`].
pub const CROSSING: u64 = ADMISSION + CROSSBAR + TRANSLATION + LINK;

/// The same for the header of the longest packet, whose link and input each wait for all of it.
pub const LONGEST_CROSSING: u64 = CROSSING + 2 * LINE_FLITS as u64;

/// What `wire_stages` adds on the way through the crossbar.
pub fn wires(config: &Config) -> u64 {
    2 * config.wire_stages() as u64
}

/// The edges from one that finds `rst` high to the one that resets the chip.
pub fn reset_delay(config: &Config) -> u64 {
    (config.wire_stages() as u64).max(config.has(Feature::SelfTest).into())
}

/// What a lone request header takes from pin to pin through the idle switch, with FEC off.
pub fn crossing(config: &Config) -> u64 {
    let without = |feature, cycles| if config.has(feature) { 0 } else { cycles };
    CROSSING - without(Feature::Translation, TRANSLATION) - without(Feature::Links, LINK)
        + wires(config)
}

/// The same for the header of any unicast packet, which waits for its last flit in its link and its input.
pub fn unicast(config: &Config, class: Class, flits: usize) -> u64 {
    let has = |feature| u64::from(config.has(feature));
    let waits = (flits as u64 - 1) * (1 + has(Feature::Links));
    match class {
        Class::Request => crossing(config) + waits,
        // In place of the TLB's stages, a response has one in a group engine and one before a link.
        Class::Response => {
            let stages = has(Feature::Links) + has(Feature::Groups);
            crossing(config) + waits - has(Feature::Translation) * TRANSLATION + stages
        }
    }
}

/// From a lone request's header to that of its refusal.
pub fn refusal(config: &Config) -> u64 {
    REFUSAL + if config.has(Feature::Links) { LINK + 1 } else { 0 }
}

/// For a lone request whose walk has so many `reads`, each answered in the next cycle.
pub fn miss(config: &Config, reads: u64) -> u64 {
    crossing(config) + MISS + reads * READ
}

/// From a group request's header to those of its copies.
pub fn copy(config: &Config, flits: usize, members: usize) -> u64 {
    unicast(config, Class::Request, flits) + COPY + members as u64
}

/// From the header of the last member's answer, with `length` flits of data, to that of the response.
pub fn merge(config: &Config, length: usize) -> u64 {
    unicast(config, Class::Response, 1 + length) + MERGE + length as u64
}

/// What it adds if so many `members` are folded only then, because a lower one has answered last.
pub fn folding(length: usize, members: usize) -> u64 {
    if length == 0 { 0 } else { (members as u64 - 1) * ALU.max(length as u64) }
}
