//! What a switch does with a packet.

mod admission;
mod grounds;
mod groups;
mod outcome;
mod registers;
mod routing;

use flitforge_spec::Config;
use flitforge_spec::packet::header::SOURCE;
use flitforge_spec::packet::{Class, Header};
use flitforge_spec::registers::{
    BusError, Cause, GROUP_TIMEOUTS, MALFORMED_REQUESTS, MALFORMED_RESPONSES, REFUSED_REQUESTS,
    REFUSED_RESPONSES, Register, RegisterBus, STRAY_ANSWERS, Scope,
};

use self::admission::Input;
pub use self::groups::Service;
use self::groups::group_response;
pub use self::outcome::Outcome;
use self::registers::Registers;
use crate::faults::status_of;
use crate::format::malformation;
use crate::{Packet, is_group_request, response_to};

/// A switch that has come out of reset and is ready. It is programmed as a [`RegisterBus`].
#[derive(Clone, Debug)]
pub struct Switch {
    registers: Registers,
}

impl Switch {
    /// A switch with no routes. If it has isolation, it also denies everything.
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
        let header = self.identify(input, packet.header());
        if let Some(rule) = malformation(class, packet) {
            return Outcome::Malformed(rule);
        }
        match (self.input(input).admit(header).map_err(status_of), class) {
            (Ok(outcome), _) => outcome,
            (Err(status), Class::Response) => Outcome::Discard(status),
            (Err(status), Class::Request) if is_group_request(header) => {
                Outcome::Refuse(group_response(&self.registers, input, header, status))
            }
            (Err(status), Class::Request) => Outcome::Refuse(response_to(header, status)),
        }
    }

    /// Why port `input` stops `packet`, if it does.
    ///
    /// # Panics
    ///
    /// If the chip has no port `input`.
    pub fn cause(&self, input: usize, class: Class, packet: &Packet) -> Option<Cause> {
        let header = self.identify(input, packet.header());
        let malformed = malformation(class, packet).map(|_| Cause::Malformed);
        malformed.or_else(|| self.input(input).admit(header).err())
    }

    /// The table entries that bear on a packet with this `header` at port `input`: each one's address
    /// and value.
    ///
    /// # Panics
    ///
    /// If the chip has no port `input`.
    pub fn grounds(&self, input: usize, header: Header) -> Vec<(u32, u32)> {
        grounds::of(self.input(input), self.identify(input, header))
    }

    /// `header` as the chip sees it and passes it on: with its endpoint as `source`, if `input` is
    /// an access port. The other methods do this themselves.
    ///
    /// # Panics
    ///
    /// If the chip has no port `input`.
    pub fn identify(&self, input: usize, header: Header) -> Header {
        self.input(input).identify(header)
    }

    /// The tenant of a packet with this `header` at port `input`, if it has one.
    ///
    /// # Panics
    ///
    /// If the chip has no port `input`.
    pub fn tenant_of(&self, input: usize, header: Header) -> Option<u8> {
        self.input(input).tenant(self.identify(input, header).get(SOURCE))
    }

    /// Begins to serve a group request that came in at port `home`, with the members that its group
    /// has now. The model has no clock, so the caller stamps the copies and hands over the answers.
    ///
    /// # Panics
    ///
    /// If the chip has no port `home`.
    pub fn serve(&self, home: usize, request: Header) -> Service {
        Service::begin(&self.registers, home, self.identify(home, request))
    }

    /// Ends `service` with its [response](Service::response), and counts a refusal.
    pub fn finish(&mut self, service: &Service) {
        if service.is_shunned() {
            self.time_out(service);
        } else if service.refusal().is_some() {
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

    /// Adds 1 to a `counter` of `port`'s, for an event that only time decides. A counter that the
    /// chip lacks is left alone.
    ///
    /// # Panics
    ///
    /// If the chip has no such port.
    pub fn count(&mut self, port: usize, counter: &Register) {
        if counter.scope == Scope::Port && self.registers.entry(port, counter, 0).is_some() {
            self.registers.count(port, counter);
        }
    }

    /// What a secure read would give, without counting a refusal.
    pub fn peek(&self, address: u32) -> Option<u32> {
        self.registers.read(address, true)
    }

    /// A read that is secure or not. The fault log and the status bits read as after a reset.
    pub fn read_as(&mut self, address: u32, secure: bool) -> Result<u32, BusError> {
        self.registers.read(address, secure).ok_or_else(|| self.refuse_access(address))
    }

    /// A write that is secure or not. A self-test passes at once. Any other command, or a write to the fault log,
    /// changes nothing here.
    pub fn write_as(&mut self, address: u32, value: u32, secure: bool) -> Result<(), BusError> {
        self.registers.write(address, value, secure).ok_or_else(|| self.refuse_access(address))
    }

    /// Counts an access that was refused for what a [`RegisterBus`] cannot say, such as its strobes.
    pub fn count_refused_access(&mut self) {
        self.registers.count_refused_access();
    }

    fn refuse_access(&mut self, address: u32) -> BusError {
        self.count_refused_access();
        BusError::Refused(address)
    }

    fn input(&self, port: usize) -> Input<'_> {
        assert!(port < self.registers.ports(), "the switch has no port {port}");
        Input { registers: &self.registers, port }
    }
}

/// Its accesses are secure.
impl RegisterBus for Switch {
    fn read(&mut self, address: u32) -> Result<u32, BusError> {
        self.read_as(address, true)
    }

    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError> {
        self.write_as(address, value, true)
    }
}
