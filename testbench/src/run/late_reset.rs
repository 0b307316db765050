//! Hides the cycles that a reset takes to arrive, so that a bench sees only the edge at which it does.

use std::ops::Deref;
use std::path::Path;

use flitforge_hdl::Port;
use flitforge_spec::{Config, latency};

use super::launch::Launch;
use crate::Error;
use crate::sim::{CodePoints, SimError, Simulator};

pub(crate) struct WithLateReset<L> {
    delay: u64,
    launcher: L,
}

impl<L> WithLateReset<L> {
    pub fn new(config: &Config, launcher: L) -> Self {
        Self { delay: latency::reset_delay(config), launcher }
    }
}

impl<L: Deref<Target: Launch> + Sync> Launch for WithLateReset<L> {
    fn launch(&self, seed: u64, waves: Option<&Path>) -> Result<Box<dyn Simulator>, Error> {
        let chip = self.launcher.launch(seed, waves)?;
        Ok(match self.delay {
            0 => chip,
            delay => Box::new(LateReset { delay, chip, was_reset: false }),
        })
    }

    fn code_points(&self) -> Option<CodePoints> {
        self.launcher.code_points()
    }

    fn identity(&self) -> &str {
        self.launcher.identity()
    }
}

struct LateReset {
    delay: u64,
    chip: Box<dyn Simulator>,
    was_reset: bool,
}

impl Simulator for LateReset {
    fn ports(&self) -> &[Port] {
        self.chip.ports()
    }

    fn value(&self, port: usize) -> &[u32] {
        self.chip.value(port)
    }

    fn value_mut(&mut self, port: usize) -> &mut [u32] {
        self.chip.value_mut(port)
    }

    fn step(&mut self, reset: bool) -> Result<(), SimError> {
        match (std::mem::replace(&mut self.was_reset, reset), reset) {
            (_, false) => self.chip.step(false),
            (false, true) => (0..=self.delay).try_for_each(|edge| self.chip.step(edge == 0)),
            // A further edge would let the chip run until it arrives.
            (true, true) => self.chip.settle(true),
        }
    }

    fn settle(&mut self, reset: bool) -> Result<(), SimError> {
        self.chip.settle(reset)
    }

    fn pause_waves(&mut self, is_paused: bool) {
        self.chip.pause_waves(is_paused);
    }
}
