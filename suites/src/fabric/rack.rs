//! The chips, the GPUs and the cables between them, on one clock.

use std::collections::BTreeMap;
use std::ops::Range;

use flitforge_fabric::{Device, End, Faults, GoldenFabric, Topology};
use flitforge_spec::Config;
use flitforge_testbench::FailureKind::Hang;
use flitforge_testbench::drivers::{Access, BareChip, Wire};
use flitforge_testbench::run::{Launch, Meter, Setup};
use flitforge_testbench::{Cable, Checked, Error, Failure, Place, Random, Stop, seeded};
use rand::Rng;

use super::gpus::Gpus;
use super::probes::Probes;
use super::workload::Batch;

/// Cycles without progress that mean a hang. It is more than a link needs for all its tries.
const PATIENCE: u64 = 20_000;
/// Cycles in which probes fill the queues, so that a change meets packets on every path.
const WARM_UP: usize = 300;

pub(super) struct Rack<'a> {
    config: &'a Config,
    launcher: &'a dyn Launch,
    cable: Cable,
    /// By switch; `None` while it has failed.
    chips: Vec<Option<BareChip>>,
    gpus: Gpus,
    /// From one end to the other.
    wires: Vec<([End; 2], Wire)>,
    /// For a chip that takes a failed one's place.
    page_entries: BTreeMap<u64, u64>,
    random: Random,
    cycle: u64,
    /// Cycles in which the GPUs have waited and got nothing.
    quiet: u64,
    /// How much longer than usual a wait may take, as a lost copy times out.
    pub grace: u64,
}

impl<'a> Rack<'a> {
    /// The chips are off until [`undergo`](Self::undergo) finds that they work.
    pub fn new(
        topology: &'a Topology,
        launcher: &'a dyn Launch,
        setup: &Setup,
    ) -> Result<Self, Error> {
        let (config, cable, mut random) =
            (topology.chip().map_err(Error::other)?, setup.cable, seeded(setup.seed, "rack"));
        let both_ways = topology.links().flat_map(|[a, b]| [[a, b], [b, a]]);
        Ok(Self {
            config,
            launcher,
            cable,
            chips: (0..topology.switches()).map(|_| None).collect(),
            gpus: Gpus::new(topology, &cable.link_settings(config)),
            wires: both_ways.map(|ends| (ends, Wire::new(&cable, random.random()))).collect(),
            page_entries: BTreeMap::new(),
            random,
            cycle: 0,
            quiet: 0,
            grace: 0,
        })
    }

    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    pub fn has_chip(&self, switch: usize) -> bool {
        self.chips[switch].is_some()
    }

    pub fn interrupts(&self, switch: usize) -> bool {
        self.chips[switch].as_ref().is_some_and(BareChip::interrupts)
    }

    /// Pulls the cables and the chips that have failed, and plugs in the others.
    pub fn undergo(&mut self, faults: &Faults) -> Result<(), Error> {
        for ([end, _], wire) in &mut self.wires {
            wire.is_pulled = !faults.link_works(*end);
        }
        for (switch, slot) in self.chips.iter_mut().enumerate() {
            if !faults.works(Device::Switch(switch)) {
                *slot = None;
            } else if slot.is_none() {
                let seed = self.random.random();
                let chip = slot.insert(BareChip::new(
                    self.config,
                    self.launcher.launch(seed, None)?,
                    seed,
                )?);
                if let Some(memory) = &mut chip.memory {
                    self.page_entries
                        .iter()
                        .for_each(|(&at, &entry)| memory.tables.set_entry(at, entry));
                }
            }
        }
        Ok(())
    }

    pub fn store(&mut self, address: u64, entry: u64) {
        self.page_entries.insert(address, entry);
        let memories = self.chips.iter_mut().flatten().filter_map(|chip| chip.memory.as_mut());
        memories.for_each(|memory| memory.tables.set_entry(address, entry));
    }

    pub fn clear(&mut self, gpu: usize, memory: Range<u64>) {
        self.gpus.clear(gpu, memory);
    }

