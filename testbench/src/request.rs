//! Well-formed requests, by what they ask for.

use flitforge_models::{Packet, Reduction};
use flitforge_spec::packet::header::{ADDRESS, DESTINATION, GROUP, LENGTH, OPERATION, TYPE};
use flitforge_spec::packet::{DataType, FLIT_BYTES, Flit, Header, Kind, LINE_FLITS, Operation};

/// A request for [`Bench::issue`](crate::Bench::issue).
///
/// An address is in bytes and a multiple of 16, and no request crosses a line of 256. For a group it
/// is an offset in the group's window, which its members see at `group << 29`. For any other packet,
/// build a [`Packet`] and [`send`](crate::Bench::send) it.
#[derive(Clone, Debug)]
pub struct Request {
    kind: Kind,
    /// An endpoint ID, or a group.
    target: usize,
    address: u64,
    flits: usize,
    data: Vec<Flit>,
    arithmetic: Option<(Operation, DataType)>,
}

impl Request {
    /// Reads so many `flits` of the endpoint `destination`.
    pub fn read(destination: usize, address: u64, flits: usize) -> Self {
        let (kind, target) = (Kind::Read, destination);
        Self { kind, target, address, flits, data: Vec::new(), arithmetic: None }
    }

    /// Writes `data` there.
    pub fn write(destination: usize, address: u64, data: &[Flit]) -> Self {
        Self {
            kind: Kind::Write,
            data: data.to_vec(),
            ..Self::read(destination, address, data.len())
        }
    }

    /// Writes `data` at every member of `group`.
    pub fn multicast(group: usize, address: u64, data: &[Flit]) -> Self {
        Self { kind: Kind::MulticastWrite, ..Self::write(group, address, data) }
    }

    /// Reads so many `flits` of every member of `group`, and has the switch fold them.
    pub fn load_reduce(
        group: usize,
        address: u64,
        flits: usize,
        operation: Operation,
        data_type: DataType,
    ) -> Self {
        let arithmetic = Some((operation, data_type));
        Self { kind: Kind::LoadReduce, arithmetic, ..Self::read(group, address, flits) }
    }

    /// Without a source and a tag. The error is what should have been given, and what was.
    pub(crate) fn packet(self) -> Result<Packet, (String, String)> {
        let Self { kind, target, address, flits, data, arithmetic } = self;
        let (field, address_bits) = match kind {
            Kind::Read | Kind::Write => (DESTINATION, ADDRESS.width),
            _ => (GROUP, ADDRESS.width - GROUP.width),
        };
        let (end, first_flit) = ((FLIT_BYTES as u64) << address_bits, address / FLIT_BYTES as u64);
        if target as u64 > field.max() {
            return Err((
                format!("a {} of at most {}", field.name, field.max()),
                target.to_string(),
            ));
        } else if address >= end || !address.is_multiple_of(FLIT_BYTES as u64) {
            let expected = format!("an address below {end:#x} that is a multiple of {FLIT_BYTES}");
            return Err((expected, format!("{address:#x}")));
        } else if flits > LINE_FLITS - first_flit as usize % LINE_FLITS {
            let expected = format!("a request within one line of {LINE_FLITS} flits");
            return Err((expected, format!("{flits} flits from {address:#x}")));
        }
        let mut header = Header::new(kind).with(ADDRESS, first_flit).with(LENGTH, flits as u64);
        if let Some((operation, data_type)) = arithmetic {
            Reduction::new(operation, data_type)
                .map_err(|error| ("an operation that the type has".into(), error.to_string()))?;
            header = header.with(OPERATION, operation.code()).with(TYPE, data_type.code());
        }
        Ok(Packet::new(header.with(field, target as u64), data))
    }
}
