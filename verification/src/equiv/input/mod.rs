//! What the user gives: two designs, and how their ports answer to each other.

mod design;
mod edit;
mod options;
mod ports;
mod second_opinion;

pub use design::{Design, Loader};
pub use options::{Options, Reading};
pub use ports::align;
