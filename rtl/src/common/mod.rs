//! Small blocks that several parts of the chip use.

mod arbiter;
mod body_length;
mod bypass;
mod counters;
mod cursor;
mod encoder;
mod fast_arbiter;
mod fifo;
mod flit_fifo;
mod interpolator;
mod lowest;
mod next_in_turn;
mod population;
mod ring_position;
mod stage;
mod stream;
mod table;
mod timer;
mod transpose;

pub use arbiter::Arbiter;
pub use body_length::BodyLength;
pub use bypass::Bypass;
pub use counters::Counters;
pub use cursor::Cursor;
pub use encoder::Encoder;
pub use fast_arbiter::FastArbiter;
pub use fifo::Fifo;
pub use flit_fifo::FlitFifo;
pub use interpolator::Interpolator;
pub use lowest::Lowest;
pub use next_in_turn::NextInTurn;
pub use population::Population;
pub use ring_position::RingPosition;
pub use stage::Stage;
pub use stream::{Beat, StreamIn, StreamOut};
pub use table::Table;
pub use timer::Timer;
pub use transpose::Transpose;

use flitforge_hdl::Word;

/// The bits of a number that goes from 0 to `most`.
pub const fn count_width(most: usize) -> usize {
    Word::index_width(most + 1)
}
