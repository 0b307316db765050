//! One checked clock cycle.

use flitforge_models::{Outcome, Reduction, is_group_request};
use flitforge_spec::packet::{Class, Kind};

use super::Bench;
use super::paths::Path;
use super::telemetry::Count;
use crate::coverage::Event;
use crate::failure::Place;
use crate::logbook::{Arrival, Happening, Outline};
use crate::scoreboard::Expected;
use crate::sim::SimError;
use crate::stream::Stream;
use crate::verdict::{Checked, Stop};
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
            traffic
                .reply
                .into_iter()
                .for_each(|it| self.logbook.note(self.cycle, Happening::Walk(it)));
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
        if reset {
            self.logbook.note(self.cycle, Happening::Reset);
        }
        // Before the first edge the outputs are undefined.
        let shaken =
            if self.cycle > 0 { self.shaker.shake(&mut *self.simulator, reset) } else { Ok(None) };
        let stepped = shaken.and_then(|path| self.simulator.step(reset).map(|()| path));
        if let Some(tape) = &mut self.tape {
            tape.record(&*self.simulator, reset).map_err(Error::from)?;
        }
        match stepped {
            Ok(None) => Ok(()),
            Ok(Some(path)) => Err(self.blame_path(path)),
            Err(SimError::Stopped(why)) => {
                Err(self.fail(FailureKind::Stopped, Place::Clock, "a cycle", why))
            }
            Err(other) => Err(Error::from(other).into()),
        }
    }

    fn blame_path(&self, Path { input, output, bit }: Path) -> Stop {
        let port = bit * self.ports() / output.width;
        let stream = |class| Stream { class, port };
        let place = match output.name.split('_').take(2).collect::<Vec<_>>()[..] {
            ["link", ..] => Place::Link(port),
            ["req", "in"] => Place::Input(stream(Class::Request)),
            ["rsp", "in"] => Place::Input(stream(Class::Response)),
            ["req", ..] => Place::Output(stream(Class::Request)),
            ["rsp", ..] => Place::Output(stream(Class::Response)),
            ["apb", ..] => Place::Apb(None),
            ["axi", ..] => Place::Axi(None),
            ["irq"] => Place::Interrupt,
            _ => Place::Ready,
        };
        let actual = format!("bit {bit} of `{}` followed `{input}`", output.name);
        self.fail(
            FailureKind::CombinationalPath,
            place,
            "outputs that change only at an edge",
            actual,
        )
    }

    /// The chip has taken all of a packet.
    pub(super) fn enter(&mut self, expected: Expected) -> Checked {
        let (port, header) = (expected.input.port, expected.packet.header());
        self.telemetry.count(port, Count::PacketsIn);
        let (input, began, packet) =
            (expected.input, expected.began, Outline::of(&expected.packet));
        let entered = expected.entered;
        let body = self
            .logbook
            .spool
            .as_ref()
            .map(|_| expected.packet.body().to_vec())
            .unwrap_or_default();
        let outcome = self.scoreboard.enter(expected)?;
        let entries = match outcome {
            None | Some(Outcome::Malformed(_)) => Vec::new(),
            _ => self.model().grounds(port, header),
        };
        let arrival = Arrival { input, packet, began, outcome, entries };
        self.logbook.note_packet(entered, Happening::Arrival(arrival), &body);
        if outcome == Some(Outcome::Serve) && header.kind() == Some(Kind::LoadReduce) {
            self.meter.cover(Reduction::of(header).map(Event::of_reduction));
            self.telemetry.count(port, Count::Reductions);
        }
        Ok(())
    }
}
