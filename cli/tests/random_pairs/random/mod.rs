//! Draws designs and their mutations from a seed.

mod design;
mod logic;
mod mutation;
mod rewrite;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub use design::design;
pub use mutation::{Mutation, mutate};

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.below(100) < chance
    }

    fn below(&mut self, end: u32) -> u32 {
        self.0.random_range(0..end)
    }

    fn one_to(&mut self, most: u32) -> u32 {
        1 + self.below(most)
    }

    fn bits(&mut self, width: u32) -> u32 {
        self.below(1 << width)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize]
    }
}
