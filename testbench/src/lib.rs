//! Judges the flitforge switch at its pins, against the golden model.

mod allowance;
mod bench;
#[doc(hidden)]
pub mod benchmarks;
pub mod cosim;
pub mod coverage;
pub mod drivers;
mod error;
mod failure;
mod link;
mod need;
pub mod pins;
mod random;
pub mod run;
mod scoreboard;
pub mod stimulus;
mod stream;
mod target;
mod test;
pub mod translation;
mod verdict;

pub use bench::{Bench, Rig};
pub use drivers::Cable;
pub use error::Error;
pub use failure::{Failure, FailureKind, Place};
pub use flitforge_sim as sim;
pub use link::Line;
pub use need::Need;
pub use random::{Random, seeded};
pub use scoreboard::Delivery;
pub use stream::{PerStream, Stream};
pub use test::Test;
pub use verdict::{Checked, Stop, Verdict};
