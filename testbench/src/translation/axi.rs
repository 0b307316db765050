//! The pins of the page-table port, by the names in `docs/integration.md`.

use std::fmt;

use flitforge_hdl::PortDirection::{Input, Output};
use flitforge_spec::pages::{MEMORY_ADDRESS_BITS, read_id};

use super::Violation;
use crate::Error;
use crate::FailureKind::Handshake;
use crate::pins::{Pin, load, store};
use crate::sim::Simulator;

/// Name, width and value.
const CONSTANTS: [(&str, usize, u128); 5] = [
    ("axi_arlen", 8, 0),
    ("axi_arsize", 3, 3),
    ("axi_arburst", 2, 1),
    ("axi_arprot", 3, 1),
    ("axi_rready", 1, 1),
];

/// What the address channel carries while `arvalid` is high.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Read {
    pub id: u8,
    pub address: u64,
}

impl Read {
    pub fn port(self) -> usize {
        read_id::PORT.get(self.id.into()) as usize
    }

    pub fn is_second(self) -> bool {
        read_id::LEVEL.get(self.id.into()) == 1
    }
}

impl fmt::Display for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "arid={:#04x} araddr={:#x}", self.id, self.address)
    }
}

/// What the data channel carries.
pub(super) struct Beat {
    pub valid: bool,
    pub id: u8,
    pub data: u64,
    pub response: u8,
    pub last: bool,
}

pub(super) struct AxiPins {
    /// `arvalid`, `arid` and `araddr`.
    read: [Pin; 3],
    arready: Pin,
    /// In the order of [`Beat`]'s fields.
    beat: [Pin; 5],
    constants: Vec<Pin>,
}

impl AxiPins {
    pub fn find(simulator: &dyn Simulator) -> Result<Self, Error> {
        let pin = |name: &str, direction, width| {
            (simulator.ports().iter())
                .position(|pin| (&*pin.name, pin.direction, pin.width) == (name, direction, width))
                .ok_or_else(|| Error::MissingPin { name: name.to_owned(), width })
        };
        let constants = CONSTANTS.iter().map(|&(name, width, _)| pin(name, Output, width));
        Ok(Self {
            read: [
                pin("axi_arvalid", Output, 1)?,
                pin("axi_arid", Output, 8)?,
                pin("axi_araddr", Output, MEMORY_ADDRESS_BITS)?,
            ],
            arready: pin("axi_arready", Input, 1)?,
            beat: [
                pin("axi_rvalid", Input, 1)?,
                pin("axi_rid", Input, 8)?,
                pin("axi_rdata", Input, 64)?,
                pin("axi_rresp", Input, 2)?,
                pin("axi_rlast", Input, 1)?,
            ],
            constants: constants.collect::<Result<_, _>>()?,
        })
    }

    pub fn drive(&self, simulator: &mut dyn Simulator, arready: bool, beat: Beat) {
        store(simulator.value_mut(self.arready), arready.into());
        let Beat { valid, id, data, response, last } = beat;
        let values = [valid.into(), id.into(), data.into(), response.into(), last.into()];
        for (pin, value) in self.beat.into_iter().zip(values) {
            store(simulator.value_mut(pin), value);
        }
    }

    /// The read on offer, after a check of the constant pins.
    pub fn sample(&self, simulator: &dyn Simulator) -> Result<Option<Read>, Violation> {
        for (&pin, (name, _, expected)) in self.constants.iter().zip(CONSTANTS) {
            let actual = load(simulator.value(pin));
            if actual != expected {
                let [expected, actual] = [expected, actual].map(|value| format!("{name}={value}"));
                return Err(Violation::new(Handshake, None, expected, actual));
            }
        }
        let [valid, id, address] = self.read.map(|pin| load(simulator.value(pin)));
        Ok((valid == 1).then_some(Read { id: id as u8, address: address as u64 }))
    }
}
