//! What lies between the two ends of a link.

use std::collections::VecDeque;
use std::fmt::Write;

use flitforge_models::link::{Settings, Word};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::link::{BLOCK_WORDS, COUNT_BITS, TURNAROUND_CYCLES};
use flitforge_spec::packet::{FLIT_BITS, Flit};
use flitforge_spec::registers::{LINK_TIMEOUT, LINK_TRIES};
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::random::Random;

/// Beyond this, a round trip outgrows the range of a link's counts.
const LONGEST_DELAY: usize = 2000;
const LONGEST_BURST: u64 = 512;

/// The cables on every link. By default they are clean and have no delay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cable {
    /// Cycles each way.
    pub delay: usize,
    /// The chance that a bit flips.
    pub bit_error_rate: f64,
    /// The chance that a burst starts in a word. It makes 2 to 512 bits in a row random.
    pub burst_rate: f64,
    /// The chance that a word is lost.
    pub loss_rate: f64,
    /// Whether both ends turn FEC on.
    pub fec: bool,
}

impl Cable {
    /// Whether it ever harms a word.
    pub fn is_noisy(&self) -> bool {
        self.rates().iter().any(|&(_, rate)| rate > 0.0)
    }

    /// Refuses a cable that makes no sense, or none for this chip.
    pub fn check(&self, config: &Config) -> Result<(), Error> {
        if let Some((name, rate)) =
            self.rates().into_iter().find(|(_, rate)| !(0.0..1.0).contains(rate))
        {
            Err(Error::bad_option(name, rate, "at least 0 and below 1"))
        } else if self.delay > LONGEST_DELAY {
            Err(Error::bad_option("cable-delay", self.delay, format!("at most {LONGEST_DELAY}")))
        } else if *self != Self::default() && !config.has(Feature::Links) {
            Err(Error::bad_option(
                "port_interface",
                "stream",
                format!("link for{}", self.arguments()),
            ))
        } else if self.fec && !config.has(Feature::Fec) {
            Err(Error::bad_option("fec", false, "true for --fec; try --set fec=true"))
        } else {
            Ok(())
        }
    }

    /// The buffers and the time-out that a link peer needs at its far end.
    pub fn link_settings(&self, config: &Config) -> Settings {
        let flits = 2 * self.delay + TURNAROUND_CYCLES + 2 * BLOCK_WORDS;
        let flits = flits.min((1 << (COUNT_BITS - 1)) - 1);
        let beyond_design = 2 * self.delay.saturating_sub(config.cable_delay()) as u32;
        let (timeout, tries) =
            (LINK_TIMEOUT.reset.of(config) + beyond_design, LINK_TRIES.reset.of(config));
        Settings {
            buffer_flits: flits,
            replay_flits: flits,
            timeout,
            tries,
            fec: false,
            cut_off: false,
        }
    }

    /// The command-line arguments that give it, each after a space.
    pub fn arguments(&self) -> String {
        let mut line = String::new();
        for (name, value) in [("cable-delay", self.delay as f64)].into_iter().chain(self.rates()) {
            if value > 0.0 {
                let _ = write!(line, " --{name} {value}");
            }
        }
        line + if self.fec { " --fec" } else { "" }
    }

    fn rates(&self) -> [(&'static str, f64); 3] {
        [
            ("bit-error-rate", self.bit_error_rate),
            ("burst-rate", self.burst_rate),
            ("loss-rate", self.loss_rate),
        ]
    }
}

/// One direction of a cable.
pub struct Wire {
    /// Loses every word that enters it.
    pub is_pulled: bool,
    /// Has none of the cable's errors.
    pub is_hushed: bool,
    words: VecDeque<Word>,
    flips: Chance,
    bursts: Chance,
    losses: Chance,
    /// The bits that a burst still has to go.
    burst: u64,
    random: Random,
}

/// Rare events among many trials, drawn by the gaps between them.
struct Chance {
    rate: f64,
    gap: u64,
}

impl Chance {
    fn new(rate: f64, random: &mut Random) -> Self {
        let gap = if rate > 0.0 { random.random::<f64>().ln() / (-rate).ln_1p() } else { f64::MAX };
        Self { rate, gap: gap as u64 }
    }

    /// Makes up to `trials`, and says which of them was the first to give an event.
    fn first_in(&mut self, trials: u64, random: &mut Random) -> Option<u64> {
        if self.gap >= trials {
            self.gap -= trials;
            return None;
        }
        Some(std::mem::replace(self, Self::new(self.rate, random)).gap)
    }
}

impl Wire {
    /// One whose errors follow from `seed`.
    pub fn new(cable: &Cable, seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let [flips, bursts, losses] = cable.rates().map(|(_, rate)| Chance::new(rate, &mut random));
        let words = VecDeque::from(vec![None; cable.delay]);
        Self { is_pulled: false, is_hushed: false, words, flips, bursts, losses, burst: 0, random }
    }

    /// Takes this cycle's word, and gives the one that arrives.
    pub fn carry(&mut self, word: Word) -> Word {
        let word = if self.is_hushed { word } else { self.harm(word) };
        self.words.push_back(word.filter(|_| !self.is_pulled));
        self.words.pop_front().flatten()
    }

    fn harm(&mut self, word: Word) -> Word {
        const BITS: u64 = FLIT_BITS as u64;
        let (random, mut errors, mut bit) = (&mut self.random, 0, 0);
        while let Some(gap) = self.flips.first_in(BITS - bit, random) {
            errors |= 1 << (bit + gap);
            bit += gap + 1;
        }
        let mut start = 0;
        if self.bursts.first_in(1, random).is_some() && self.burst == 0 {
            (start, self.burst) =
                (random.random_range(0..BITS), random.random_range(2..=LONGEST_BURST));
        }
        if let bits @ 1.. = self.burst.min(BITS - start) {
            errors ^= random.random::<Flit>() >> (BITS - bits) << start;
            self.burst -= bits;
        }
        let is_lost = self.losses.first_in(1, random).is_some();
        word.filter(|_| !is_lost).map(|word| word ^ errors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn harm(cable: Cable) -> Vec<Word> {
        let mut wire = Wire::new(&cable, 1);
        (0..1_000_000).map(|_| wire.carry(Some(0))).collect()
    }

    #[test]
    fn each_kind_of_error_comes_at_its_rate() {
        let flipped =
            |words: Vec<Word>| words.iter().flatten().map(|word| word.count_ones()).sum::<u32>();
        assert_eq!(flipped(harm(Cable::default())), 0);
        assert!(
            (12_400..13_200)
                .contains(&flipped(harm(Cable { bit_error_rate: 1e-4, ..Cable::default() })))
        );
        // A burst has 257 bits on average, of which half flip.
        assert!(
            (115_000..142_000)
                .contains(&flipped(harm(Cable { burst_rate: 1e-3, ..Cable::default() })))
        );
        let words = harm(Cable { loss_rate: 1e-2, delay: 7, ..Cable::default() });
        assert!((9_600..10_400).contains(&words.iter().filter(|word| word.is_none()).count()));
        assert_eq!(words.iter().position(Option::is_some), Some(7));
    }
}
