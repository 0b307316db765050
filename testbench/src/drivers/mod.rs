//! What stands at a chip's pins.
//!
//! A [`Bench`](crate::Bench) has a [`Source`] and a [`Sink`] on every stream. The rest also serves
//! benches of other shapes: [`BareChip`]s that [`Wire`]s join into a fabric, or an [`Alu`] alone.

mod agenda;
mod alu;
mod apb;
mod bare_chip;
mod cable;
mod endpoint;
mod pace;
mod remnant;
mod sink;
mod source;

pub use self::agenda::Agenda;
pub use self::alu::{Alu, AluError, AluInputs};
pub use self::apb::Access;
pub(crate) use self::apb::{Answer, Apb, Filler};
pub use self::bare_chip::BareChip;
pub use self::cable::{Cable, Wire};
pub use self::endpoint::Endpoint;
pub use self::pace::Pace;
pub(crate) use self::remnant::Violation;
pub use self::sink::Sink;
pub use self::source::Source;
pub use crate::target::Target;
