//! The memory behind an endpoint.

use std::collections::HashMap;
use std::ops::Range;

use flitforge_spec::packet::header::{LENGTH, LINE, LINE_OFFSET, MASKED};
use flitforge_spec::packet::{Class, FLIT_BYTES, Flit, Kind, LINE_FLITS, Status};

use crate::format::malformation;
use crate::{Packet, Reduction, answer_to, is_group_request, response_to};

/// 512 GiB that start at zero, and take room only where they have been used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    lines: HashMap<u64, [Flit; LINE_FLITS]>,
}

impl Memory {
    /// Carries out a read, a write or an atomic, and returns its response. A switch's copy of a
    /// group request is carried out like its unicast twin, and gets a stamped answer.
    ///
    /// Anything else changes nothing and gets an error status: `target-error` if it is malformed,
    /// `poisoned` if it has the mark, and otherwise `unsupported`.
    pub fn serve(&mut self, request: &Packet) -> Packet {
        let (status, data) = match self.carry_out(request) {
            Ok(data) => (Status::Ok, data),
            Err(status) => (status, Vec::new()),
        };
        if is_group_request(request.header()) {
            return answer_to(request.header(), status, data);
        }
        Packet::new(response_to(request.header(), status).with(LENGTH, data.len() as u64), data)
    }

    /// Fills the lines that start at these byte addresses with zeros.
    pub fn clear(&mut self, addresses: Range<u64>) {
        self.lines
            .retain(|line, _| !addresses.contains(&(line * (LINE_FLITS * FLIT_BYTES) as u64)));
    }

    fn carry_out(&mut self, request: &Packet) -> Result<Vec<Flit>, Status> {
        if malformation(Class::Request, request).is_some() {
            return Err(Status::TargetError);
        }
        if request.is_poisoned() {
            return Err(Status::Poisoned);
        }
        let header = request.header();
        let line = self.lines.entry(header.get(LINE)).or_default();
        let cells = &mut line[header.get(LINE_OFFSET) as usize..][..header.get(LENGTH) as usize];
        match header.kind() {
            Some(Kind::Read | Kind::LoadReduce) => Ok(cells.to_vec()),
            Some(Kind::Write | Kind::MulticastWrite) => {
                update(cells, request, |_, data| data);
                Ok(Vec::new())
            }
            Some(kind @ (Kind::Atomic | Kind::MulticastAtomic)) => {
                let reduction = Reduction::of(header).ok_or(Status::Unsupported)?;
                let replaced = cells.to_vec();
                update(cells, request, |old, operand| {
                    reduction.fold_flits([old, operand]).expect("there are two operands")
                });
                Ok(if kind == Kind::Atomic { replaced } else { Vec::new() })
            }
            _ => Err(Status::Unsupported),
        }
    }
}

/// Replaces the enabled bytes of each cell with those of `new(cell, data)`.
fn update(cells: &mut [Flit], request: &Packet, new: impl Fn(Flit, Flit) -> Flit) {
    let (enables, data) = request.body().split_at(request.header().get(MASKED) as usize);
    for (index, (cell, &data)) in cells.iter_mut().zip(data).enumerate() {
        let enabled = match enables {
            [enables] => bytes_of((enables >> (index * FLIT_BYTES)) as u16),
            _ => Flit::MAX,
        };
        *cell = *cell & !enabled | new(*cell, data) & enabled;
    }
}

/// A flit with ones in the bytes whose bits are set in `enables`.
fn bytes_of(enables: u16) -> Flit {
    Flit::from_le_bytes(std::array::from_fn(|byte| if enables >> byte & 1 == 1 { 0xff } else { 0 }))
}
