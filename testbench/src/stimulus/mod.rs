//! What tests send, and the tables that it needs.

mod addressing;
pub mod group_packets;
pub mod malformed;
mod membership;
pub mod packets;
mod tenancy;

pub use addressing::{Addressing, route};
pub use membership::{Groups, Membership, link_member, set_group};
pub use tenancy::{AddressSpaces, adopt_endpoint, open_group, program_tenancy, start_translating};
