//! Text that `read_slang` would get wrong, spelt so that it does not. `netlist/slang.rs` runs that
//! reader, and checks what comes of it.

mod indices;
mod resets;
mod unknowns;

pub use self::indices::{unknown_bases, widened};
pub use self::resets::repeated;
pub use self::unknowns::{UNSIZED_X, is_unsized_unknown};

/// The options with which it sees these spellings.
pub fn defines() -> String {
    format!("-D {} -D {UNSIZED_X}={}", resets::marker(), unknowns::SPELLING)
}
