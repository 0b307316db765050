//! One checked clock cycle.

use flitforge_models::{Reduction, is_group_request};
use flitforge_spec::packet::{Class, Kind};

use super::Bench;
use super::telemetry::Count;
use crate::coverage::Event;
use crate::failure::Place;
use crate::scoreboard::Expected;
use crate::sim::SimError;
use crate::verdict::Checked;
use crate::{Error, FailureKind};

impl Bench<'_> {
    /// Runs one cycle.
    pub fn step(&mut self) -> Checked {
        self.deliveries.clear();
        self.step_within()
    }

    /// Runs one cycle of something longer, whose [`deliveries`](Self::deliveries) add up.
    pub(super) fn step_within(&mut self) -> Checked {
        self.first_stop.check()?;
        self.exchange()
            .and_then(|()| self.check_progress())
            .map_err(|stop| self.first_stop.keep(stop))
    }

    /// Runs so many cycles.
    pub fn run(&mut self, cycles: u64) -> Checked {
        (0..cycles).try_for_each(|_| self.step())
    }

    /// Runs one cycle with every check but that of progress.
    pub(super) fn exchange(&mut self) -> Checked {
        self.cycle += 1;
        self.quiet += 1;
        let delivered = self.deliveries.len();
        self.clock(false)?;
        self.check_readiness()?;
        let calm = if self.has_links() {
            self.sample_links()?;
            self.lines.iter().all(|line| !line.may_hold_responses())
        } else {
            self.sample_streams()?;
            self.pin(self.pins.output(Class::Response).valid) & !self.connections.cut_off() == 0
        };
        if let Some(memory) = &mut self.memory {
            let traffic =
                memory.sample(&*self.simulator).map_err(|broken| broken.at(self.cycle))?;
            self.scoreboard.watch_walker(&traffic, self.cycle)?;
            if memory.is_busy() {
                self.quiet = 0;
            }
            traffic.answered_port().map_or(Ok(()), |port| self.count_read(port))?;
        }
        if let Some(copies) = &mut self.copies {
            let new = self.deliveries[delivered..]
                .iter()
                .filter(|each| is_group_request(each.packet.header()));
            copies.extend(new.map(|copy| (copy.output.port, copy.packet.clone())));
        }
        self.keep_deliveries(delivered);
        self.serve_deliveries(delivered);
        if self.scoreboard.is_judging() {
            self.meter.cover(self.deliveries[delivered..].iter().flat_map(Event::of_delivery));
        }
        if self.scoreboard.end_cycle(self.cycle, calm) {
            self.quiet = 0;
        }
        self.meter.count_cycle(self.scoreboard.take_settled())
    }

    pub(super) fn clock(&mut self, reset: bool) -> Checked {
        if self.has_links() {
            self.drive_links()
        } else {
            self.drive_streams()
        }
        if let Some(memory) = &mut self.memory {
            memory.drive(&mut *self.simulator);
        }
        self.simulator.step(reset).map_err(|error| match error {
            SimError::Stopped(why) => self.fail(FailureKind::Stopped, Place::Clock, "a cycle", why),
            other => Error::from(other).into(),
        })
    }

    /// The chip has taken all of a packet.
    pub(super) fn enter(&mut self, expected: Expected) -> Checked {
        let (port, header) = (expected.input.port, expected.packet.header());
        self.telemetry.count(port, Count::PacketsIn);
        let is_served = self.scoreboard.enter(expected)?;
        if is_served && header.kind() == Some(Kind::LoadReduce) {
            self.meter.cover(Reduction::of(header).map(Event::of_reduction));
            self.telemetry.count(port, Count::Reductions);
        }
        Ok(())
    }
}
