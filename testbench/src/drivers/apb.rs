//! Drives the management port as an APB4 requester.

use std::fmt;

use flitforge_spec::registers::BusError;

use crate::pins::{ApbPins, load, store};
use crate::sim::Simulator;

/// What a management access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A read.
    Read,
    /// A write.
    Write {
        /// `pwdata`.
        value: u32,
        /// `pstrb`. The chip refuses a write without all four.
        strobes: u8,
    },
}

impl Access {
    pub(crate) const ALL_STROBES: u8 = 0xf;

    /// A write of a whole word.
    pub const fn write(value: u32) -> Self {
        Self::Write { value, strobes: Self::ALL_STROBES }
    }
}

/// The end of an access. `data` is 0 in a write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Answer {
    pub refused: bool,
    pub data: u32,
}

impl Answer {
    pub const REFUSED: Self = Self { refused: true, data: 0 };

    pub fn of(result: Result<u32, BusError>) -> Self {
        result.map_or(Self::REFUSED, |data| Self { refused: false, data })
    }

    /// `None` is a refusal.
    pub fn accepted(self) -> Option<u32> {
        (!self.refused).then_some(self.data)
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pslverr={} prdata={:#x}", u8::from(self.refused), self.data)
    }
}

/// What goes on the pins that an access leaves open. All zeros make it secure.
#[derive(Clone, Copy, Default)]
pub(crate) struct Filler {
    /// `pwdata`, unless the access is a write.
    pub data: u32,
    pub protection: u8,
    /// `penable`, between accesses.
    pub enable: bool,
}

pub(crate) struct Apb {
    pins: ApbPins,
    phase: Phase,
}

/// That of the next cycle.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Setup,
    Access,
}

impl Apb {
    pub fn new(pins: ApbPins) -> Self {
        Self { pins, phase: Phase::Idle }
    }

    pub fn is_idle(&self) -> bool {
        self.phase == Phase::Idle
    }

    /// The next cycle is the setup phase of this access.
    pub fn begin(
        &mut self,
        chip: &mut dyn Simulator,
        address: u32,
        access: Access,
        filler: Filler,
    ) {
        self.phase = Phase::Setup;
        store(chip.value_mut(self.pins.address), address.into());
        self.drive(chip, access, Filler { enable: false, ..filler });
    }

    /// Call it after each cycle of an access. Once that has an answer, [`release`](Self::release) the bus.
    pub fn sample(&mut self, chip: &mut dyn Simulator) -> Option<Answer> {
        if self.phase == Phase::Setup {
            self.phase = Phase::Access;
            store(chip.value_mut(self.pins.enable), 1);
            return None;
        }
        let get = |pin| load(chip.value(pin));
        let (refused, data) = (get(self.pins.error) == 1, get(self.pins.read_data) as u32);
        (self.phase == Phase::Access && get(self.pins.ready) == 1)
            .then_some(Answer { refused, data })
    }

    /// On a shared bus, the other pins go on to serve other completers.
    pub fn release(&mut self, chip: &mut dyn Simulator, filler: Filler) {
        self.phase = Phase::Idle;
        self.drive(chip, Access::write(filler.data), filler);
    }

    fn drive(&self, chip: &mut dyn Simulator, access: Access, filler: Filler) {
        let (write, value, strobes) = match access {
            Access::Read => (false, filler.data, 0),
            Access::Write { value, strobes } => (true, value, strobes),
        };
        let mut set = |pin, value| store(chip.value_mut(pin), value);
        set(self.pins.select, (!self.is_idle()).into());
        set(self.pins.enable, filler.enable.into());
        set(self.pins.write, write.into());
        set(self.pins.write_data, value.into());
        set(self.pins.strobes, strobes.into());
        set(self.pins.protection, filler.protection.into());
    }
}
