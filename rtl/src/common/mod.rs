//! Small blocks that several parts of the chip use.

mod arbiter;
mod body_length;
mod counters;
mod cursor;
mod dozer;
mod encoder;
mod fast_arbiter;
mod framer;
mod interpolator;
mod lookout;
mod lowest;
mod needs;
mod next_in_turn;
mod population;
mod ring_position;
mod skid;
mod stage;
mod stream;
mod timer;
mod transpose;

pub use arbiter::Arbiter;
pub use body_length::BodyLength;
pub use counters::Counters;
pub use cursor::Cursor;
pub use dozer::Dozer;
pub use encoder::Encoder;
pub use fast_arbiter::FastArbiter;
pub use framer::Framer;
pub use interpolator::Interpolator;
pub use lookout::Lookout;
pub use lowest::Lowest;
pub use needs::Needs;
pub use next_in_turn::NextInTurn;
pub use population::Population;
pub use ring_position::RingPosition;
pub use skid::Skid;
pub use stage::Stage;
pub use stream::{Beat, StreamIn, StreamOut};
pub use timer::Timer;
pub use transpose::Transpose;

use flitforge_hdl::Word;

/// The bits of a number that goes from 0 to `most`.
pub const fn count_width(most: usize) -> usize {
    Word::index_width(most + 1)
}
