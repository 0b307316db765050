//! Register accesses, each of which is checked against the golden model.

use std::fmt;

use flitforge_spec::config::Feature;
use flitforge_spec::latency;
use flitforge_spec::pages::CATCH_UP_CYCLES;
use flitforge_spec::registers::fields::{CUT_OFF, LINK_UP, START, TAKE};
use flitforge_spec::registers::{
    ADDRESS_BITS, BusError, CHIP_WINDOW, FIRST_PORT_WINDOW, IDENTITY, INTERRUPTING_PORTS,
    INVALIDATE, PORT_STATUS, RegisterBus, SELF_TEST, SNAPSHOT, STALL_TIMEOUT, STATUS, WINDOW,
    WORDS_PER_COUNT, Window,
};
use rand::Rng;

use super::Bench;
use crate::FailureKind::{Handshake, Hang, Register, Slow};
use crate::coverage::Event;
use crate::drivers::{Access, Answer, Apb, Filler};
use crate::failure::Place;
use crate::logbook::{self, Happening};
use crate::target::Target;
use crate::verdict::{Checked, Stop};

/// The bit of `pprot`.
const NON_SECURE: u8 = 2;

impl<'a> Bench<'a> {
    /// Reads at any address. A refusal is no failure if the model agrees.
    pub fn read_at(&mut self, address: u32) -> Checked {
        self.access(address, Access::Read).map(drop)
    }

    /// Writes at any address, likewise.
    pub fn write_at(&mut self, address: u32, value: u32) -> Checked {
        self.access(address, Access::write(value)).map(drop)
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
        self.first_stop.check()?;
        self.checked_access(address, access).map_err(|stop| self.first_stop.keep(stop))
    }

    /// Begins an access, and resets the chip and the requester so many `cycles` into it, or as it ends.
    pub fn reset_within(&mut self, address: u32, access: Access, cycles: u64) -> Checked {
        self.apb.begin(&mut *self.simulator, address, access, Filler::default());
        for _ in 0..cycles {
            self.step()?;
            if self.apb.sample(&mut *self.simulator).is_some() {
                self.apb.release(&mut *self.simulator, Filler::default());
                break;
            }
        }
        self.reset(1)?;
        self.apb = Apb::new(self.pins.apb);
        self.apb.release(&mut *self.simulator, Filler::default());
        Ok(())
    }

    fn checked_access(&mut self, address: u32, access: Access) -> Checked<Option<u32>> {
        self.deliveries.clear();
        let target = Target::at(self.config, address);
        let mut expected = self.predict(target.as_ref(), access)?;
        let was_ready = self.is_ready();
        let was_empty = self.is_empty();
        let was_idle = was_empty
            && self.scoreboard.is_judging()
            && !self.sinks.iter().any(|(_, sink)| sink.has_remnant());
        let actual = self.transfer(address, access)?;
        self.note_access(address, access, actual);
        self.scoreboard.end_write(self.cycle, self.oldest_partial_packet());
        self.end_control()?;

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
        match (target, access) {
            (Some(target), _) if expected.refused => {
                self.meter.cover([Event::Refused(target.register.name)])
            }
            (Some(target), Access::Read) => {
                self.meter.cover(Event::of_read(target.register, target.index, actual.data));
                if target.register.is_count() && target.index % WORDS_PER_COUNT == 0 {
                    self.meter.reach(target.register.name, actual.data);
                }
                expected.data = self.reconcile(&target, expected.data, actual.data, was_empty)?
            }
            (Some(target), Access::Write { value, .. }) => {
                self.meter.cover(Event::of_write(target.register, value));
                self.follow_write(&target, value, was_idle);
                if *target.register == SELF_TEST
                    && START.get(value.into()) == 1
                    && actual == expected
                {
                    self.sit_out_self_test()?;
                }
            }
            _ => {}
        }
        if actual != expected {
            let expected = format!("{expected} in {}", self.describe(address, access));
            return Err(self.fail(Register, self.place_of(address), expected, actual));
        }
        if self.random.random_ratio(1, 4) {
            self.step_within()?;
        }
        Ok(actual.accepted())
    }

    fn note_access(&mut self, address: u32, access: Access, answer: Answer) {
        let (is_write, value) = match access {
            Access::Write { value, .. } => (true, value),
            Access::Read => (false, answer.data),
        };
        let (is_secure, is_refused) = (self.secure, answer.refused);
        let access = logbook::Access { address, value, is_write, is_secure, is_refused };
        self.logbook.note(self.cycle, Happening::Access(access));
    }

    /// Reads at an address that the chip does not refuse.
    pub fn value_at(&mut self, address: u32) -> Checked<u32> {
        self.accepted(address, Access::Read)
    }

    pub(super) fn accepted(&mut self, address: u32, access: Access) -> Checked<u32> {
        self.access(address, access)?.ok_or_else(|| {
            self.misuse("an access that the chip allows", self.describe(address, access))
        })
    }

    /// Whether the pin `irq` was high in the latest cycle.
    pub fn interrupts(&self) -> bool {
        self.pins.irq.is_some_and(|pin| self.pin(pin) == 1)
    }

