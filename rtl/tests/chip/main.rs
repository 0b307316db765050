//! What holds of the chip as a whole, and needs no model.

mod ecc;
mod four_state;
mod memories;
mod native;
