//! What a co-simulation has exercised.

mod bins;
mod events;
mod tally;

pub use self::bins::Bins;
pub use self::events::cover_groups;
pub(crate) use self::events::{Event, Events};
pub use self::tally::{Coverage, Tally};
