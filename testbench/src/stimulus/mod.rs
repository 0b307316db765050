//! What tests send, and the tables that it needs.

mod addressing;
mod chatter;
mod endpoint;
pub(crate) mod group_packets;
mod job;
pub(crate) mod malformed;
mod membership;
pub(crate) mod packets;
mod tenancy;

pub(crate) use addressing::{Addressing, route};
pub(crate) use chatter::Chatter;
pub(crate) use endpoint::Endpoint;
pub(crate) use job::{Allocation, Job, Phase};
pub(crate) use membership::{Groups, Membership, link_member, set_group};
pub(crate) use tenancy::{
    AddressSpaces, adopt_endpoint, open_group, program_tenancy, start_translating,
};
