//! Powers up chips for a test, and makes the checks that end it.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use rand::{Rng, SeedableRng};

use super::Bench;
use super::connections::Connections;
use super::stall_timers::Stalls;
use super::telemetry::Telemetry;
use crate::Cable;
use crate::drivers::{Apb, Sink, Source};
use crate::pins::Pins;
use crate::random::Random;
use crate::run::{Build, Launch, Meter};
use crate::scoreboard::Scoreboard;
use crate::stream::PerStream;
use crate::translation::PageMemory;
use crate::verdict::{Checked, FirstStop, Stop};

/// What it takes to power up chips for one test.
#[derive(Clone, Copy)]
pub struct Rig<'a> {
    /// The chips' configuration.
    pub config: &'a Config,
    /// What powers them up.
    pub launcher: &'a dyn Launch,
    /// What is on their links.
    pub cable: Cable,
    /// Where each writes its trace, over that of the one before.
    pub waves: Option<&'a Path>,
    /// What counts their work.
    pub meter: &'a Meter<'a>,
}

impl<'a> Rig<'a> {
    /// For chips of `build`. It stops if the time limit was reached before they were built.
    pub fn new(build: &'a Build, meter: &'a Meter<'a>) -> Checked<Self> {
        let launcher = build.launcher().ok_or(Stop::TIME_UP)?;
        let (config, cable, waves) = (&build.config, build.setup.cable, build.waves());
        Ok(Self { config, launcher, cable, waves, meter })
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
        let checked = self.start(seed).and_then(|mut bench| {
            let result = script(&mut bench)?;
            bench.finish().map(|()| result)
        });
        checked.map_err(|stop| self.meter.first_stop.keep(stop))
    }

    fn start(&'a self, seed: u64) -> Checked<Bench<'a>> {
        self.meter.report()?;
        let mut bench = Bench::power_up(self, seed)?;
        bench.bring_links_up().map(|()| bench)
    }
}

impl<'a> Bench<'a> {
    fn finish(&mut self) -> Checked {
        self.first_stop.check()?;
        self.secure = true;
        self.drain()?;
        self.check_counters()?;
        self.drain()
    }

    fn power_up(rig: &'a Rig<'a>, seed: u64) -> Checked<Self> {
        let (config, mut random) = (rig.config, Random::seed_from_u64(seed));
        let simulator = rig.launcher.launch(random.random(), rig.waves)?;
        let memory = (config.has(Feature::Translation))
            .then(|| PageMemory::connect(&*simulator, config.ports(), random.random()));
        let pins = Pins::find(&*simulator, config)?;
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
            kept: PerStream::new(config.ports(), |_| Some(VecDeque::new())),
            endpoints: BTreeMap::new(),
            issued: 0,
            first_stop: FirstStop::default(),
            telemetry: Telemetry::new(config),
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
            quiet: 0,
            fruitless_reads: (0, 0),
        };
        bench.read_stall_settings();
        bench.plug_in_links();
        bench.clock(true)?;
        bench.plug_in_links();
        Ok(bench)
    }
}
