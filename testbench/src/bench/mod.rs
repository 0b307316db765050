//! One powered-up chip with a driver on every input and a checker on every output.
//!
//! A test queues packets, sets paces and accesses registers. Every cycle that this takes is
//! checked, whatever the test is about.

mod apb;
mod cut_off;
mod cycle;
mod links;
mod pace;
pub(crate) mod pins;
mod remnant;
mod reset;
mod sink;
mod source;
mod stalls;
mod streams;
pub(crate) mod target;
mod telemetry;
mod tenants;
mod waiting;

use std::collections::VecDeque;
use std::path::Path;

use flitforge_models::{Packet, Switch, link};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::{self, Access as Permission, Scope, Window};
use rand::{Rng, SeedableRng};

pub(crate) use self::apb::Access;
use self::cut_off::Connections;
use self::links::Line;
pub(crate) use self::links::settings_for;
pub(crate) use self::pace::Pace;
use self::pins::{Pin, Pins};
use self::sink::Sink;
use self::source::Source;
use self::stalls::Stalls;
use self::telemetry::Telemetry;
use crate::engine::Launch;
use crate::failure::Place;
use crate::progress::Meter;
use crate::random::Random;
use crate::scoreboard::{Delivery, Scoreboard};
use crate::sim::Simulator;
use crate::stream::{PerStream, Stream};
use crate::translation::PageMemory;
use crate::verdict::{Checked, Stop};
use crate::{Cable, Failure, FailureKind};

/// What it takes to power up chips for one test.
pub(crate) struct Rig<'a> {
    pub config: &'a Config,
    pub launcher: &'a dyn Launch,
    pub cable: Cable,
    pub waves: Option<&'a Path>,
    pub meter: &'a Meter<'a>,
}

impl<'a> Rig<'a> {
    /// As [`check_fresh`](Self::check_fresh), on a chip that [admits everyone](Bench::admit_everyone).
    pub fn check<T>(
        &'a self,
        seed: u64,
        script: impl FnOnce(&mut Bench<'a>) -> Checked<T>,
    ) -> Checked<T> {
        self.check_fresh(seed, |bench| bench.admit_everyone().and_then(|()| script(bench)))
    }

    /// Runs `script` on a chip that has just been reset, once any links are up. Then checks that
    /// nothing is left in the chip, and that its counters and logs are the model's.
    pub fn check_fresh<T>(
        &'a self,
        seed: u64,
        script: impl FnOnce(&mut Bench<'a>) -> Checked<T>,
    ) -> Checked<T> {
        self.meter.report()?;
        let mut bench = Bench::power_up(self, seed)?;
        bench.bring_links_up()?;
        let result = script(&mut bench)?;
        bench.secure = true;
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
    /// left by.
    pub copies: Option<VecDeque<(usize, Packet)>>,
    /// Behind the page-table port, if the chip has one.
    pub memory: Option<PageMemory>,
    /// Whether register accesses are.
    pub secure: bool,
    /// By port, in a chip with links.
    pub lines: Vec<Line>,
    cable: Cable,
    /// Sources wait for this, so that no packet finds a link that has never been up.
    links_have_come_up: bool,
    /// The last cycle in which a packet moved, or no link had work to do.
    links_moved: u64,
    simulator: Box<dyn Simulator>,
    deliveries: Vec<Delivery>,
    telemetry: Telemetry,
    pins: Pins,
    scoreboard: Scoreboard,
    connections: Connections,
    stalls: Stalls,
    /// [`send`](Self::send) keeps sources within the table of tenants.
    admits_everyone: bool,
    meter: &'a Meter<'a>,
    /// For pauses and junk. A test draws its stimulus elsewhere, so that the two stay independent.
    random: Random,
    /// The number of the latest rising edge.
    cycle: u64,
    /// The latest edge of a reset, until `ready` rises.
    clearing_since: Option<u64>,
    /// Cycles since a flit last moved, or may have moved unseen, or an access ended.
    quiet: u64,
    /// How much longer than usual this quiet may last, since the chip may be swallowing packets.
    hidden_cycles: u64,
    /// Page-table reads since a packet was last checked, and how many had been checked by then.
    fruitless_reads: (usize, u64),
}

impl<'a> Bench<'a> {
    fn power_up(rig: &'a Rig<'a>, seed: u64) -> Checked<Self> {
        let (config, mut random) = (rig.config, Random::seed_from_u64(seed));
        let simulator = rig.launcher.launch(random.random(), rig.waves)?;
        let memory = (config.has(Feature::Translation))
            .then(|| PageMemory::connect(&*simulator, config.ports(), random.random()));
        let mut bench = Self {
            config,
            sources: PerStream::new(config.ports(), |_| Source::default()),
            sinks: PerStream::new(config.ports(), |_| Sink::default()),
            copies: None,
            memory: memory.transpose()?,
            secure: true,
            lines: Vec::new(),
            cable: rig.cable,
            links_have_come_up: false,
            links_moved: 0,
            deliveries: Vec::new(),
            telemetry: Telemetry::new(config),
            connections: Connections::default(),
            stalls: Stalls::default(),
            admits_everyone: false,
            hidden_cycles: 0,
            pins: Pins::find(&*simulator, config)?,
            simulator,
            scoreboard: Scoreboard::new(config),
            meter: rig.meter,
            random,
            cycle: 0,
            clearing_since: Some(0),
            quiet: 0,
            fruitless_reads: (0, 0),
        };
        bench.read_stall_settings();
        bench.plug_in_links();
        bench.clock(true)?;
        bench.plug_in_links();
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

    /// The memory of a chip that has a page-table port.
    pub fn memory(&mut self) -> &mut PageMemory {
        self.memory.as_mut().expect("the chip translates")
    }

    pub fn model(&self) -> &Switch {
        self.scoreboard.model()
    }

    /// The packets that this test has checked so far, on any chip.
    pub fn packets_checked(&self) -> u64 {
        self.meter.packets()
    }

    /// The packets that the sinks got in the latest cycle, or during the latest register access.
    pub fn deliveries(&self) -> &[Delivery] {
        &self.deliveries
    }

    /// On a link it passes over a malformed packet that would not arrive as it is.
    pub fn send(&mut self, input: Stream, packet: Packet) {
        if self.has_links() && !link::can_carry(input.class, &packet) {
            return;
        }
        let packet = if self.admits_everyone { self.with_known_source(packet) } else { packet };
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

    /// Until a reset, the scoreboard judges nothing: every packet that leaves is a delivery, and every
    /// register may read anything. That is for errors whose effect only the test knows.
    pub fn stop_judging(&mut self) {
        self.scoreboard.stop_judging();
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

    /// Reads every counter, log and status. The chip must be drained.
    pub fn check_counters(&mut self) -> Checked {
        self.with_hushed_cables(Self::read_counters)
    }

    fn read_counters(&mut self) -> Checked {
        if self.config.has(Feature::Telemetry) {
            self.write(registers::SNAPSHOT.address(Window::AllPorts, 0), 1)?;
        }
        let counters = (registers::ALL.iter())
            .filter(|each| matches!(each.access, Permission::ReadOnly | Permission::ClearByOne))
            .filter(|each| each.scope == Scope::Port || !each.needs.is_empty());
        // The ports first: what they hold narrows down what the chip's registers may.
        for counter in counters.rev() {
            let windows = match counter.scope {
                Scope::Chip => vec![Window::Chip],
                Scope::Port => (0..self.ports()).map(|port| Window::Port(port as u8)).collect(),
            };
            for window in windows {
                for index in 0..counter.entries(self.config) as usize {
                    self.read(counter.address(window, index))?;
                }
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
