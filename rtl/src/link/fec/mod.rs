//! RS(32, 30) over GF(256), on all 16 bytes of a word at once.

mod decoder;
mod encoder;
mod scale;

pub use decoder::FecDecoder;
pub use encoder::FecEncoder;

use flitforge_hdl::prelude::*;
use flitforge_spec::link::{BLOCK_WORDS, PARITY_WORDS};

/// A word's place in its block. It wraps at the block's end.
type Place = Bits<{ clog2(BLOCK_WORDS) }>;

const DATA_WORDS: usize = BLOCK_WORDS - PARITY_WORDS;
const _: () = assert!(BLOCK_WORDS.is_power_of_two() && PARITY_WORDS == 2);
