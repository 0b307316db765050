//! What becomes of a packet that comes in.

use std::fmt;

use flitforge_spec::packet::{Header, Status};

use crate::Malformation;

/// What must happen to a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It leaves by this port, once, with the header that [`Switch::identify`](super::Switch::identify) gives.
    Forward(usize),
    /// It is a group request, for [`Switch::serve`](super::Switch::serve).
    Serve,
    /// It is this member's answer, for the [`Service`](super::Service) that has its [`Stamp`](crate::Stamp).
    Answer(usize),
    /// It is a refused request: this lone header leaves by the port where it came in.
    Refuse(Header),
    /// It is a refused response, and nothing leaves. A request would have got this status.
    Discard(Status),
    /// It is malformed, and nothing leaves.
    Malformed(Malformation),
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forward(port) => write!(f, "forwarded to port {port}"),
            Self::Serve => write!(f, "served as a group request"),
            Self::Answer(member) => write!(f, "merged as the answer of member {member}"),
            Self::Refuse(refusal) => write!(f, "refused with {refusal}"),
            Self::Discard(status) => write!(f, "dropped ({status})"),
            Self::Malformed(rule) => write!(f, "dropped ({rule})"),
        }
    }
}
