//! The part of a cycle that concerns a chip's streams.

use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, Flit};
use rand::Rng;

use super::Bench;
use super::telemetry::Count;
use crate::drivers::Violation;
use crate::failure::Place;
use crate::pins::{Beat, StreamPins, has_bit, load_flit, set_bits, store_flit};
use crate::scoreboard::{Expected, Seen};
use crate::stream::Stream;
use crate::verdict::Checked;
use crate::{Failure, FailureKind};

impl Bench<'_> {
    pub(super) fn drive_streams(&mut self) {
        for class in Class::ALL {
            self.drive_inputs(class);
            self.drive_outputs(class);
        }
    }

    pub(super) fn sample_streams(&mut self) -> Checked {
        for class in Class::ALL {
            self.check_cut_off_inputs(class)?;
            self.sample_inputs(class)?;
            self.sample_outputs(class)?;
        }
        let waiting = |pins: StreamPins| self.pin(pins.valid) & !self.pin(pins.ready);
        let stalled =
            waiting(self.pins.output(Class::Request)) | waiting(self.pins.output(Class::Response));
        set_bits(stalled).for_each(|port| self.telemetry.count(port, Count::Stalls));
        if self.config.has(Feature::Supervision) {
            Class::ALL.into_iter().try_for_each(|class| self.check_idle_outputs(class))?;
            self.time_stalls()?;
        }
        Ok(())
    }

    fn drive_inputs(&mut self, class: Class) {
        let pins = self.pins.input(class);
        let mut junk: Flit = self.random.random();
        let (mut valid, mut last, mut user) = (0u128, 0, 0);
        let data = self.simulator.value_mut(pins.data);
        for (port, source) in self.sources.class_mut(class).iter_mut().enumerate() {
            if let Some(beat) = source.drive(&mut self.random) {
                store_flit(data, port, beat.data);
                let bit = 1 << port;
                valid |= bit;
                last |= if beat.last { bit } else { 0 };
                user |= if beat.user { bit } else { 0 };
            } else {
                junk = junk.rotate_left(1);
                store_flit(data, port, junk);
            }
        }
        let idle = !valid & u128::MAX >> (u128::BITS as usize - self.ports());
        self.drive(pins.valid, valid);
        self.drive(pins.last, last | idle & junk);
        self.drive(pins.user, user | idle & junk.swap_bytes());
    }

    fn drive_outputs(&mut self, class: Class) {
        // No pin shows on which edge a write cuts a port off, so no flit may leave meanwhile.
        let closing = self.connections.closing();
        let sinks = self.sinks.class_mut(class).iter_mut().enumerate();
        let ready = sinks.fold(0, |ready, (port, sink)| {
            ready | u128::from(sink.drive(&mut self.random, has_bit(closing, port))) << port
        });
        self.drive(self.pins.output(class).ready, ready);
    }

    fn sample_inputs(&mut self, class: Class) -> Checked {
        let pins = self.pins.input(class);
        let taken = self.pin(pins.valid) & self.pin(pins.ready);
        if taken != 0 {
            self.quiet = 0;
        }
        for input in set_bits(taken).map(|port| Stream { class, port }) {
            self.telemetry.count(input.port, Count::FlitsIn);
            if let Some((packet, began)) = self.sources[input].taken(self.cycle, &mut self.random) {
                self.enter(Expected::new(packet, input, began, self.cycle))?;
            }
        }
        Ok(())
    }

    /// In a chip with supervision, an output that offers nothing shows nothing.
    fn check_idle_outputs(&self, class: Class) -> Checked {
        let pins = self.pins.output(class);
        let [valid, last, user] = [pins.valid, pins.last, pins.user].map(|pin| self.pin(pin));
        let data = self.simulator.value(pins.data);
        let shown = |port| Beat {
            data: load_flit(data, port),
            last: has_bit(last, port),
            user: has_bit(user, port),
        };
        let mut idle = (0..self.ports()).filter(|&port| !has_bit(valid, port));
        match idle.find(|&port| shown(port) != Beat::default()) {
            Some(port) => {
                let place = Place::Output(Stream { class, port });
                Err(self.fail(FailureKind::Leak, place, "zeros while tvalid=0", shown(port)))
            }
            None => Ok(()),
        }
    }

    fn sample_outputs(&mut self, class: Class) -> Checked {
        let pins = self.pins.output(class);
        let [valid, ready, last, user] =
            [pins.valid, pins.ready, pins.last, pins.user].map(|pin| self.pin(pin));
        if valid & ready != 0 {
            self.quiet = 0;
        }
        set_bits(valid & ready).for_each(|port| self.telemetry.count(port, Count::FlitsOut));
        for port in 0..self.ports() {
            let (sink, data) =
                (&mut self.sinks.class_mut(class)[port], self.simulator.value(pins.data));
            if !has_bit(valid, port) && !sink.is_busy() && !sink.has_remnant() {
                continue;
            }
            let output = Stream { class, port };
            let beat = has_bit(valid, port).then(|| Beat {
                data: load_flit(data, port),
                last: has_bit(last, port),
                user: has_bit(user, port),
            });
            let fail = |broken: Violation| {
                let (kind, place) = (FailureKind::Handshake, Place::Output(output));
                Failure::new(kind, self.cycle, place, broken.expected, broken.actual)
            };
            if sink.has_remnant() || has_bit(self.connections.cut_off(), port) {
                if sink.sample_remnant(beat, self.connections.is_discarding(port)).map_err(fail)? {
                    self.telemetry.count(port, Count::PacketsOut);
                }
                continue;
            }
            let seen = sink.sample(beat, self.cycle).map_err(fail)?;
            if let Some(seen) = seen {
                let Seen { header, translated, poisoned, offered, taken, .. } = seen;
                let body = &seen.body.to_vec();
                let deliveries = self
                    .leave(output, &Seen { header, translated, body, poisoned, offered, taken })?;
                self.deliveries.extend(deliveries);
            }
        }
        Ok(())
    }
}
