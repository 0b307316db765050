//! Endpoints that keep every port busy, while a test does something else.

mod chatter;
mod job;
mod requester;

pub use self::chatter::Chatter;
pub use self::job::{Allocation, Job, Phase};
