//! The chip's self-test, in which its ports are in reset.

use flitforge_spec::packet::Class;
use flitforge_spec::registers::fields::RUNNING;
use flitforge_spec::registers::{SELF_TEST_STATUS, Window};
use flitforge_spec::self_test::{SETTLING, cycles};

use super::Bench;
use crate::FailureKind::{Handshake, Register};
use crate::drivers::{Access, Filler};
use crate::failure::Place;
use crate::verdict::Checked;

impl Bench<'_> {
    /// Runs from the write that has started one until it must have ended. The neighbours are silent meanwhile.
    pub(super) fn sit_out_self_test(&mut self) -> Checked {
        let (settling, length) = (SETTLING as u64, cycles(self.config) + self.added_latency);
        let status = SELF_TEST_STATUS.address(Window::Chip, 0);
        self.forget_packets();
        self.lines.iter_mut().for_each(|line| line.pull(true));
        for cycle in 0..length {
            if cycle == length - 2 * settling {
                self.apb.begin(&mut *self.simulator, status, Access::Read, Filler::default());
            }
            self.cycle += 1;
            self.clock(false)?;
            self.meter.count_cycle(0)?;
            if let Some(answer) = self.apb.sample(&mut *self.simulator) {
                self.apb.release(&mut *self.simulator, Filler::default());
                if answer.accepted() != Some(RUNNING.mask() as u32) {
                    let expected = "SELF_TEST_STATUS to say `running`";
                    return Err(self.fail(Register, Place::Apb(None), expected, answer));
                }
            }
            if cycle >= settling {
                self.check_in_self_test(cycle + settling + self.added_latency < length)?;
            }
        }
        (self.clearing_since, self.reset_at) = (Some(self.cycle - settling), self.cycle);
        self.start_afresh(self.model().clone());
        Ok(())
    }

    fn check_in_self_test(&self, holds_ports: bool) -> Checked {
        if self.pin(self.pins.ready) == 1 {
            Err(self.fail(Handshake, Place::Ready, "ready=0 in a self-test", "ready=1"))
        } else if !self.has_links() {
            Class::ALL.into_iter().try_for_each(|class| self.check_streams_closed(class))
        } else if holds_ports {
            self.check_links_silent()
        } else {
            Ok(())
        }
    }
}
