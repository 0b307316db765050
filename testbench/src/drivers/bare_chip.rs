//! One simulated switch, with its management port and its page-table memory.

use std::collections::VecDeque;

use flitforge_models::link::Word;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use super::apb::{Access, Apb, Filler};
use crate::FailureKind::Stopped;
use crate::failure::Place;
use crate::pins::{LinkPins, Pin, Pins, has_bit, load, load_flit, store, store_flit};
use crate::sim::Simulator;
use crate::translation::PageMemory;
use crate::{Error, Failure};

/// A chip with links, and nothing to judge it: for a bench of many chips, which judges at its own edge.
pub struct BareChip {
    /// The management accesses that have yet to end, each with its address. They are secure.
    pub accesses: VecDeque<(u32, Access)>,
    /// What the earlier ones read. `None` is a refusal.
    pub replies: Vec<Option<u32>>,
    /// Behind the page-table port, if the chip has one.
    pub memory: Option<PageMemory>,
    simulator: Box<dyn Simulator>,
    pins: Pins,
    links: LinkPins,
    apb: Apb,
    rx_valid: u128,
    tx_valid: u128,
    is_reset: bool,
}

impl BareChip {
    /// Takes a chip that has just powered up. Its first cycle is a reset. `seed` paces the memory.
    pub fn new(config: &Config, simulator: Box<dyn Simulator>, seed: u64) -> Result<Self, Error> {
        let pins = Pins::find(&*simulator, config)?;
        let memory = (config.has(Feature::Translation))
            .then(|| PageMemory::connect(&*simulator, config.ports(), seed));
        Ok(Self {
            accesses: VecDeque::new(),
            replies: Vec::new(),
            memory: memory.transpose()?,
            simulator,
            pins,
            links: pins.links.ok_or(Error::bad_option("port_interface", "stream", "link"))?,
            apb: Apb::new(pins.apb),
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

    /// For the pins that it does not drive itself.
    pub fn simulator(&mut self) -> &mut dyn Simulator {
        &mut *self.simulator
    }

    /// Whether `irq` was high in the latest cycle.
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

    /// Runs one cycle, whose number a failure is to name.
    pub fn step(&mut self, cycle: u64) -> Result<(), Box<Failure>> {
        if let Some(&(address, access)) = self.accesses.front()
            && self.is_reset
            && self.apb.is_idle()
        {
            self.apb.begin(&mut *self.simulator, address, access, Filler::default());
        }
        let rx_valid = std::mem::take(&mut self.rx_valid);
        store(self.simulator.value_mut(self.links.rx_valid), rx_valid);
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
        if let Some(answer) = self.apb.sample(&mut *self.simulator) {
            self.apb.release(&mut *self.simulator, Filler::default());
            self.accesses.pop_front();
            self.replies.push(answer.accepted());
        }
        Ok(())
    }

    fn get(&self, pin: Pin) -> u128 {
        load(self.simulator.value(pin))
    }
}
