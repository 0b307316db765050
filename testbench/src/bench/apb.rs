//! The APB4 requester. It checks every access against the golden model.

use std::fmt;

use flitforge_spec::registers::{
    self, ADDRESS_BITS, ALL_PORTS_WINDOW, BusError, CHIP_WINDOW, FIRST_PORT_WINDOW, OFFSET,
    RegisterBus, STATUS, Scope, WINDOW, Window,
};
use rand::Rng;

use super::Bench;
use super::waiting::PATIENCE;
use crate::FailureKind::{Handshake, Hang, Register};
use crate::failure::Place;
use crate::verdict::{Checked, Stop};

const ALL_STROBES: u8 = 0xf;

#[derive(Clone, Copy)]
pub(crate) enum Access {
    Read,
    Write { value: u32, strobes: u8 },
}

/// The end of an access. `data` is 0 in a write.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Answer {
    refused: bool,
    data: u32,
}

impl Answer {
    const REFUSED: Self = Self { refused: true, data: 0 };

    fn of(result: Result<u32, BusError>) -> Self {
        result.map_or(Self::REFUSED, |data| Self { refused: false, data })
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pslverr={} prdata={:#x}", u8::from(self.refused), self.data)
    }
}

impl<'a> Bench<'a> {
    pub fn read(&mut self, address: u32) -> Checked {
        self.access(address, Access::Read).map(drop)
    }

    pub fn write(&mut self, address: u32, value: u32) -> Checked {
        self.access(address, Access::Write { value, strobes: ALL_STROBES }).map(drop)
    }

    /// Runs software that knows only a [`RegisterBus`], and that has no reason to fail.
    pub fn program<E: fmt::Display>(
        &mut self,
        software: impl FnOnce(&mut dyn RegisterBus) -> Result<(), E>,
    ) -> Checked {
        let mut bus = Bus { bench: self, stop: None };
        match (software(&mut bus), bus.stop) {
            (_, Some(stop)) => Err(stop),
            (Err(error), None) => Err(self.fail(Register, Place::Apb(None), "success", error)),
            (Ok(()), None) => Ok(()),
        }
    }

    /// Makes one access while the streams run on. `None` is a refusal that the model agrees with.
    pub fn access(&mut self, address: u32, access: Access) -> Checked<Option<u32>> {
        let mut expected = self.predict(address, access)?;
        let was_ready = self.is_ready();
        let actual = self.transfer(address, access)?;
        self.scoreboard.end_write(self.cycle, self.oldest_partial_packet());

        if !self.is_ready() && !is_chip_wide(address) {
            let expected = format!("{} to wait for ready", self.describe(address, access));
            return Err(self.fail(Handshake, self.place_of(address), expected, "pready=1"));
        }
        // The model is always ready. If the chip became so during the read, both values are right.
        let reads = matches!(access, Access::Read);
        let reads_status = reads && address == STATUS.address(Window::Chip, 0);
        if reads_status && !was_ready && (!self.is_ready() || actual.data == 0) {
            expected.data = 0;
        }
        if reads && self.scoreboard.reconcile(address, expected.data, actual.data) {
            expected.data = actual.data;
        }
        if actual != expected {
            let expected = format!("{expected} in {}", self.describe(address, access));
            return Err(self.fail(Register, self.place_of(address), expected, actual));
        }
        if self.random.random_ratio(1, 4) {
            self.step()?;
        }
        Ok((!actual.refused).then_some(actual.data))
    }

    fn predict(&mut self, address: u32, access: Access) -> Checked<Answer> {
        let written = match access {
            Access::Read => return Ok(Answer::of(self.scoreboard.read_register(address))),
            Access::Write { strobes, .. } if strobes != ALL_STROBES => return Ok(Answer::REFUSED),
            Access::Write { value, .. } if self.is_empty() => {
                self.scoreboard.write_register(address, value)?
            }
            Access::Write { value, .. } => self.scoreboard.begin_write(address, value)?,
        };
        Ok(Answer::of(written.map(|()| 0)))
    }

