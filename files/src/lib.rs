//! The one reader and the one writer of a user's files. `docs/outputs.md` has the writer's promises.
//!
//! ```
//! use flitforge_files::Writer;
//!
//! let folder = tempfile::tempdir()?;
//! let (chip, report) = (folder.path().join("chip.toml"), folder.path().join("report.xml"));
//! let mut writer = Writer::sparing([&chip]);
//! assert!(writer.claim(&chip).is_err());
//! let report = writer.claim(&report)?;
//! // The long work goes here.
//! report.write("<testsuites/>")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod file;
mod folder;
mod place;
mod scratch;
mod text;
mod writer;

pub use error::WriteError;
pub use file::{Draft, OutputFile, write_together};
pub use folder::OutputFolder;
pub use scratch::ScratchFolder;
pub use text::{decode, read_short_text, read_text, text_for_tools, text_of};
pub use writer::Writer;
