//! The words of one block.

use flitforge_spec::link::{BLOCK_WORDS, PARITY_WORDS};

use crate::prelude::*;

/// A word's place in its block. It wraps at the block's end.
pub type Place = Bits<{ clog2(BLOCK_WORDS) }>;

pub const DATA_WORDS: usize = BLOCK_WORDS - PARITY_WORDS;
const _: () = assert!(BLOCK_WORDS.is_power_of_two() && PARITY_WORDS == 2);
