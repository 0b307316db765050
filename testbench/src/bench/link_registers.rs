//! The registers of a link, which follow from its pins.

use flitforge_spec::link::{State, TURNAROUND_CYCLES};
use flitforge_spec::packet::MAX_PACKET_FLITS;
use flitforge_spec::registers::fields::{self, CUT_OFF, FEC};
use flitforge_spec::registers::{
    CONTROL, CRC_ERRORS, FAULT_CAUSES, FEC_CORRECTIONS, LINK_ERROR_LIMIT, LINK_MODE, LINK_TIMEOUT,
    LINK_TRIES, REPLAYS, UPSET_INJECT, Window,
};

use super::Bench;
use crate::link::Line;
use crate::pins::has_bit;
use crate::target::Target;
use crate::verdict::Checked;

impl Bench<'_> {
    /// Sets the chip up for its cables, and waits for the links.
    pub(super) fn bring_links_up(&mut self) -> Checked {
        let timeout = self.cable.link_settings(self.config).timeout;
        if self.has_links() && timeout != LINK_TIMEOUT.reset.of(self.config) {
            self.write(Window::AllPorts, LINK_TIMEOUT, timeout)?;
        }
        if self.cable.fec {
            self.set_fec(Window::AllPorts, true)?;
        }
        self.await_links()?;
        self.lines.iter_mut().for_each(|line| line.may_fail = false);
        Ok(())
    }

    /// Has both ends of every link give up sooner, and come back as soon as a cable without delay allows.
    pub fn hasten_links(&mut self, tries: u32) -> Checked {
        self.time_links(TURNAROUND_CYCLES as u32 + 64, tries)
    }

    /// Gives both ends of every link this `LINK_TIMEOUT` and these `LINK_TRIES`.
    pub fn time_links(&mut self, timeout: u32, tries: u32) -> Checked {
        if self.has_links() {
            self.write(Window::AllPorts, LINK_TIMEOUT, timeout)?;
            self.write(Window::AllPorts, LINK_TRIES, tries)?;
        }
        for line in &mut self.lines {
            (line.peer.settings.timeout, line.peer.settings.tries, line.may_fail) =
                (timeout, tries, false);
        }
        Ok(())
    }

    /// Changes FEC at both ends of the links that `window` reaches, as the manual advises.
    fn set_fec(&mut self, window: Window, is_on: bool) -> Checked {
        self.write(window, CONTROL, CUT_OFF.mask() as u32)?;
        // A peer restarts when it sees the cut-off, which would move its blocks under a locked decoder.
        (0..2 * MAX_PACKET_FLITS).try_for_each(|_| self.step_within())?;
        self.write(window, LINK_MODE, is_on.into())?;
        self.write(window, CONTROL, fields::CONNECT.mask() as u32)?;
        self.await_links()?;
        // The change may have cost errors that the pins do not show, so their window is closed.
        self.write(window, LINK_ERROR_LIMIT, LINK_ERROR_LIMIT.reset.of(self.config))?;
        self.check_counters()
    }

    /// The chip accepts this write, which is about to begin.
    pub(super) fn begin_link_write(&mut self, target: &Target, value: u32) {
        for line in reached(&mut self.lines, target) {
            match *target.register {
                LINK_TIMEOUT | LINK_TRIES => line.may_fail = true,
                LINK_MODE => {
                    line.may_fail = true;
                    line.outbound.unsettle();
                    line.alarm.doubt();
                    if self.cable.is_noisy() {
                        line.alarm.lose_count();
                    }
                    // The change loses a word.
                    line.alarm.note_error(self.cycle);
                }
                UPSET_INJECT if value & UPSET_INJECT.mask() != 0 => {
                    line.may_fail = true;
                    line.outbound.unsettle();
                }
                LINK_ERROR_LIMIT => line.alarm.doubt(),
                FAULT_CAUSES => line.alarm.is_clearing = true,
                _ => {}
            }
        }
    }

    pub(super) fn end_link_write(&mut self, target: &Target, value: u32) {
        for line in reached(&mut self.lines, target) {
            match *target.register {
                LINK_MODE => {
                    // The chip has changed a cycle or two sooner, and its decoder searches from there.
                    line.offsets = [None; 3];
                    line.set_fec(FEC.get(value.into()) == 1);
                }
                LINK_ERROR_LIMIT => line.alarm.restart(value, self.cycle),
                FAULT_CAUSES => line.alarm.is_clearing = false,
                _ => {}
            }
        }
    }

    /// What `target` should read, if it is a link's counter. No error may be on its way.
    pub(super) fn read_link_counter(&mut self, target: &Target, actual: u32) -> Option<u32> {
        let at = [CRC_ERRORS, REPLAYS, FEC_CORRECTIONS]
            .iter()
            .position(|each| each == target.register)?;
        let line = &mut self.lines[target.ports.trailing_zeros() as usize];
        let corrections = line.inbound.decoder.as_ref().map_or(0, |decoder| decoder.corrections());
        let counted = [line.inbound.errors, line.outbound.replays, corrections][at] as u32;
        Some(counted.wrapping_add(*line.offsets[at].get_or_insert(actual.wrapping_sub(counted))))
    }

    /// Whether `PORT_STATUS` should say that the link is up: `actual`, if it may be changing.
    pub(super) fn read_link_up(&self, port: usize, actual: bool) -> bool {
        let Some(line) = self.lines.get(port) else { return false };
        match line.chip_state() {
            _ if !line.outbound.is_settled() => actual,
            State::Up => actual || !(line.may_fail || self.connections.is_leaving(port)),
            _ => actual && self.may_come_up(port),
        }
    }

    /// Runs `action` while the cables make no errors, and none is still on its way.
    pub fn with_hushed_cables(&mut self, action: impl FnOnce(&mut Self) -> Checked) -> Checked {
        if !self.cable.is_noisy() {
            return action(self);
        }
        self.hush_cables(true);
        self.run(2 * self.cable.delay as u64 + 256)?;
        action(self)?;
        self.hush_cables(false);
        Ok(())
    }

    fn hush_cables(&mut self, is_hushed: bool) {
        for line in &mut self.lines {
            (line.to_chip.is_hushed, line.from_chip.is_hushed) = (is_hushed, is_hushed);
        }
    }
}

fn reached<'a>(lines: &'a mut [Line], target: &Target) -> impl Iterator<Item = &'a mut Line> {
    lines.iter_mut().enumerate().filter(|(port, _)| has_bit(target.ports, *port)).map(|each| each.1)
}
