//! What flitforge runs on its testbench: the tests of the [`chip`] and of a [`fabric`], the workloads of
//! [`perf`], and the lines of [`reduce`].
//!
//! They use only the public items of `flitforge-testbench`, so a test of your own can do all that
//! they do.
//!
//! ```
//! use flitforge_spec::Config;
//! use flitforge_suites::chip;
//! use flitforge_testbench::{cosim, run::Engine};
//!
//! let mut options = cosim::Options::default();
//! options.setup.engine = Engine::Native;
//! options.filter = Some("poison".into());
//! let config = Config::from_preset("mini", &[])?;
//! let report = cosim::run(&config, chip::TESTS, &options, &|_progress| {})?;
//! assert!(report.passed, "{report}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allowance;
pub mod chip;
mod collectives;
pub mod fabric;
pub mod perf;
pub mod reduce;
#[cfg(test)]
mod tests;
