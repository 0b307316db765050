//! Small blocks that know nothing of switching.

mod arbiter;
mod bypass;
mod fifo;
mod lowest;
mod population;
mod ring_position;
mod stream;
mod table;
mod timer;
mod transpose;

pub use arbiter::Arbiter;
pub use bypass::Bypass;
pub use fifo::Fifo;
pub use lowest::Lowest;
pub use population::Population;
pub use ring_position::RingPosition;
pub use stream::{Beat, StreamIn, StreamOut};
pub use table::Table;
pub use timer::Timer;
pub use transpose::Transpose;

use flitforge_hdl::Word;

/// The bits of a number that goes from 0 to `most`.
pub const fn count_width(most: usize) -> usize {
    Word::index_width(most + 1)
}