    fn transfer(&mut self, address: u32, access: Access) -> Checked<Answer> {
        let apb = self.pins.apb;
        self.drive_apb(true, address, access);
        self.step()?;
        self.set(apb.enable, true);
        let mut waited = 0;
        loop {
            self.quiet = 0;
            self.step()?;
            if self.get(apb.ready) == 1 {
                break;
            }
            waited += u64::from(self.is_ready());
            if waited == PATIENCE {
                let expected = format!("pready in {}", self.describe(address, access));
                let actual = format!("none in {waited} cycles");
                return Err(self.fail(Hang, self.place_of(address), expected, actual));
            }
        }
        let data = if let Access::Read = access { self.get(apb.read_data) as u32 } else { 0 };
        let answer = Answer { refused: self.get(apb.error) == 1, data };

        // On a shared bus, the other pins go on to serve other completers.
        let junk = Access::Write { value: self.random.random(), strobes: ALL_STROBES };
        self.drive_apb(false, address, junk);
        let enable: bool = self.random.random();
        self.set(apb.enable, enable);
        Ok(answer)
    }

    fn drive_apb(&mut self, select: bool, address: u32, access: Access) {
        let apb = self.pins.apb;
        let (write, value, strobes) = match access {
            Access::Read => (false, self.random.random(), 0),
            Access::Write { value, strobes } => (true, value, strobes),
        };
        let protection = self.random.random_range(0..8u8);
        self.set(apb.select, select);
        self.set(apb.enable, false);
        self.set(apb.write, write);
        self.set(apb.address, address);
        self.set(apb.write_data, value);
        self.set(apb.strobes, strobes);
        self.set(apb.protection, protection);
    }

    fn place_of(&self, address: u32) -> Place {
        let port = WINDOW.get(address.into()).checked_sub(FIRST_PORT_WINDOW);
        Place::Apb(port.map(|port| port as usize).filter(|&port| port < self.ports()))
    }

    fn describe(&self, address: u32, access: Access) -> String {
        let scope = match WINDOW.get(address.into()) {
            CHIP_WINDOW => Some(Scope::Chip),
            ALL_PORTS_WINDOW.. => Some(Scope::Port),
            _ => None,
        };
        let mut in_window = registers::ALL.iter().filter(|register| Some(register.scope) == scope);
        let name = in_window.find_map(|register| {
            let index = (OFFSET.get(address.into()) as u32).checked_sub(register.offset)? / 4;
            match register.entries(self.config) {
                entries if index >= entries => None,
                1 => Some(register.name.to_owned()),
                _ => Some(format!("{}[{index}]", register.name)),
            }
        });
        let target = format!("{address:#09x} ({})", name.as_deref().unwrap_or("no register"));
        match access {
            Access::Read => format!("the read of {target}"),
            Access::Write { value, strobes } => {
                format!("the write of {value:#x} to {target} with pstrb={strobes:#x}")
            }
        }
    }
}

fn is_chip_wide(address: u32) -> bool {
    WINDOW.get(address.into()) == CHIP_WINDOW
}

/// A [`RegisterBus`] has no room for a failed check, so this one keeps it aside.
struct Bus<'b, 'a> {
    bench: &'b mut Bench<'a>,
    stop: Option<Stop>,
}

impl Bus<'_, '_> {
    fn access(&mut self, address: u32, access: Access) -> Result<u32, BusError> {
        if address >> ADDRESS_BITS != 0 {
            return Err(BusError::Refused(address));
        }
        if self.stop.is_none() {
            match self.bench.access(address, access) {
                Ok(data) => return data.ok_or(BusError::Refused(address)),
                Err(stop) => self.stop = Some(stop),
            }
        }
        Err(BusError::NoAnswer(address))
    }
}

impl RegisterBus for Bus<'_, '_> {
    fn read(&mut self, address: u32) -> Result<u32, BusError> {
        self.access(address, Access::Read)
    }

    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError> {
        self.access(address, Access::Write { value, strobes: ALL_STROBES }).map(drop)
    }
}
