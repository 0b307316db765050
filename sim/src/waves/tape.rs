//! The values of a design's pins at every edge, in a temporary file.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use flitforge_hdl::{Port, PortDirection};

use crate::{SimError, Simulator};

/// A record of one simulation, from power-up.
pub struct Tape {
    ports: Vec<Port>,
    file: BufWriter<File>,
    cycles: u64,
}

/// One cycle of a tape.
pub(super) struct Edge {
    pub cycle: u64,
    pub reset: bool,
    /// By port.
    pub values: Vec<Vec<u32>>,
}

impl Tape {
    /// An empty one, for a design with these ports.
    pub fn new(ports: &[Port]) -> Result<Self, SimError> {
        let file = BufWriter::new(tempfile::tempfile().map_err(failed)?);
        Ok(Self { ports: ports.to_vec(), file, cycles: 0 })
    }

    /// The design's ports.
    pub fn ports(&self) -> &[Port] {
        &self.ports
    }

    /// How many cycles it holds.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// Adds the cycle that `simulator` has just run, or has stopped in.
    pub fn record(&mut self, simulator: &dyn Simulator, reset: bool) -> Result<(), SimError> {
        self.cycles += 1;
        let words = (0..self.ports.len()).flat_map(|port| simulator.value(port));
        let mut words = [u32::from(reset)].into_iter().chain(words.copied());
        words.try_for_each(|word| self.file.write_all(&word.to_ne_bytes())).map_err(failed)
    }

    /// Gives the inputs to a `simulator` that has just powered up, and has it write its waves from
    /// `first_cycle` on. Returns the first cycle in which its outputs were not the tape's, if any.
    /// It ends early once `may_go_on` says no.
    pub fn replay(
        &mut self,
        simulator: &mut dyn Simulator,
        first_cycle: u64,
        may_go_on: impl Fn() -> bool,
    ) -> Result<Option<u64>, SimError> {
        let is_input =
            Vec::from_iter(self.ports.iter().map(|it| it.direction == PortDirection::Input));
        let (last, mut parted) = (self.cycles.saturating_sub(1), None);
        let played = self.play(0, |Edge { cycle, reset, values }| {
            simulator.pause_waves(*cycle < first_cycle);
            for port in (0..values.len()).filter(|&port| is_input[port]) {
                simulator.value_mut(port).copy_from_slice(&values[port]);
            }
            let (is_alike, is_running) = match simulator.step(*reset) {
                Ok(()) => ((0..values.len()).all(|it| simulator.value(it) == values[it]), true),
                Err(SimError::Stopped(_)) => (*cycle == last, false),
                Err(SimError::Waves(cause)) => return Err(io::Error::other(cause)),
                Err(error) => return Err(io::Error::other(error)),
            };
            parted = parted.or((!is_alike).then_some(*cycle));
            Ok(is_running && may_go_on())
        });
        played.map(|()| parted).map_err(failed)
    }

    /// Calls `visit` for each cycle from `first` on, until that returns `false`.
    pub(super) fn play(
        &mut self,
        first: u64,
        mut visit: impl FnMut(&Edge) -> io::Result<bool>,
    ) -> io::Result<()> {
        let values = Vec::from_iter(self.ports.iter().map(|port| vec![0; port.width.div_ceil(32)]));
        let mut bytes = vec![[0; 4]; 1 + values.iter().map(Vec::len).sum::<usize>()];
        self.file.seek(SeekFrom::Start(first * size_of_val(&*bytes) as u64))?;
        let mut reader = BufReader::new(self.file.get_ref());
        let mut edge = Edge { cycle: first, reset: false, values };
        while edge.cycle < self.cycles {
            reader.read_exact(bytes.as_flattened_mut())?;
            let mut words = bytes.iter().copied().map(u32::from_ne_bytes);
            edge.reset = words.next() == Some(1);
            edge.values.iter_mut().flatten().zip(words).for_each(|(word, value)| *word = value);
            if !visit(&edge)? {
                break;
            }
            edge.cycle += 1;
        }
        Ok(())
    }
}

pub(super) fn failed(cause: io::Error) -> SimError {
    SimError::Waves(cause.to_string())
}
