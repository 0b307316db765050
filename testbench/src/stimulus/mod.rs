//! What tests send, and the tables that it needs.

mod addressing;
mod endpoint;
pub(crate) mod malformed;
mod membership;
pub(crate) mod packets;

pub(crate) use addressing::{Addressing, route};
pub(crate) use endpoint::Endpoint;
pub(crate) use membership::{Membership, set_group};
