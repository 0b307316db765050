//! The tests that need two chips, joined by trunks. Each chip has its own scoreboard, so these
//! check only what shows from end to end.

pub mod litmus;
mod pair;
pub mod shared_trunk;
