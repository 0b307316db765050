//! A trace as a VCD file.

use std::io::{self, Write};
use std::path::PathBuf;

use flitforge_eda::EdaError;
use flitforge_files::{OutputFile, Writer};
use vcd::{TimescaleUnit, Value};

use crate::Error;
use crate::logic::{Machine, Trace, Trit};

const CYCLE_NS: u64 = 10;

/// Named words, cycle by cycle.
#[derive(Clone, Debug, Default)]
pub struct Waves {
    signals: Vec<Signal>,
    cycles: usize,
    clock: Option<Box<Clock>>,
    /// The signals that change half a cycle before the others.
    early: Vec<String>,
}

/// A signal that has an edge between cycles.
#[derive(Clone, Debug)]
pub struct Clock {
    pub path: String,
    pub rises: bool,
    /// The cycles after which it has none.
    pub rests: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Signal {
    /// Scopes and name, joined by dots.
    path: String,
    /// By cycle, with the highest bit first.
    values: Vec<Vec<Value>>,
}

impl Waves {
    pub(crate) fn of(machine: &Machine, trace: &Trace, signals: &[(String, Vec<Trit>)]) -> Self {
        let bits = signals.iter().flat_map(|(_, word)| word.iter().rev());
        let watched = Vec::from_iter(bits.flat_map(|bit| [bit.unknown, bit.value]));
        let mut cycles =
            Vec::from_iter(machine.replay(trace, &watched).into_iter().map(Vec::into_iter));
        let signal = |(path, word): &(String, Vec<Trit>)| {
            let values = cycles.iter_mut().map(|cycle| {
                let bit = |_| match (cycle.next(), cycle.next()) {
                    (Some(false), Some(value)) => Value::from(value),
                    _ => Value::X,
                };
                word.iter().map(bit).collect()
            });
            Signal { path: path.clone(), values: values.collect() }
        };
        let signals = signals.iter().filter(|(_, word)| !word.is_empty()).map(signal).collect();
        Self { signals, cycles: trace.inputs.len(), ..Self::default() }
    }

    pub(crate) fn clocked_by(self, clock: Option<Clock>) -> Self {
        Self { clock: clock.map(Box::new), ..self }
    }

    pub(crate) fn led_by(self, early: Vec<String>) -> Self {
        Self { early, ..self }
    }

    /// As a Verilog number.
    pub(crate) fn value(&self, path: &str, cycle: usize) -> Option<String> {
        let bits = self.signals.iter().find(|signal| signal.path == path)?.values.get(cycle)?;
        let digit = |nibble: &[Value]| match nibble.contains(&Value::X) {
            true => 'x',
            false => {
                let number =
                    nibble.iter().fold(0, |sum, &bit| 2 * sum + u32::from(bit == Value::V1));
                char::from_digit(number, 16).expect("a nibble is below 16")
            }
        };
        Some(format!("{}'h{}", bits.len(), String::from_iter(bits.rchunks(4).rev().map(digit))))
    }

    /// Writes them to `output`, or else to a new file in the temporary folder.
    pub(crate) fn save(&self, output: Option<&OutputFile>) -> Result<PathBuf, Error> {
        let Some(output) = output else {
            let new = tempfile::Builder::new().prefix("flitforge-").suffix(".vcd").tempfile();
            let (_, path) = (new.and_then(|file| Ok(file.keep()?)))
                .map_err(EdaError::at(std::env::temp_dir()))?;
            return self.save(Some(&Writer::default().claim(&path)?));
        };
        let mut text = Vec::new();
        self.write(&mut text).map_err(EdaError::at(output.path()))?;
        output.write(text)?;
        Ok(output.path().to_owned())
    }

    /// In the `half`-th half of a cycle.
    fn value_at(&self, Signal { path, values }: &Signal, half: usize) -> Vec<Value> {
        match &self.clock {
            Some(clock) if clock.path == *path && values[0].len() == 1 => {
                let follows_edge =
                    half > 0 && half.is_multiple_of(2) && !clock.rests.contains(&(half / 2 - 1));
                vec![Value::from(follows_edge == clock.rises)]
            }
            _ if self.early.contains(path) => values[half.div_ceil(2).min(self.cycles - 1)].clone(),
            _ => values[half / 2].clone(),
        }
    }

    fn write(&self, file: &mut impl Write) -> io::Result<()> {
        let mut writer = vcd::Writer::new(file);
        writer.timescale(1, TimescaleUnit::NS)?;
        let mut signals = Vec::from_iter(&self.signals);
        signals.sort_by_key(|signal| Vec::from_iter(signal.path.split('.')));
        let (mut open, mut codes) = (Vec::new(), Vec::new());
        for Signal { path, values } in &signals {
            let mut scopes = Vec::from_iter(path.split('.'));
            let name = scopes.pop().unwrap_or_default();
            while !scopes.starts_with(&open) {
                open.pop();
                writer.upscope()?;
            }
            scopes[open.len()..].iter().try_for_each(|scope| writer.add_module(scope))?;
            open = scopes;
            codes.push(writer.add_wire(values[0].len() as u32, name)?);
        }
        open.iter().try_for_each(|_| writer.upscope())?;
        writer.enddefinitions()?;

        let mut shown = vec![Vec::new(); signals.len()];
        for half in 0..2 * self.cycles {
            writer.timestamp(half as u64 * CYCLE_NS / 2)?;
            for ((signal, &code), shown) in signals.iter().zip(&codes).zip(&mut shown) {
                let value = self.value_at(signal, half);
                if value != *shown {
                    writer.change_vector(code, &value)?;
                    *shown = value;
                }
            }
        }
        writer.timestamp(self.cycles as u64 * CYCLE_NS)
    }
}
