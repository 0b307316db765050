//! Whether a packet may come in: the table under "Admission" in `docs/isolation.md`.
//!
//! A chip without isolation has only the rows `unsupported` and `no-route`.

use flitforge_spec::config::Feature::{Groups, Isolation};
use flitforge_spec::packet::header::{ADDRESS, DESTINATION, GROUP, SOURCE, STAMPED};
use flitforge_spec::packet::{FLIT_BYTES, Header, Kind};
use flitforge_spec::pages::FRAME_BYTES;
use flitforge_spec::registers::fields::{
    self, ATOMIC, ENDPOINT, FRAME, OPEN, READ, TRUNK, VALID, WRITE,
};
use flitforge_spec::registers::{
    Cause, GROUP_BASE, GROUP_LIMIT, IDENTITY, PARTITION, RANGE_BASE, RANGE_LIMIT, TENANT, TENANTS,
};

use super::outcome::Outcome;
use super::registers::Registers;
use super::routing;
use crate::{Rights, Stamp, is_group_request};

/// One input port, with its own copy of the tables.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub registers: &'a Registers,
    pub port: usize,
}

impl Input<'_> {
    /// `header`, with the `source` that all later steps see.
    pub fn identify(self, header: Header) -> Header {
        self.endpoint().map_or(header, |endpoint| header.with(SOURCE, endpoint))
    }

    /// Where a well-formed packet with this identified `header` goes, or the first row that stops it.
    pub fn admit(self, header: Header) -> Result<Outcome, Cause> {
        let Self { registers, port } = self;
        let is_answer = header.kind() == Some(Kind::Response) && header.get(STAMPED) == 1;
        let involves_group = is_group_request(header) || is_answer;
        let tenant = self.tenant(header.get(SOURCE));
        let partition = self.partition_of(header);

        if self.identity().is_some_and(|identity| OPEN.get(identity) == 0) {
            return Err(Cause::Closed);
        }
        if partition >> port & 1 == 0 {
            return Err(Cause::Source);
        }
        if involves_group && !registers.has(Groups) {
            return Err(Cause::Unsupported);
        }
        if !involves_group && self.tenant(header.get(DESTINATION)) != tenant {
            return Err(Cause::Destination);
        }
        if self.endpoint().is_some() && header.kind() != Some(Kind::Response) {
            self.check_range(header)?;
        }
        if is_group_request(header) {
            return Ok(Outcome::Serve);
        }
        let (output, outcome) = if is_answer {
            let (home, neighbour) = (Stamp::of(header).home(), registers.neighbour(port));
            let neighbour = neighbour.filter(|_| home < registers.ports()).ok_or(Cause::NoRoute)?;
            (home, Outcome::Answer(neighbour.member()))
        } else {
            let output = routing::output(registers, port, header).ok_or(Cause::NoRoute)?;
            (output, Outcome::Forward(output))
        };
        if partition >> output & 1 == 0 { Err(Cause::Partition) } else { Ok(outcome) }
    }

    /// The tenant of `endpoint`, if it has one.
    pub fn tenant(self, endpoint: u64) -> Option<u8> {
        let entry = self.registers.entry(self.port, &TENANT, endpoint)?.into();
        let tenant = fields::TENANT.get(entry);
        let exists = tenant < u64::from(self.registers.chip(&TENANTS));
        (VALID.get(entry) == 1 && exists).then_some(tenant as u8)
    }

    /// The ports that a packet with this identified `header` may use. Without a tenant, none.
    pub fn partition_of(self, header: Header) -> u128 {
        if !self.registers.has(Isolation) {
            return u128::MAX;
        }
        let tenant = self.tenant(header.get(SOURCE));
        tenant.and_then(|it| self.registers.set(self.port, &PARTITION, it.into())).unwrap_or(0)
    }

    fn identity(self) -> Option<u128> {
        self.registers.entry(self.port, &IDENTITY, 0).map(u128::from)
    }

    /// The endpoint that it faces, if it is an access port.
    fn endpoint(self) -> Option<u64> {
        self.identity().filter(|&it| TRUNK.get(it) == 0).map(|it| ENDPOINT.get(it))
    }

    fn check_range(self, request: Header) -> Result<(), Cause> {
        let (tables, index) = match is_group_request(request) {
            true => ([&GROUP_BASE, &GROUP_LIMIT], request.get(GROUP)),
            false => ([&RANGE_BASE, &RANGE_LIMIT], request.get(DESTINATION)),
        };
        let [base, limit] =
            tables.map(|table| self.registers.entry(self.port, table, index).map_or(0, u128::from));
        let frame = request.get(ADDRESS) * FLIT_BYTES as u64 / FRAME_BYTES as u64;
        let [read, write, atomic] = [READ, WRITE, ATOMIC].map(|right| right.get(limit) == 1);
        let needed = request.kind().map(Rights::needed_by).unwrap_or_default();

        if frame < FRAME.get(base) || frame > FRAME.get(limit) {
            Err(Cause::Range)
        } else if !(Rights { read, write, atomic }).include(needed) {
            Err(Cause::Permission)
        } else {
            Ok(())
        }
    }
}
