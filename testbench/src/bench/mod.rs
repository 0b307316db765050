//! One powered-up chip with a driver on every input and a checker on every output.
//!
//! A test queues packets, sets paces and accesses registers. Every cycle that this takes is
//! checked, whatever the test is about.

mod apb;
mod cycle;
mod pace;
pub(crate) mod pins;
mod reset;
mod sink;
mod source;
mod waiting;

use std::collections::VecDeque;
use std::path::Path;

use flitforge_models::{Packet, Switch};
use flitforge_spec::Config;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::{self, Access as Permission, Scope, Window};
use rand::{Rng, SeedableRng};

pub(crate) use self::apb::Access;
pub(crate) use self::pace::Pace;
use self::pins::{Pin, Pins};
use self::sink::Sink;
use self::source::Source;
use crate::engine::Launch;
use crate::failure::Place;
use crate::progress::Meter;
use crate::random::Random;
use crate::scoreboard::{Delivery, Scoreboard};
use crate::sim::Simulator;
use crate::stream::{PerStream, Stream};
use crate::verdict::{Checked, Stop};
use crate::{Failure, FailureKind};

/// What it takes to power up chips for one test.
pub(crate) struct Rig<'a> {
    pub config: &'a Config,
    pub launcher: &'a dyn Launch,
    pub waves: Option<&'a Path>,
    pub meter: &'a Meter<'a>,
}

impl<'a> Rig<'a> {
    /// Runs `script` on a chip that has just been reset and is not yet ready. Then checks that
    /// nothing is left in the chip, and that its counters are the model's.
    pub fn check<T>(
        &'a self,
        seed: u64,
        script: impl FnOnce(&mut Bench<'a>) -> Checked<T>,
    ) -> Checked<T> {
        self.meter.report()?;
        let mut bench = Bench::power_up(self, seed)?;
        let result = script(&mut bench)?;
        bench.drain()?;
        bench.check_counters()?;
        bench.drain()?;
        Ok(result)
    }
}

pub(crate) struct Bench<'a> {
    pub config: &'a Config,
    pub sources: PerStream<Source>,
    pub sinks: PerStream<Sink>,
    /// If a test puts a queue here, every copy of a group request joins it, with the port that it
    /// left by. Unlike [`deliveries`](Self::deliveries), that outlasts a register access.
    pub copies: Option<VecDeque<(usize, Packet)>>,
    simulator: Box<dyn Simulator>,
    pins: Pins,
    scoreboard: Scoreboard,
    meter: &'a Meter<'a>,
    /// For pauses and junk. A test draws its stimulus elsewhere, so that the two stay independent.
    random: Random,
    /// The number of the latest rising edge.
    cycle: u64,
    /// The latest edge of a reset, until `ready` rises.
    clearing_since: Option<u64>,
    /// Cycles since a flit last moved, or may have moved unseen, or an access ended.
    quiet: u64,
}

impl<'a> Bench<'a> {
    fn power_up(rig: &'a Rig<'a>, seed: u64) -> Checked<Self> {
        let (config, mut random) = (rig.config, Random::seed_from_u64(seed));
        let simulator = rig.launcher.launch(random.random(), rig.waves)?;
        let mut bench = Self {
            config,
            sources: PerStream::new(config.ports(), |_| Source::default()),
            sinks: PerStream::new(config.ports(), |_| Sink::default()),
            copies: None,
            pins: Pins::find(&*simulator, config.ports())?,
            simulator,
            scoreboard: Scoreboard::new(config),
            meter: rig.meter,
            random,
            cycle: 0,
            clearing_since: Some(0),
            quiet: 0,
        };
        bench.clock(true)?;
        Ok(bench)
    }

    pub fn ports(&self) -> usize {
        self.config.ports()
    }

    pub fn streams(&self) -> impl Iterator<Item = Stream> + Clone + use<> {
        Stream::all(self.ports())
    }

    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    pub fn model(&self) -> &Switch {
        self.scoreboard.model()
    }

    /// The packets that this test has checked so far, on any chip.
    pub fn packets_checked(&self) -> u64 {
        self.meter.packets()
    }

    /// The packets that left in the latest cycle.
    pub fn deliveries(&self) -> &[Delivery] {
        self.scoreboard.deliveries()
    }

    pub fn send(&mut self, input: Stream, packet: Packet) {
        self.sources[input].send(packet);
    }

    /// Keeps `input` busy, if it is called before every cycle.
    pub fn top_up(&mut self, input: Stream, packet: impl FnOnce() -> Packet) {
        if self.sources[input].backlog() == 0 {
            self.send(input, packet());
        }
    }

    pub fn randomize_paces(&mut self, random: &mut Random) {
        self.sources.values_mut().for_each(|source| source.pace = Pace::random(random));
        self.sinks.values_mut().for_each(|sink| sink.pace = Pace::random(random));
    }

    pub fn stall_outputs(&mut self, class: Class, stalled: bool) {
        self.sinks.class_mut(class).iter_mut().for_each(|sink| sink.stalled = stalled);
    }

    /// A failure in the latest cycle.
    pub fn fail(
        &self,
        kind: FailureKind,
        place: Place,
        expected: impl ToString,
        actual: impl ToString,
    ) -> Stop {
        Failure::new(kind, self.cycle, place, expected, actual).into()
    }

    /// Reads every port's counters. The chip must be drained.
    pub fn check_counters(&mut self) -> Checked {
        let counters = (registers::ALL.iter())
            .filter(|each| each.scope == Scope::Port && each.access == Permission::ReadOnly)
            .filter(|each| each.entries(self.config) > 0);
        for counter in counters {
            for port in 0..self.ports() {
                self.read(counter.address(Window::Port(port as u8), 0))?;
            }
        }
        Ok(())
    }

    fn get(&self, pin: Pin) -> u128 {
        pins::load(self.simulator.value(pin))
    }

    fn set(&mut self, pin: Pin, value: impl Into<u128>) {
        pins::store(self.simulator.value_mut(pin), value.into());
    }
}
