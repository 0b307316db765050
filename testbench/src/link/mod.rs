//! Watches the words at a link's pins, and plays its neighbour.

mod alarm;
mod conduct;
mod counts;
mod inbound;
mod line;
mod outbound;

pub(crate) use self::line::Broken;
pub use self::line::Line;
