//! Random contents for native registers and RAMs, as silicon has when it is switched on.

use std::cell::RefCell;

use ethnum::U256;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Value, Word};

thread_local! {
    // rust-hdl can visit a finished block only to read it, so the contents go in at construction.
    static NOISE: RefCell<ChaCha8Rng> = RefCell::new(ChaCha8Rng::seed_from_u64(0));
}

/// Builds a block whose registers and RAMs start with the random contents of `seed`.
pub fn power_up<B>(seed: u64, build: impl FnOnce() -> B) -> B {
    NOISE.set(ChaCha8Rng::seed_from_u64(seed));
    build()
}

/// A random value as wide as `shape`.
pub(crate) fn noise<T: Value>(shape: T) -> T {
    let bits = NOISE.with_borrow_mut(|noise| U256::from_words(noise.random(), noise.random()));
    shape.with_bits(Word::truncating(bits, Word::MAX_WIDTH))
}
