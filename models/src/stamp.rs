//! The mark by which an answer finds the group request that it belongs to.

use std::fmt;

use flitforge_spec::packet::header::{LENGTH, REQUEST_STAMP, RESPONSE_STAMP, STAMPED, TAG};
use flitforge_spec::packet::stamp::{ERA, HOME};
use flitforge_spec::packet::{Flit, Header, Kind, Status};

use crate::{Packet, response_to};

/// The 20 bits that a switch puts in its copies of a group request, and that answers repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    stamp: u16,
    tag: u16,
}

impl Stamp {
    /// The stamp of this port, era and sequence number. Each is cut to its field.
    pub fn new(home: usize, era: u64, sequence: u64) -> Self {
        let stamp = ERA.set(HOME.set(0, home as u64), era) as u16;
        Self { stamp, tag: (sequence & TAG.max()) as u16 }
    }

    /// The stamp in the header of a copy or an answer.
    pub fn of(header: Header) -> Self {
        let field =
            if header.kind() == Some(Kind::Response) { RESPONSE_STAMP } else { REQUEST_STAMP };
        Self { stamp: header.get(field) as u16, tag: header.get(TAG) as u16 }
    }

    /// The port where the request came in.
    pub fn home(self) -> usize {
        HOME.get(self.stamp.into()) as usize
    }

    /// The count of the home's time-outs, which wraps.
    pub fn era(self) -> u64 {
        ERA.get(self.stamp.into())
    }

    /// The request's number at its home, which wraps.
    pub fn sequence(self) -> u64 {
        self.tag.into()
    }

    /// The header of a copy of `request` with this stamp.
    pub fn on(self, request: Header) -> Header {
        request.with(REQUEST_STAMP, self.stamp.into()).with(TAG, self.tag.into())
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "home {}, era {}, sequence number {}", self.home(), self.era(), self.sequence())
    }
}

/// A member's answer to `copy`.
pub fn answer_to(copy: Header, status: Status, data: Vec<Flit>) -> Packet {
    let header = response_to(copy, status)
        .with(STAMPED, 1)
        .with(RESPONSE_STAMP, copy.get(REQUEST_STAMP))
        .with(LENGTH, data.len() as u64);
    Packet::new(header, data)
}
