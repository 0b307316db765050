//! Finds and runs Verilator, Yosys, Icarus Verilog and the solvers, and caches what they build.
//!
//! ```
//! use flitforge_eda::{Check, Deadline, Sources, Toolbox};
//!
//! let text = "module inverter(input a, output y);\n  assign y = ~a;\nendmodule\n";
//! let sources = Sources::from_texts("inverter", [("inverter.v", text)])?;
//! Check::VerilatorLint.run(&Toolbox::from_env()?, &sources, Deadline::NEVER)?;
//! # Ok::<(), flitforge_eda::EdaError>(())
//! ```

mod cache;
mod check;
mod deadline;
mod dialogue;
mod error;
mod job;
mod process_group;
mod program;
mod sources;
mod survey;
mod temporary;
mod tool;
mod toolbox;

pub use cache::{Cache, CacheEntry, CacheKey};
pub use check::Check;
pub use deadline::Deadline;
pub use dialogue::{Dialogue, Silence};
pub use error::EdaError;
pub use job::Job;
pub use program::Program;
pub use sources::Sources;
pub use survey::{Finding, Survey};
pub use temporary::temporary_folder;
pub use tool::Tool;
pub use toolbox::Toolbox;
