//! Software changes what packets depend on, while they do. The scoreboard would have to leave their
//! fate open, so these tests judge for themselves.

pub mod settings;
pub mod tables;
