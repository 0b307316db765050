//! Runs rust-hdl blocks as Rust, which needs no tool but is slow beyond a few ports.

mod trace;

use std::path::Path;

use flitforge_hdl::prelude::Block;
use flitforge_hdl::{ClockReset, Pins, Port, Socket, power_up};

use self::trace::Trace;
use super::{SimError, Simulator};

/// A rust-hdl block, running as Rust.
pub struct Native<B> {
    socket: Socket<B>,
    values: Vec<Vec<u32>>,
    clock: ClockReset,
    trace: Option<Trace>,
}

impl<B: Block + Pins> Native<B> {
    /// Powers up the block that `build` makes, with registers and RAMs random from `seed`. Every
    /// signal is traced to `waves` as VCD, if that is given.
    pub fn start(
        build: impl FnOnce() -> B,
        seed: u64,
        waves: Option<&Path>,
    ) -> Result<Self, SimError> {
        let socket = Socket::new(power_up(seed, build));
        let values = socket.ports().iter().map(|port| vec![0; port.width.div_ceil(32)]).collect();
        let trace = waves.map(Trace::create).transpose()?;
        Ok(Self { socket, values, clock: ClockReset::default(), trace })
    }

    fn apply(&mut self, clock: ClockReset) -> Result<(), SimError> {
        self.clock = clock;
        self.socket.drive(clock, &self.values);
        self.socket.settle().map_err(|error| SimError::Stopped(error.to_string()))
    }

    fn record(&mut self) -> Result<(), SimError> {
        self.trace.as_mut().map_or(Ok(()), |trace| trace.record(self.socket.block()))
    }
}

impl<B: Block + Pins> Simulator for Native<B> {
    fn ports(&self) -> &[Port] {
        self.socket.ports()
    }

    fn value(&self, port: usize) -> &[u32] {
        &self.values[port]
    }

    fn value_mut(&mut self, port: usize) -> &mut [u32] {
        &mut self.values[port]
    }

    fn step(&mut self, reset: bool) -> Result<(), SimError> {
        self.settle(reset)?;
        self.record()?;
        self.apply(self.clock.after_edge())?;
        self.record()
    }

    fn settle(&mut self, reset: bool) -> Result<(), SimError> {
        // A fall of the clock would run every block for nothing, unless it is to be seen.
        self.apply(match self.trace {
            Some(_) => ClockReset::new(false, reset),
            None => self.clock.with_reset(reset),
        })?;
        self.socket.sample(&mut self.values);
        Ok(())
    }

    fn pause_waves(&mut self, is_paused: bool) {
        self.trace.iter_mut().for_each(|trace| trace.is_paused = is_paused);
    }
}
