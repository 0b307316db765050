//! Timing by OpenSTA: of each partition, or by the user of a whole netlist.

mod analysis;
mod files;
mod rams;
mod report;
mod surroundings;

pub(super) use self::analysis::Analysis;
pub(super) use self::files::files;
pub use self::rams::RamTiming;
pub use self::report::{PartitionTiming, Step, Timing};
pub use self::surroundings::Surroundings;
