//! From a destination or a member to one of the ports that lead there.

mod port_picker;
mod spray_hash;

pub use port_picker::{PICKING_CYCLES, PortPicker};
pub use spray_hash::{HASH_BITS, SprayHash};
