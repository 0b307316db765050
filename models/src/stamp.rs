//! The mark by which an answer finds the group request that it belongs to.

use std::fmt;

use flitforge_spec::packet::boot::{FIRST_ERA, FIRST_LAP, ODD};
use flitforge_spec::packet::header::{LENGTH, REQUEST_STAMP, RESPONSE_STAMP, STAMPED, TAG};
use flitforge_spec::packet::stamp::{ERA, HOME, ODD_BOOT};
use flitforge_spec::packet::{Flit, GROUP_SLOTS, Header, Kind, Status};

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

    /// The stamp of the first group request at port `home`, if its `BOOT` is `boot`.
    pub fn first(home: usize, boot: u32) -> Self {
        let [odd, era, lap] = [ODD, FIRST_ERA, FIRST_LAP].map(|part| part.get(boot.into()));
        let plain = Self::new(home, era, lap * GROUP_SLOTS as u64);
        Self { stamp: ODD_BOOT.set(plain.stamp.into(), odd) as u16, ..plain }
    }

    /// The stamp that is so many eras and requests later, in the same boot.
    pub fn after(self, eras: u64, requests: u64) -> Self {
        let stamp = ERA.set(self.stamp.into(), self.era() + eras) as u16;
        Self { stamp, tag: ((self.sequence() + requests) & TAG.max()) as u16 }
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

    /// Whether its home's `BOOT` was odd.
    pub fn is_of_odd_boot(self) -> bool {
        ODD_BOOT.get(self.stamp.into()) == 1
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
        write!(f, "home {}, era {}, sequence number {}", self.home(), self.era(), self.sequence())?;
        if self.is_of_odd_boot() { f.write_str(", odd boot") } else { Ok(()) }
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
