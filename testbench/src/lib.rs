//! Judges the flitforge switch at its pins, against the golden model.
//!
//! [`cosim`] runs the tests, and [`perf`] measures throughput and latency with the same checks on.
//! `docs/cosimulation.md` is their manual. [`fabric`] does the same for many chips together.
//!
//! ```
//! use flitforge_spec::Config;
//! use flitforge_testbench::{Engine, cosim};
//!
//! let mut options = cosim::Options::default();
//! options.setup.engine = Engine::Native;
//! options.filter = Some("poison".into());
//! let report = cosim::run(&Config::from_preset("mini", &[])?, &options, |_progress| {})?;
//! assert!(report.passed, "{report}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bench;
#[doc(hidden)]
pub mod benchmarks;
mod cable;
mod collectives;
pub mod cosim;
mod coverage;
mod engine;
mod error;
pub mod fabric;
mod failure;
pub mod perf;
mod progress;
mod random;
pub mod reduce;
mod scoreboard;
mod setup;
mod stimulus;
mod stream;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub mod translation;
mod verdict;

pub use cable::{Cable, Wire};
#[doc(hidden)]
pub use coverage::{Bins, cover_groups};
pub use coverage::{Coverage, Tally};
#[doc(hidden)]
pub use engine::Launch;
pub use engine::{Engine, SimulatorKind};
pub use error::Error;
pub use failure::{Failure, FailureKind};
pub use flitforge_sim as sim;
pub use progress::Progress;
pub use setup::Setup;
pub use verdict::Verdict;
