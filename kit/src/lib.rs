//! What goes with the Verilog into another flow. `docs/integration.md` describes the files.
//!
//! ```
//! use flitforge_rtl::Block;
//!
//! let config = flitforge_spec::Config::from_preset("mini", &[])?;
//! let design = flitforge_rtl::generate(&config, Block::Arbiter, "my_")?;
//! let kit = flitforge_kit::files(&design, &config, Block::Arbiter);
//! assert_eq!(kit[0].0, "my_arbiter.core");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod clock;
mod constraints;
mod contents;
mod data_sheet;
mod delivery;
mod fusesoc;
mod latency;
mod rate;
mod template;

pub use self::constraints::sdc;
pub use self::contents::files;
pub use self::delivery::{Delivery, DeliveryError, deliver};
