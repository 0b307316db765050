//! One checked clock cycle.

use flitforge_spec::packet::{Class, Flit};
use rand::Rng;

use super::Bench;
use super::pins::{Beat, has_bit, load_flit, store_flit};
use crate::failure::Place;
use crate::scoreboard::Expected;
use crate::sim::SimError;
use crate::stream::Stream;
use crate::verdict::Checked;
use crate::{Error, Failure, FailureKind};

impl Bench<'_> {
    /// Runs one cycle.
    pub fn step(&mut self) -> Checked {
        self.exchange()?;
        self.check_progress()
    }

    pub fn run(&mut self, cycles: u64) -> Checked {
        (0..cycles).try_for_each(|_| self.step())
    }

    /// Runs one cycle with every check but that of progress.
    pub(super) fn exchange(&mut self) -> Checked {
        self.cycle += 1;
        self.quiet += 1;
        self.scoreboard.begin_cycle();
        self.clock(false)?;
        self.check_readiness()?;
        for class in Class::ALL {
            self.sample_inputs(class)?;
            self.sample_outputs(class)?;
        }
        self.meter.count_cycle(self.scoreboard.settled())
    }

    pub(super) fn clock(&mut self, reset: bool) -> Checked {
        for class in Class::ALL {
            self.drive_inputs(class);
            self.drive_outputs(class);
        }
        self.simulator.step(reset).map_err(|error| match error {
            SimError::Stopped(why) => self.fail(FailureKind::Stopped, Place::Clock, "a cycle", why),
            other => Error::from(other).into(),
        })
    }

    fn drive_inputs(&mut self, class: Class) {
        let pins = self.pins.inputs[class as usize];
        let junk: Flit = self.random.random();
        let (mut valid, mut last, mut user) = (0, 0, 0);
        let data = self.simulator.value_mut(pins.data);
        for (port, source) in self.sources.class_mut(class).iter_mut().enumerate() {
            let offer = source.drive(&mut self.random);
            let beat = offer.unwrap_or_else(|| {
                let data = junk.rotate_left(port as u32);
                Beat { data, last: has_bit(data, 126), user: has_bit(data, 127) }
            });
            store_flit(data, port, beat.data);
            valid |= u128::from(offer.is_some()) << port;
            last |= u128::from(beat.last) << port;
            user |= u128::from(beat.user) << port;
        }
        self.set(pins.valid, valid);
        self.set(pins.last, last);
        self.set(pins.user, user);
    }

    fn drive_outputs(&mut self, class: Class) {
        let sinks = self.sinks.class_mut(class).iter_mut().enumerate();
        let ready = sinks.fold(0, |ready, (port, sink)| {
            ready | u128::from(sink.drive(&mut self.random)) << port
        });
        self.set(self.pins.outputs[class as usize].ready, ready);
    }

    fn sample_inputs(&mut self, class: Class) -> Checked {
        let pins = self.pins.inputs[class as usize];
        let taken = self.get(pins.valid) & self.get(pins.ready);
        if taken != 0 {
            self.quiet = 0;
        }
        for input in Stream::of_class(class, self.ports()).filter(|each| has_bit(taken, each.port))
        {
            if let Some((packet, began)) = self.sources[input].taken(self.cycle, &mut self.random) {
                self.scoreboard.enter(Expected { packet, input, began, entered: self.cycle })?;
            }
        }
        Ok(())
    }

    fn sample_outputs(&mut self, class: Class) -> Checked {
        let pins = self.pins.outputs[class as usize];
        let [valid, ready, last, user] =
            [pins.valid, pins.ready, pins.last, pins.user].map(|pin| self.get(pin));
        if valid & ready != 0 {
            self.quiet = 0;
        }
        let data = self.simulator.value(pins.data);
        for (port, sink) in self.sinks.class_mut(class).iter_mut().enumerate() {
            let output = Stream { class, port };
            let beat = has_bit(valid, port).then(|| Beat {
                data: load_flit(data, port),
                last: has_bit(last, port),
                user: has_bit(user, port),
            });
            let seen = sink.sample(beat, self.cycle).map_err(|broken| {
                let (kind, place) = (FailureKind::Handshake, Place::Output(output));
                Failure::new(kind, self.cycle, place, broken.expected, broken.actual)
            })?;
            if let Some(seen) = seen {
                self.scoreboard.leave(output, &seen, self.cycle)?;
            }
        }
        Ok(())
    }
}
