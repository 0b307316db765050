//! The course of the memories' self-test. `docs/implementation.md` describes it.

use crate::Config;
use crate::packet::{Class, LINE_FLITS};
use crate::pages::PageSize;

/// All zeros, and then one for each bit of a bit's number. So any two bits of a word differ in one of them.
pub const BACKGROUNDS: usize = 9;
/// Of March C−. Each reads a word and then writes it.
pub const ELEMENTS: usize = 6;
/// The cycles that the chip is given to fall into its reset, and to report once it is out of that.
pub const SETTLING: usize = 16;
/// No memory whose size is fixed has more words.
const FIXED_WORDS: usize = 64;
/// Of an input, for each output.
const LISTS: usize = 4;

/// The addresses that are tried. No RAM has more.
pub fn words(config: &Config) -> usize {
    let sizes = [
        config.input_buffer_flits(Class::Request),
        config.input_buffer_flits(Class::Response),
        config.output_buffer_flits(),
        config.link_buffer_flits(),
        config.endpoints(),
        config.port_list_entries(),
        config.groups(),
        config.tenants(),
        config.tlb_sets(PageSize::Small),
        config.tlb_sets(PageSize::Large),
        config.reduction_lines() * LINE_FLITS,
        config.ports() * LISTS,
    ];
    sizes.into_iter().fold(FIXED_WORDS, usize::max)
}

/// From its start until the chip begins to clear its tables.
pub fn cycles(config: &Config) -> u64 {
    (2 * SETTLING + BACKGROUNDS * ELEMENTS * 2 * words(config)) as u64
}
