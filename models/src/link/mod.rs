//! One end of a link, a word at a time, as `docs/link.md` describes it.
//!
//! A [`Peer`] is a whole end. A [`Receiver`], behind a [`Decoder`] if there is FEC, can also watch
//! a cable by itself.

mod buffer;
mod count;
mod error_rate;
mod fec;
mod peer;
mod receiver;
mod sender;
mod window;
mod word;

pub use error_rate::ErrorRate;
pub use fec::{Decoder, Encoder};
pub use peer::{Counts, Peer, Settings};
pub use receiver::{Heard, Receiver};
pub use word::{Checkpoint, Control, Word, can_carry, class_of, crc, sealed, sequence};
