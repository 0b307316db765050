//! What tests send, and the tables that it needs.

mod addressing;
mod endpoint;
pub(crate) mod malformed;
pub(crate) mod packets;

pub(crate) use addressing::{Addressing, route};
pub(crate) use endpoint::Endpoint;
