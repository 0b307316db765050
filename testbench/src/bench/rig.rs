//! Powers up chips for a test, and makes the checks that end it.

use std::collections::{BTreeMap, VecDeque};

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use rand::{Rng, SeedableRng};

use super::Bench;
use super::connections::Connections;
use super::paths::Shaker;
use super::stall_timers::Stalls;
use super::telemetry::Telemetry;
use crate::drivers::{Apb, Sink, Source};
use crate::logbook::{Logbook, Spool, Style};
use crate::pins::Pins;
use crate::random::Random;
use crate::run::{Build, Launch, Meter, Setup, share};
use crate::scoreboard::Scoreboard;
use crate::sim::waves::Tape;
use crate::stream::PerStream;
use crate::translation::PageMemory;
use crate::verdict::{Checked, FirstStop, Stop};
use crate::{Cable, Error};

/// In a long test, whose cycles are much alike, the inputs move between edges only once in so many.
const CYCLES_PER_SHAKE: u32 = 16;

/// What it takes to power up chips for one test.
#[derive(Clone, Copy)]
pub struct Rig<'a> {
    /// The chips' configuration.
    pub config: &'a Config,
    /// What powers them up.
    pub launcher: &'a dyn Launch,
    /// What is on their links.
    pub cable: Cable,
    /// Changes what they hold at power-up, and none of their stimulus.
    pub power_up: u64,
    /// Whether their test is [long](crate::Test::long).
    pub is_long: bool,
    /// Their [`focus`](Bench::focus).
    pub focus: usize,
    /// The run's options. Its cable is the one that the user has asked for.
    pub setup: &'a Setup,
    /// What counts their work.
    pub meter: &'a Meter<'a>,
}

impl<'a> Rig<'a> {
    /// For chips of `build`. It stops if the time limit was reached before they were built.
    pub fn new(build: &'a Build, meter: &'a Meter<'a>) -> Checked<Self> {
        let launcher = build.launcher().ok_or(Stop::TIME_UP)?;
        Ok(Self::launched_by(launcher, &build.config, &build.setup, meter))
    }

    pub(crate) fn launched_by(
        launcher: &'a dyn Launch,
        config: &'a Config,
        setup: &'a Setup,
        meter: &'a Meter<'a>,
    ) -> Self {
        let cable = setup.cable;
        Self { config, launcher, cable, power_up: 0, is_long: false, focus: 0, setup, meter }
    }

    /// The set of the ports on which the run tries every feature.
    pub fn tried_ports(&self) -> u128 {
        self.setup.effort.ports(self.config.ports(), self.setup.seed)
    }

    /// As [`Bench::share_of`].
    pub fn share_of<I: IntoIterator>(&self, cases: I) -> impl Iterator<Item = I::Item> + use<I> {
        share(cases, self.tried_ports(), self.focus)
    }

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
        let bench = self.meter.report().and_then(|()| Bench::new(self, seed));
        let checked = bench.and_then(|mut bench| {
            let result = bench.start().and_then(|()| script(&mut bench));
            result
                .and_then(|result| bench.finish().map(|()| result))
                .map_err(|it| bench.explain(it))
        });
        checked.map_err(|stop| self.meter.first_stop.keep(stop))
    }
}

impl<'a> Bench<'a> {
    fn start(&mut self) -> Checked {
        self.read_stall_settings();
        self.plug_in_links();
        self.clock(true)?;
        self.plug_in_links();
        self.bring_links_up()
    }

    fn finish(&mut self) -> Checked {
        self.first_stop.check()?;
        self.secure = true;
        self.drain()?;
        self.check_some_counters()?;
        self.drain()
    }

    fn new(rig: &'a Rig<'a>, seed: u64) -> Checked<Self> {
        let (config, mut random) = (rig.config, Random::seed_from_u64(seed));
        let power_up = random.random::<u64>() ^ rig.power_up;
        let simulator = rig.launcher.launch(power_up, None)?;
        let tape = rig.setup.waves.as_ref().map(|_| Tape::new(simulator.ports()));
        let log = rig.setup.log.as_deref().map(|path| Spool::new(Style::of(path)));
        let memory = (config.has(Feature::Translation))
            .then(|| PageMemory::connect(&*simulator, config.ports(), random.random()));
        let pins = Pins::find(&*simulator, config)?;
        Ok(Self {
            config,
            sources: PerStream::new(config.ports(), |_| Source::default()),
            sinks: PerStream::new(config.ports(), |_| Sink::default()),
            copies: None,
            memory: memory.transpose()?,
            secure: true,
            lines: Vec::new(),
            cable: rig.cable,
            wanted_skips: [0; 3],
            arriving_skips: 0,
            links_have_come_up: false,
            links_moved: 0,
            number: rig.meter.count_chip(),
            power_up,
            focus: rig.focus,
            tried_ports: rig.tried_ports(),
            added_latency: rig.setup.added_latency,
            shaker: Shaker::new(
                simulator.ports(),
                seed,
                if rig.is_long { CYCLES_PER_SHAKE } else { 1 },
            ),
            logbook: Logbook::new(config, log),
            tape: tape.transpose().map_err(Error::from)?,
            deliveries: Vec::new(),
            kept: PerStream::new(config.ports(), |_| Some(VecDeque::new())),
            endpoints: BTreeMap::new(),
            issued: 0,
            first_stop: FirstStop::default(),
            telemetry: Telemetry::new(config, rig.setup.added_latency),
            connections: Connections::default(),
            stalls: Stalls::default(),
            admits_everyone: false,
            hidden_cycles: 0,
            pins,
            apb: Apb::new(pins.apb),
            simulator,
            scoreboard: Scoreboard::new(config),
            meter: rig.meter,
            random,
            cycle: 0,
            clearing_since: Some(0),
            reset_at: 0,
            quiet: 0,
            fruitless_reads: (0, 0),
        })
    }
}
