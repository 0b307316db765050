//! The untimed golden model of the flitforge switch, and of the memory behind an endpoint.
//!
//! It is written from the pages under `docs/`, and knows nothing of the RTL.
//!
//! ```
//! use flitforge_models::{Outcome, Packet, Switch, program_route};
//! use flitforge_spec::Config;
//! use flitforge_spec::packet::{Class, Header, Kind, header::DESTINATION};
//! use flitforge_spec::registers::Window;
//!
//! let mut switch = Switch::new(&Config::from_preset("mini", &["tenants=0"])?);
//! program_route(&mut switch, Window::AllPorts, 5, 0, &[2])?;
//!
//! let read = Packet::new(Header::new(Kind::Read).with(DESTINATION, 5), vec![]);
//! assert_eq!(switch.receive(0, Class::Request, &read), Outcome::Forward(2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arithmetic;
pub mod bits;
mod faults;
mod format;
pub mod link;
mod membership;
mod memory;
mod packet;
mod pages;
mod rights;
mod routes;
mod stamp;
mod switch;
mod tenancy;

pub use arithmetic::{NoSuchOperation, Reduction};
pub use faults::{logged, returned};
pub use format::{Malformation, body_flits};
pub use membership::{Neighbour, program_group, program_member, program_neighbour};
pub use memory::Memory;
pub use packet::{Packet, is_group_request, response_to};
pub use pages::{MapError, Page, PageTables, Walk, WalkStep};
pub use rights::Rights;
pub use routes::{RouteError, program_hash_seed, program_route};
pub use stamp::{Stamp, answer_to};
pub use switch::{Outcome, Service, Switch};
pub use tenancy::{
    Identity, evict_tenant, program_group_range, program_identity, program_partition,
    program_range, program_tenant,
};
