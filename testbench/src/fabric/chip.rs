//! One simulated switch in a rack, with its management port and its page-table memory.

use std::collections::VecDeque;

use flitforge_models::link::Word;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use crate::FailureKind::Stopped;
use crate::bench::pins::{LinkPins, Pin, Pins, has_bit, load, load_flit, store, store_flit};
use crate::engine::Launch;
use crate::failure::Place;
use crate::sim::Simulator;
use crate::translation::PageMemory;
use crate::{Error, Failure};

/// An address, and the value to write there unless it is a read.
pub(super) type Access = (u32, Option<u32>);

pub(super) struct Chip {
    /// The management accesses still to end, and what the earlier ones read; `None` is a refusal.
    pub accesses: VecDeque<Access>,
    pub replies: Vec<Option<u32>>,
    pub memory: Option<PageMemory>,
    simulator: Box<dyn Simulator>,
    pins: Pins,
    links: LinkPins,
    /// The first access has had its setup cycle.
    is_enabled: bool,
    rx_valid: u128,
    tx_valid: u128,
    is_reset: bool,
}

impl Chip {
    /// Its first cycle is a reset.
    pub fn power_up(config: &Config, launcher: &dyn Launch, seed: u64) -> Result<Self, Error> {
        let simulator = launcher.launch(seed, None)?;
        let pins = Pins::find(&*simulator, config)?;
        let memory = (config.has(Feature::Translation))
            .then(|| PageMemory::connect(&*simulator, config.ports(), seed));
        Ok(Self {
            accesses: VecDeque::new(),
            replies: Vec::new(),
            memory: memory.transpose()?,
            simulator,
            pins,
            links: pins.links.expect("the chips of a topology have links"),
            is_enabled: false,
            rx_valid: 0,
            tx_valid: 0,
            is_reset: false,
        })
    }

    /// What left `port` in the latest cycle.
    pub fn sent(&self, port: usize) -> Word {
        has_bit(self.tx_valid, port)
            .then(|| load_flit(self.simulator.value(self.links.tx_data), port))
    }

    pub fn interrupts(&self) -> bool {
        self.pins.irq.is_some_and(|irq| self.get(irq) == 1)
    }

    /// Gives `port` its word for the next cycle.
    pub fn receive(&mut self, port: usize, word: Word) {
        if let Some(word) = word {
            store_flit(self.simulator.value_mut(self.links.rx_data), port, word);
            self.rx_valid |= 1 << port;
        }
    }

    pub fn step(&mut self, cycle: u64) -> Result<(), Box<Failure>> {
        let (apb, access) =
            (self.pins.apb, self.accesses.front().copied().filter(|_| self.is_reset));
        let (address, value) = access.unwrap_or_default();
        self.set(apb.select, access.is_some());
        self.set(apb.enable, self.is_enabled);
        self.set(apb.address, address);
        self.set(apb.write, value.is_some());
        self.set(apb.write_data, value.unwrap_or(0));
        self.set(apb.strobes, if value.is_some() { 0xfu8 } else { 0 });
        let rx_valid = std::mem::take(&mut self.rx_valid);
        self.set(self.links.rx_valid, rx_valid);
        self.memory.iter_mut().for_each(|memory| memory.drive(&mut *self.simulator));

        let stopped = |error| Failure::new(Stopped, cycle, Place::Clock, "a cycle", error);
        self.simulator.step(!self.is_reset).map_err(stopped)?;
        // Until the reset's edge, the outputs are whatever power-up left.
        if !std::mem::replace(&mut self.is_reset, true) {
            return Ok(());
        }

        self.tx_valid = self.get(self.links.tx_valid);
        if let Some(memory) = &mut self.memory {
            memory.sample(&*self.simulator).map_err(|violation| violation.at(cycle))?;
        }
        let has_ended = self.is_enabled && self.get(apb.ready) == 1;
        if has_ended {
            self.accesses.pop_front();
            self.replies.push((self.get(apb.error) == 0).then(|| self.get(apb.read_data) as u32));
        }
        self.is_enabled = access.is_some() && !has_ended;
        Ok(())
    }

    fn get(&self, pin: Pin) -> u128 {
        load(self.simulator.value(pin))
    }

    fn set(&mut self, pin: Pin, value: impl Into<u128>) {
        store(self.simulator.value_mut(pin), value.into());
    }
}
