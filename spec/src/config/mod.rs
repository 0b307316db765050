//! What chip to build: presets, configuration files and single settings.
//!
//! ```
//! use flitforge_spec::config::Draft;
//!
//! let config = Draft::preset("gen3")?.set("ports=16")?.finish()?;
//! assert_eq!(config.ports(), 16);
//! # Ok::<(), flitforge_spec::config::ConfigError>(())
//! ```

mod chip;
mod draft;
mod keys;
mod presets;

pub use self::chip::{Config, Feature, PortInterface};
pub use self::draft::Draft;
pub(crate) use self::keys::MAX_PORT_LIST_ENTRIES;
#[doc(hidden)]
pub use self::keys::{DEPENDENT_KEYS, KEYS_FOR_EVERY_PORT, keys_and_values};
pub use self::keys::{MAX_PORTS, MAX_TENANTS, MIN_PORTS};
pub use self::presets::preset_names;
pub use crate::text::ConfigError;
