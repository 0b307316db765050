//! Finds code that Yosys's readers are known to get wrong, by what must be done about it.

mod needs_slang;
mod suspect;
mod unreadable;

pub use self::needs_slang::needs_slang;
pub use self::suspect::suspect;
pub use self::unreadable::unreadable;