    /// Makes each switch's accesses in order, with the switches side by side. `None` is a refusal.
    pub fn access(
        &mut self,
        all: Vec<(usize, Vec<(u32, Access)>)>,
        meter: &Meter,
    ) -> Checked<Vec<Vec<Option<u32>>>> {
        let switches = Vec::from_iter(all.iter().map(|&(switch, _)| switch));
        all.into_iter().for_each(|(switch, accesses)| self.chip(switch).accesses = accesses.into());
        for &switch in &switches {
            let mut last = (0, self.cycle);
            while let left @ 1.. = self.chip(switch).accesses.len() {
                if left != last.0 {
                    last = (left, self.cycle);
                } else if self.cycle - last.1 > PATIENCE {
                    let expected = format!("pready for {:#09x}", self.chip(switch).accesses[0].0);
                    let failure =
                        Failure::new(Hang, self.cycle, Place::Apb(None), expected, "none");
                    return Err(failure.of(Device::Switch(switch)).into());
                }
                self.step(meter)?;
            }
        }
        Ok(switches
            .into_iter()
            .map(|switch| std::mem::take(&mut self.chip(switch).replies))
            .collect())
    }

    pub fn start(&mut self, batch: Batch) {
        self.gpus.start(batch);
    }

    pub fn is_idle(&self) -> bool {
        self.gpus.is_idle()
    }

    pub fn is_probed(&self) -> bool {
        self.gpus.probes.is_some()
    }

    pub fn start_probes(&mut self, probes: Probes, meter: &Meter) -> Checked {
        self.grace = probes.longest_wait();
        self.gpus.probes = Some(probes);
        (0..WARM_UP).try_for_each(|_| self.step(meter))
    }

    /// Runs until all their responses have come that are going to.
    pub fn end_probes(&mut self, faults: &Faults, meter: &Meter) -> Checked {
        self.gpus.probes.iter_mut().for_each(|probes| probes.stop(self.cycle));
        while let Some(probes) = self.gpus.probes.as_ref().filter(|it| !it.have_ended(self.cycle)) {
            if probes.quiet_cycles(self.cycle) > PATIENCE + self.grace {
                return Err(self.blame(probes.overdue(self.cycle)));
            }
            self.step(meter)?;
        }
        self.grace = 0;
        self.gpus.reset_failed_links(faults);
        self.gpus.probes.take().map_or(Ok(()), |probes| probes.check_totals(self.cycle))
    }

    /// Runs until every request has its response. The GPUs must then hold what `golden`'s do.
    pub fn finish(&mut self, golden: &GoldenFabric, meter: &Meter) -> Checked {
        while !self.is_idle() {
            self.step(meter)?;
        }
        self.gpus.check_against(golden, self.cycle)
    }

    /// Enough noise keeps the best link down.
    pub fn blame(&self, hang: Failure) -> Stop {
        match self.cable.is_noisy() {
            true => Stop::Inconclusive("a link was down, perhaps for the noise on its cable"),
            false => hang.into(),
        }
    }

    pub fn step(&mut self, meter: &Meter) -> Checked {
        self.cycle += 1;
        self.gpus.transmit(self.cycle);
        for ([from, to], wire) in &mut self.wires {
            let word = wire.carry(match from.device {
                Device::Gpu(_) => self.gpus.sent(*from),
                Device::Switch(switch) => {
                    self.chips[switch].as_ref().and_then(|it| it.sent(from.port))
                }
            });
            match to.device {
                Device::Gpu(_) => self.gpus.receive(*to, word),
                Device::Switch(switch) => {
                    self.chips[switch].iter_mut().for_each(|it| it.receive(to.port, word))
                }
            }
        }
        for (switch, chip) in self.chips.iter_mut().enumerate() {
            let stepped = chip.as_mut().map_or(Ok(()), |chip| chip.step(self.cycle));
            stepped.map_err(|failure| failure.of(Device::Switch(switch)))?;
        }
        let packets = self.gpus.take_packets(self.cycle)?;
        self.quiet = if packets > 0 || self.is_idle() { 0 } else { self.quiet + 1 };
        if self.quiet > PATIENCE + self.grace {
            return Err(self.blame(self.gpus.overdue(self.cycle)));
        }
        meter.count_cycle(packets)
    }

    fn chip(&mut self, switch: usize) -> &mut BareChip {
        self.chips[switch].as_mut().expect("nothing is asked of a switch that has failed")
    }
}
