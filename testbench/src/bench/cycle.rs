//! One checked clock cycle.

use flitforge_models::is_group_request;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, Flit};
use rand::Rng;

use super::Bench;
use super::pins::{Beat, has_bit, load_flit, set_bits, store_flit};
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
        self.check_cut_off_ports()?;
        for class in Class::ALL {
            self.sample_inputs(class)?;
            self.sample_outputs(class)?;
        }
        if self.config.has(Feature::Isolation) {
            Class::ALL.into_iter().try_for_each(|class| self.check_idle_outputs(class))?;
            self.time_stalls()?;
        }
        if let Some(memory) = &mut self.memory {
            let traffic =
                memory.sample(&*self.simulator).map_err(|broken| broken.at(self.cycle))?;
            self.scoreboard.watch_walker(&traffic, self.cycle)?;
            if memory.is_busy() {
                self.quiet = 0;
            }
        }
        if let Some(copies) = &mut self.copies {
            let left = self.scoreboard.deliveries().iter();
            let new = left.filter(|each| is_group_request(each.packet.header()));
            copies.extend(new.map(|copy| (copy.output.port, copy.packet.clone())));
        }
        let calm = self.get(self.pins.outputs[Class::Response as usize].valid) == 0;
        if self.scoreboard.end_cycle(self.cycle, calm) {
            self.quiet = 0;
        }
        self.meter.count_cycle(self.scoreboard.settled())
    }

    pub(super) fn clock(&mut self, reset: bool) -> Checked {
        for class in Class::ALL {
            self.drive_inputs(class);
            self.drive_outputs(class);
        }
        if let Some(memory) = &mut self.memory {
            memory.drive(&mut *self.simulator);
        }
        self.simulator.step(reset).map_err(|error| match error {
            SimError::Stopped(why) => self.fail(FailureKind::Stopped, Place::Clock, "a cycle", why),
            other => Error::from(other).into(),
        })
    }

    fn drive_inputs(&mut self, class: Class) {
        let pins = self.pins.inputs[class as usize];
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
        self.set(pins.valid, valid);
        self.set(pins.last, last | idle & junk);
        self.set(pins.user, user | idle & junk.swap_bytes());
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
        for input in set_bits(taken).map(|port| Stream { class, port }) {
            if let Some((packet, began)) = self.sources[input].taken(self.cycle, &mut self.random) {
                self.scoreboard.enter(Expected::new(packet, input, began, self.cycle))?;
            }
        }
        Ok(())
    }

    /// In a chip with isolation, an output that offers nothing shows nothing.
    fn check_idle_outputs(&self, class: Class) -> Checked {
        let pins = self.pins.outputs[class as usize];
        let [valid, last, user] = [pins.valid, pins.last, pins.user].map(|pin| self.get(pin));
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
        let pins = self.pins.outputs[class as usize];
        let [valid, ready, last, user] =
            [pins.valid, pins.ready, pins.last, pins.user].map(|pin| self.get(pin));
        if valid & ready != 0 {
            self.quiet = 0;
        }
        for port in 0..self.ports() {
            // The first sign that the write under way has cut the port off.
            if self.connections.is_closing(port)
                && !has_bit(valid, port)
                && self.sinks[Stream { class, port }].is_owed_a_flit()
            {
                self.cut_off(port)?;
            }
        }
        let data = self.simulator.value(pins.data);
        for (port, sink) in self.sinks.class_mut(class).iter_mut().enumerate() {
            if !has_bit(valid, port) && !sink.is_busy() {
                continue;
            }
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
