//! What a run is made of, for a command of your own in the manner of `cosim` or `perf`.
//!
//! A [`Setup`] says how to simulate, and a [`Build`] is the chip that is built for it. Each stage of the
//! run has a [`Meter`], and comes to an [`Ending`].

mod build;
mod effort;
mod ending;
mod engine;
mod exhibit;
mod late_reset;
mod launch;
mod layout;
mod progress;
mod records;
mod revision;
mod setup;

pub use self::build::Build;
pub use self::effort::Effort;
pub(crate) use self::effort::share;
pub use self::ending::Ending;
pub use self::engine::{Engine, SimulatorKind};
pub use self::exhibit::Exhibit;
pub(crate) use self::late_reset::WithLateReset;
pub use self::launch::{Interposer, Launch};
pub use self::progress::{Goal, Meter, Progress, Reached};
pub use self::revision::design_arguments;
pub use self::setup::{MOST_ADDED_LATENCY, Setup};
