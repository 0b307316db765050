//! Tests of the flitforge switch, which judge it at its pins. `docs/testbench.md` is the manual.
//!
//! A [`Test`] is a script for a [`Bench`]: one chip, with a driver on every input and a monitor on every
//! output. Whatever the script does, a scoreboard holds every packet, register and cycle against the
//! golden model. The script adds what only it knows.
//!
//! ```
//! use flitforge_testbench::prelude::*;
//! use flitforge_testbench::{cosim, run::Engine, spec::Config};
//!
//! fn read_back(bench: &mut Bench, random: &mut Random) -> Checked {
//!     let data: [Flit; 2] = random.random();
//!     bench.attach(0)?;
//!     bench.attach(1)?;
//!     bench.store(1, 0x40, &data)?;
//!     bench.issue(0, Request::read(1, 0x40, 2))?;
//!     let response = bench.receive(Stream::response(0))?;
//!     bench.expect_equal("the data", response.body(), data)
//! }
//!
//! let tests = [Test::new("read-back", "a read gives what memory holds", read_back)];
//! let mut options = cosim::Options::default();
//! options.setup.engine = Engine::Native;
//! let config = Config::from_preset("mini", &["ports=2", "tenants=0"])?;
//! let report = cosim::run(&config, &tests, &options, &|_progress| {})?;
//! assert!(report.passed, "{report}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `flitforge::main!` gives a list of tests the commands `cosim` and `regress`, with all their options.
//!
//! | to | see |
//! | --- | --- |
//! | write a directed test | [`prelude`], [`Bench`], [`Request`] |
//! | send random packets, and program random tables and tenants | [`stimulus`] |
//! | pace a port, or harm a cable | [`drivers`], [`Line`] |
//! | map pages, or slow the page tables' memory | [`translation`] |
//! | use several chips in one test | [`Rig`], [`Test::campaign`] |
//! | run tests from your own code | [`cosim`], [`run`], [`coverage`] |
//! | tamper with the pins, and see a check fail | [`run::Interposer`], [`pins`] |
//! | simulate a block of your own | [`sim`] |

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
mod logbook;
mod need;
pub mod pins;
pub mod prelude;
mod random;
mod request;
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
pub use flitforge_models as models;
pub use flitforge_sim as sim;
pub use flitforge_spec as spec;
pub use link::Line;
pub use need::Need;
pub use rand;
pub use random::{Random, seeded};
pub use request::Request;
pub use scoreboard::Delivery;
pub use stream::{PerStream, Stream};
pub use test::Test;
pub use verdict::{Checked, Stop, Verdict};