    /// What a read of `target` should give, with all that depends on time.
    fn reconcile(
        &mut self,
        target: &Target,
        untimed: u32,
        actual: u32,
        was_empty: bool,
    ) -> Checked<u32> {
        if !self.scoreboard.is_judging() {
            return Ok(self.read_link_counter(target, actual).unwrap_or(actual));
        }
        let counted =
            self.read_link_counter(target, actual).or_else(|| self.telemetry.read(target, actual));
        let is_moving = target.register.is_running_count() && !(was_empty && self.is_empty());
        let counted = counted.or_else(|| {
            is_moving.then(|| self.scoreboard.moving_count(target, untimed, actual))?
        });
        let mut due = counted
            .unwrap_or_else(|| self.scoreboard.reconcile(target, untimed, actual, self.cycle));
        if *target.register == PORT_STATUS {
            let port = target.ports.trailing_zeros() as usize;
            let is_up = self.read_link_up(port, LINK_UP.get(actual.into()) == 1);
            due |= LINK_UP.set(CUT_OFF.set(0, self.is_cut_off(port).into()), is_up.into()) as u32;
        } else if *target.register == INTERRUPTING_PORTS {
            self.check_interrupt()?;
        }
        Ok(due)
    }

    /// A write that the chip has accepted has ended.
    fn follow_write(&mut self, target: &Target, value: u32, was_idle: bool) {
        self.scoreboard.follow_write(target, value, self.cycle);
        match *target.register {
            STALL_TIMEOUT | IDENTITY => self.read_stall_settings(),
            SNAPSHOT if TAKE.get(value.into()) == 1 => {
                self.telemetry.take_snapshot(target.ports, was_idle)
            }
            _ => self.end_link_write(target, value),
        }
    }

    fn predict(&mut self, target: Option<&Target>, access: Access) -> Checked<Answer> {
        let (secure, is_idle) = (self.secure, self.is_empty());
        match (target, access) {
            (Some(target), Access::Read) => {
                Ok(Answer::of(self.scoreboard.read_register(target.address, secure)))
            }
            (Some(target), Access::Write { value, strobes: Access::ALL_STROBES }) => {
                let result =
                    self.scoreboard.begin_write(target, value, secure, is_idle, self.cycle)?;
                if result.is_ok() {
                    self.begin_control(target, value);
                    self.begin_link_write(target, value);
                }
                Ok(Answer::of(result.map(|()| 0)))
            }
            _ => {
                self.scoreboard.refuse_access();
                Ok(Answer::REFUSED)
            }
        }
    }

    /// Holds the pin against the logs. No fault may be on its way.
    fn check_interrupt(&self) -> Checked {
        let [may, must] = self.scoreboard.interrupting();
        match self.pins.irq.map(|pin| self.pin(pin)) {
            Some(0) if must != 0 => Err(self.fail(Register, Place::Interrupt, "irq=1", "irq=0")),
            Some(1) if may == 0 => Err(self.fail(Register, Place::Interrupt, "irq=0", "irq=1")),
            _ => Ok(()),
        }
    }

    fn transfer(&mut self, address: u32, access: Access) -> Checked<Answer> {
        let data = if access == Access::Read { self.random.random() } else { 0 };
        let mut protection = self.random.random_range(0..8u8);
        if self.config.has(Feature::Isolation) {
            protection = protection & !NON_SECURE | if self.secure { 0 } else { NON_SECURE };
        }
        let filler = Filler { data, protection, enable: false };
        self.apb.begin(&mut *self.simulator, address, access, filler);
        self.step_within()?;
        self.apb.sample(&mut *self.simulator);
        let may_wait =
            Target::at(self.config, address).is_some_and(|it| *it.register == INVALIDATE);
        let pause = if may_wait {
            self.longest_pause() + CATCH_UP_CYCLES as u64 + latency::CROSSING
        } else {
            0
        };
        let (most, mut waited) = (latency::ACCESS + self.added_latency + pause, 0);
        let answer = loop {
            self.quiet = 0;
            self.step_within()?;
            if let Some(answer) = self.apb.sample(&mut *self.simulator) {
                break answer;
            }
            waited += u64::from(self.is_ready());
            if waited == most {
                let expected = format!("pready in {}", self.describe(address, access));
                let (kind, actual) =
                    (if may_wait { Hang } else { Slow }, format!("none in {waited} cycles"));
                return Err(self.fail(kind, self.place_of(address), expected, actual));
            }
        };
        let random = &mut self.random;
        let (data, protection, enable) =
            (random.random(), random.random_range(0..8), random.random());
        self.apb.release(&mut *self.simulator, Filler { data, protection, enable });
        Ok(answer)
    }

    pub(super) fn place_of(&self, address: u32) -> Place {
        let port = WINDOW.get(address.into()).checked_sub(FIRST_PORT_WINDOW);
        Place::Apb(port.map(|port| port as usize).filter(|&port| port < self.ports()))
    }

    fn describe(&self, address: u32, access: Access) -> String {
        let name = Target::at(self.config, address).map(|target| target.to_string());
        let secure = if self.secure { "" } else { ", not secure" };
        let target =
            format!("{address:#09x} ({}{secure})", name.as_deref().unwrap_or("no register"));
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
        self.access(address, Access::write(value)).map(drop)
    }
}
