//! The one source of randomness.

use rand::SeedableRng;
use sha2::{Digest, Sha256};

/// A generator for [`rand::Rng`]. Unlike `StdRng`, its output is fixed for all releases, so that seeds replay.
pub type Random = rand_chacha::ChaCha8Rng;

/// The randomness of the test `name`, which no other test can disturb.
pub fn seeded(seed: u64, name: &str) -> Random {
    let digest = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(name).finalize();
    Random::from_seed(digest.into())
}
