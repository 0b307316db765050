//! Runs checks at scale, and gathers their results: the co-simulation tests over many seeds, in shards
//! that resume and merge; [`sweep`]s of measurements; and the [`report`].
//!
//! `docs/regression.md` is the manual.

mod campaign;
pub mod configs;
mod error;
mod journal;
mod junit;
mod merge;
mod options;
#[doc(hidden)]
pub mod plot;
mod proofs;
pub mod report;
mod revision;
mod run;
mod shard;
mod slurm;
mod summary;
pub mod sweep;
mod worker;

pub use self::error::Error;
pub use self::merge::{merge, stored_files};
pub use self::options::Options;
pub use self::run::run;
pub use self::shard::Shard;
pub use self::slurm::slurm_script;
pub use self::summary::{Counts, Problem, ProofReport, Report, TestReport};
pub use self::worker::serve;
