//! Systems of many switches: their wiring, the manager that programs them, and what they can carry.
//!
//! `docs/fabric.md` is the manual.
//!
//! ```
//! use flitforge_fabric::{Change, GoldenFabric, Job, Manager, Topology};
//!
//! let topology = Topology::named("dgx2")?;
//! let mut fabric = GoldenFabric::new(&topology)?;
//! let mut manager = Manager::new(&topology, 1)?;
//!
//! let jobs = vec![Job::new("train", "0-3,8-11"), Job::new("serve", "4-7,12-15")];
//! manager.apply(&Change::Add(jobs))?.run(&mut fabric)?;
//! manager.apply(&Change::Fail("switch3".into()))?.run(&mut fabric)?;
//! assert_eq!(manager.jobs()[0].links(0, 8), [0, 1, 2, 4, 5]);
//! # Ok::<(), flitforge_fabric::FabricError>(())
//! ```

mod all_reduce;
mod change;
mod describe;
mod golden;
mod gpu;
mod input;
mod manager;
mod plan;
mod program;
mod schedule;
mod svg;
mod topology;

pub use self::all_reduce::{Algorithm, AllReduce, Estimate, Row, Sweep, doubling_sizes};
pub use self::change::{Change, Job};
pub use self::describe::Description;
#[doc(hidden)]
pub use self::golden::{Arrival, GoldenFabric, Trace};
#[doc(hidden)]
pub use self::input::format_devices;
pub use self::input::parse_size;
pub use self::manager::{Manager, RunningJob};
pub use self::plan::Plan;
pub use self::program::{Hardware, Program};
pub use self::schedule::Schedule;
pub use self::topology::Topology;
#[doc(hidden)]
pub use self::topology::{Device, End, Faults};

/// A request that cannot be met, or a switch that did not take its program. The text names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FabricError(String);

impl FabricError {
    fn new(problem: impl ToString) -> Self {
        Self(problem.to_string())
    }

    fn at(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

type Result<T, E = FabricError> = std::result::Result<T, E>;

/// Returns an error with this message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::FabricError(format!($($message)*)))
    };
}
use refuse;
