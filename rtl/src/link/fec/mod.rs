//! RS(32, 30) over GF(256), on all 16 bytes of a word at once.

mod block;
mod decoder;
mod encoder;
mod scale;

pub use decoder::FecDecoder;
pub use encoder::FecEncoder;
