//! Small blocks that know nothing of switching.

mod arbiter;
mod counter;
mod fifo;
mod lowest;
mod population;
mod ring_position;
mod stream;
mod table;
mod transpose;

pub use arbiter::Arbiter;
pub use counter::Counter;
pub use fifo::Fifo;
pub use lowest::Lowest;
pub use population::Population;
pub use ring_position::RingPosition;
pub use stream::{Beat, StreamIn, StreamOut};
pub use table::Table;
pub use transpose::Transpose;

use flitforge_hdl::Word;

/// The bits of a number that goes from 0 to `most`.
pub const fn count_width(most: usize) -> usize {
    Word::index_width(most + 1)
}
