//! A simulator that tampers with the pins of another.

use std::sync::Arc;

use flitforge_hdl::{Port, PortDirection};
use flitforge_spec::Config;
use flitforge_testbench::pins::{Pin, Pins, has_bit, load, store};
use flitforge_testbench::sim::{SimError, Simulator};

/// The values of all pins in one cycle.
#[derive(Clone)]
pub struct Wires {
    pub pins: Pins,
    names: Arc<[String]>,
    pub values: Vec<Vec<u32>>,
    pub cycle: u64,
    pub reset: bool,
    /// Ends the simulation, as `$finish` would.
    pub finished: bool,
}

impl Wires {
    pub fn pin(&self, name: &str) -> Pin {
        self.names.iter().position(|each| each == name).unwrap()
    }

    pub fn get(&self, pin: Pin) -> u128 {
        load(&self.values[pin])
    }

    pub fn set(&mut self, pin: Pin, value: u128) {
        store(&mut self.values[pin], value);
    }

    pub fn bit(&self, pin: Pin, port: usize) -> bool {
        has_bit(self.get(pin), port)
    }

    pub fn set_bit(&mut self, pin: Pin, port: usize, value: bool) {
        self.set(pin, self.get(pin) & !(1 << port) | u128::from(value) << port);
    }
}

pub trait Sabotage: Send + Sync {
    /// Changes what the chip gets.
    fn before(&mut self, _: &mut Wires) {}

    /// Changes what the testbench gets. The inputs are as the testbench drove them.
    fn after(&mut self, _: &mut Wires) {}
}

#[derive(Clone)]
pub struct OnInputs<F>(pub F);

impl<F: FnMut(&mut Wires) + Send + Sync> Sabotage for OnInputs<F> {
    fn before(&mut self, wires: &mut Wires) {
        self.0(wires);
    }
}

#[derive(Clone)]
pub struct OnOutputs<F>(pub F);

impl<F: FnMut(&mut Wires) + Send + Sync> Sabotage for OnOutputs<F> {
    fn after(&mut self, wires: &mut Wires) {
        self.0(wires);
    }
}

impl<A: Sabotage, B: Sabotage> Sabotage for (A, B) {
    fn before(&mut self, wires: &mut Wires) {
        self.0.before(wires);
        self.1.before(wires);
    }

    fn after(&mut self, wires: &mut Wires) {
        self.0.after(wires);
        self.1.after(wires);
    }
}

pub struct Saboteur {
    chip: Box<dyn Simulator>,
    sabotage: Box<dyn Sabotage>,
    wires: Wires,
}

impl Saboteur {
    pub fn new(config: &Config, chip: Box<dyn Simulator>, sabotage: Box<dyn Sabotage>) -> Self {
        let pins = Pins::find(&*chip, config).unwrap();
        let names = chip.ports().iter().map(|port| port.name.clone()).collect();
        let values = (0..chip.ports().len()).map(|pin| chip.value(pin).to_vec()).collect();
        Self {
            chip,
            sabotage,
            wires: Wires { pins, names, values, cycle: 0, reset: false, finished: false },
        }
    }

    fn pins(&self, direction: PortDirection) -> Vec<Pin> {
        let ports = self.chip.ports();
        (0..ports.len()).filter(|&pin| ports[pin].direction == direction).collect()
    }
}

impl Simulator for Saboteur {
    fn ports(&self) -> &[Port] {
        self.chip.ports()
    }

    fn value(&self, port: usize) -> &[u32] {
        &self.wires.values[port]
    }

    fn value_mut(&mut self, port: usize) -> &mut [u32] {
        &mut self.wires.values[port]
    }

    /// A sabotage sees only whole cycles.
    fn settle(&mut self, _: bool) -> Result<(), SimError> {
        Ok(())
    }

    fn step(&mut self, reset: bool) -> Result<(), SimError> {
        self.wires.reset = reset;
        let mut tampered = self.wires.clone();
        self.sabotage.before(&mut tampered);
        for pin in self.pins(PortDirection::Input) {
            self.chip.value_mut(pin).copy_from_slice(&tampered.values[pin]);
        }
        self.chip.step(tampered.reset)?;
        for pin in self.pins(PortDirection::Output) {
            self.wires.values[pin].copy_from_slice(self.chip.value(pin));
        }
        self.sabotage.after(&mut self.wires);
        self.wires.cycle += 1;
        if self.wires.finished { Err(SimError::Stopped("finished".into())) } else { Ok(()) }
    }
}
