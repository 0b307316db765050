//! What tests send, and the tables that it needs.

mod addressing;
mod endpoint;
pub(crate) mod group_packets;
pub(crate) mod malformed;
mod membership;
pub(crate) mod packets;

pub(crate) use addressing::{Addressing, route};
pub(crate) use endpoint::Endpoint;
pub(crate) use membership::{Groups, Membership, link_member, set_group};
