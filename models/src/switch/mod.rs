//! What a switch does with a packet.

mod groups;
mod registers;
mod routing;

use std::fmt;

use flitforge_spec::Config;
use flitforge_spec::packet::header::STAMPED;
use flitforge_spec::packet::{Class, Header, Kind, Status};
use flitforge_spec::registers::{
    BusError, GROUP_TIMEOUTS, MALFORMED_REQUESTS, MALFORMED_RESPONSES, REFUSED_REQUESTS,
    REFUSED_RESPONSES, RegisterBus, STRAY_ANSWERS,
};

pub use self::groups::Service;
use self::registers::Registers;
use crate::format::malformation;
use crate::{Malformation, Packet, Stamp, is_group_request, response_to};

/// What must happen to a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It leaves by this port, once and unchanged.
    Forward(usize),
    /// It is a group request, for [`Switch::serve`].
    Serve,
    /// It is this member's answer, for the [`Service`] that has its [`Stamp`].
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

/// A switch that has come out of reset and is ready. It is programmed as a [`RegisterBus`].
#[derive(Clone, Debug)]
pub struct Switch {
    registers: Registers,
}

impl Switch {
    /// A switch with no routes.
    pub fn new(config: &Config) -> Self {
        Self { registers: Registers::new(config) }
    }

    /// Takes in `packet` on the `class` stream of port `input`, and counts it.
    ///
    /// # Panics
    ///
    /// If the chip has no port `input`.
    pub fn receive(&mut self, input: usize, class: Class, packet: &Packet) -> Outcome {
        let outcome = self.decide(input, class, packet);
        let counter = match (outcome, class) {
            (Outcome::Forward(_) | Outcome::Serve | Outcome::Answer(_), _) => return outcome,
            (Outcome::Refuse(_), _) => &REFUSED_REQUESTS,
            (Outcome::Discard(_), _) => &REFUSED_RESPONSES,
            (Outcome::Malformed(_), Class::Request) => &MALFORMED_REQUESTS,
            (Outcome::Malformed(_), Class::Response) => &MALFORMED_RESPONSES,
        };
        self.registers.count(input, counter);
        outcome
    }

    /// What [`receive`](Self::receive) would return, without counting.
    ///
    /// # Panics
    ///
    /// If the chip has no port `input`.
    pub fn decide(&self, input: usize, class: Class, packet: &Packet) -> Outcome {
        assert!(input < self.registers.ports(), "the switch has no port {input}");
        let header = packet.header();
        let refuse = |status| match class {
            Class::Request => Outcome::Refuse(response_to(header, status)),
            Class::Response => Outcome::Discard(status),
        };

        if let Some(rule) = malformation(class, packet) {
            Outcome::Malformed(rule)
        } else if involves_group(header) {
            match (self.registers.has_groups(), class) {
                (false, _) => refuse(Status::Unsupported),
                (true, Class::Request) => Outcome::Serve,
                (true, Class::Response) => match self.registers.neighbour(input) {
                    Some(neighbour) if Stamp::of(header).home() < self.registers.ports() => {
                        Outcome::Answer(neighbour.member())
                    }
                    _ => refuse(Status::NoRoute),
                },
            }
        } else if let Some(output) = routing::output(&self.registers, input, header) {
            Outcome::Forward(output)
        } else {
            refuse(Status::NoRoute)
        }
    }

    /// Begins to serve a group request that came in at port `home`, with the members that its group
    /// has now. The model has no clock, so the caller stamps the copies and hands over the answers.
    ///
    /// # Panics
    ///
    /// If the chip has no port `home`.
    pub fn serve(&self, home: usize, request: Header) -> Service {
        Service::begin(&self.registers, home, request)
    }

    /// Ends `service` with its [response](Service::response), and counts a refusal.
    pub fn finish(&mut self, service: &Service) {
        if service.refusal().is_some() {
            self.registers.count(service.home(), &REFUSED_REQUESTS);
        }
    }

    /// Ends `service` with a [time-out](Service::timeout_response), and counts that.
    pub fn time_out(&mut self, service: &Service) {
        self.registers.count(service.home(), &GROUP_TIMEOUTS);
    }

    /// Counts an answer for port `home` that no [`Service`] took.
    ///
    /// # Panics
    ///
    /// If the chip has no port `home`.
    pub fn drop_stray(&mut self, home: usize) {
        self.registers.count(home, &STRAY_ANSWERS);
    }
}

fn involves_group(header: Header) -> bool {
    is_group_request(header) || (header.kind() == Some(Kind::Response) && header.get(STAMPED) == 1)
}

impl RegisterBus for Switch {
    fn read(&mut self, address: u32) -> Result<u32, BusError> {
        self.registers.read(address).ok_or(BusError::Refused(address))
    }

    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError> {
        self.registers.write(address, value).ok_or(BusError::Refused(address))
    }
}
