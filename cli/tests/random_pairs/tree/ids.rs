//! The numbers of signals, and those that every design has.

/// An index into [`Design::signals`].
pub type Id = usize;

// Every design starts with these inputs. Logic never reads them as data, which would be a race.
pub const CLOCK: Id = 0;

pub const SECOND_CLOCK: Id = 1;

pub const RESET: Id = 2;

pub const ENABLE: Id = 3;

pub const FIRST_DATA_INPUT: Id = 4;
