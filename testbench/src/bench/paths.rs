//! No output depends on an input in the same cycle. So the inputs move between edges, and no output may.

use flitforge_hdl::{Port, PortDirection};
use rand::{Rng, SeedableRng};

use crate::pins::Pin;
use crate::random::Random;
use crate::sim::{SimError, Simulator};

/// Moves the inputs of one chip. It has its own generator, so it changes no stimulus.
pub(super) struct Shaker {
    random: Random,
    /// It shakes in one cycle of so many.
    rarity: u32,
    inputs: Vec<Pin>,
    outputs: Vec<Pin>,
    /// By pin: an input's own value, and what an output has shown for the wrong ones.
    saved: Vec<Vec<u32>>,
    /// By pin: the bits of an input that were flipped.
    flips: Vec<Vec<u32>>,
}

/// A combinational path.
pub(super) struct Path {
    pub input: String,
    pub output: Port,
    pub bit: usize,
}

impl Shaker {
    pub fn new(ports: &[Port], seed: u64, rarity: u32) -> Self {
        let pins =
            |direction| (0..ports.len()).filter(move |&pin| ports[pin].direction == direction);
        let saved = Vec::from_iter(ports.iter().map(|port| vec![0; port.width.div_ceil(32)]));
        Self {
            random: Random::seed_from_u64(seed),
            rarity,
            inputs: pins(PortDirection::Input).collect(),
            outputs: pins(PortDirection::Output).collect(),
            flips: saved.clone(),
            saved,
        }
    }

    /// Gives the chip wrong inputs, and then those that are set for the next edge.
    pub fn shake(
        &mut self,
        chip: &mut dyn Simulator,
        reset: bool,
    ) -> Result<Option<Path>, SimError> {
        if !self.random.random_ratio(1, self.rarity) {
            return Ok(None);
        }
        // With all bits flipped, any gate shows that has one input in it; random ones are for the rest.
        let flips_all: bool = self.random.random();
        for &pin in &self.inputs {
            let flips = &mut self.flips[pin];
            flips.fill_with(|| if flips_all { u32::MAX } else { self.random.random() });
            *flips.last_mut().expect("a pin has bits") >>=
                chip.ports()[pin].width.wrapping_neg() % 32;
        }
        let wrong_reset = reset ^ self.random.random_ratio(1, 4);
        self.inputs.iter().for_each(|&pin| self.flip(chip, pin));
        chip.settle(wrong_reset)?;
        self.save_outputs(chip);
        self.inputs.iter().for_each(|&pin| self.flip(chip, pin));
        chip.settle(reset)?;
        match self.moved_output(chip) {
            None => Ok(None),
            Some(moved) => self.trace_back(chip, reset, wrong_reset, moved).map(Some),
        }
    }

    /// Flips the inputs again, one after another, until an output moves.
    fn trace_back(
        &mut self,
        chip: &mut dyn Simulator,
        reset: bool,
        wrong_reset: bool,
        moved: (Pin, usize),
    ) -> Result<Path, SimError> {
        self.save_outputs(chip);
        let mut found = None;
        for &pin in &self.inputs {
            self.flip(chip, pin);
            chip.settle(reset)?;
            found = found
                .or(self.moved_output(chip).map(|moved| (chip.ports()[pin].name.clone(), moved)));
        }
        self.inputs.iter().for_each(|&pin| self.flip(chip, pin));
        let other = if wrong_reset == reset { "clk" } else { "rst" };
        let (input, (pin, bit)) = found.unwrap_or((other.into(), moved));
        Ok(Path { input, output: chip.ports()[pin].clone(), bit })
    }

    fn flip(&self, chip: &mut dyn Simulator, pin: Pin) {
        chip.value_mut(pin)
            .iter_mut()
            .zip(&self.flips[pin])
            .for_each(|(word, flips)| *word ^= flips);
    }

    fn save_outputs(&mut self, chip: &dyn Simulator) {
        self.outputs.iter().for_each(|&pin| self.saved[pin].copy_from_slice(chip.value(pin)));
    }

    fn moved_output(&self, chip: &dyn Simulator) -> Option<(Pin, usize)> {
        let &pin = self.outputs.iter().find(|&&pin| chip.value(pin) != self.saved[pin])?;
        let mut differences =
            chip.value(pin).iter().zip(&self.saved[pin]).map(|(a, b)| a ^ b).enumerate();
        let (word, bits) = differences.find(|&(_, bits)| bits != 0)?;
        Some((pin, 32 * word + bits.trailing_zeros() as usize))
    }
}
