//! The signals that a tape gives.

use std::io;
use std::ops::Range;

use flitforge_hdl::Port;

use super::file::{Changes, Signal, WaveFile};
use super::tape::Edge;

/// The scope that holds them.
pub const PINS: &str = "pins";

/// Some bits of a pin, under the pin's name in a scope of their own below [`PINS`].
#[derive(Clone, Debug)]
pub struct Slice {
    /// That scope. Those of one scope must follow each other.
    pub scope: String,
    /// The pin's index.
    pub port: usize,
    /// The bits.
    pub bits: Range<usize>,
}

pub(super) struct PinSignals {
    cycle: Signal,
    clock: Signal,
    reset: Signal,
    /// Each with the digits that it shows.
    slices: Vec<(Slice, Signal, Vec<u8>)>,
}

impl PinSignals {
    pub fn declare(file: &mut WaveFile, ports: &[Port], slices: &[Slice]) -> io::Result<Self> {
        let declare = |file: &mut WaveFile, name: &str, width: usize| {
            let range = if width > 1 { format!(" [{}:0]", width - 1) } else { String::new() };
            file.declare(&format!("{name}{range}"), width as u32, None)
        };
        file.enter(PINS)?;
        let cycle = declare(file, "cycle", u64::BITS as usize)?;
        let (clock, reset) = (declare(file, "clk", 1)?, declare(file, "rst", 1)?);
        let mut declared = Vec::new();
        let mut add = |file: &mut WaveFile, slice: Slice| {
            let signal = declare(file, &ports[slice.port].name, slice.bits.len())?;
            declared.push((slice, signal, Vec::new()));
            Ok::<_, io::Error>(())
        };
        for (port, Port { width, .. }) in ports.iter().enumerate() {
            add(file, Slice { scope: String::new(), port, bits: 0..*width })?;
        }
        for group in slices.chunk_by(|a, b| a.scope == b.scope) {
            file.enter(&group[0].scope)?;
            group.iter().try_for_each(|slice| add(file, slice.clone()))?;
            file.leave()?;
        }
        file.leave().map(|()| Self { cycle, clock, reset, slices: declared })
    }

    /// The outputs are those that the edge samples, so they change with the inputs.
    pub fn show(&mut self, file: &mut Changes, edge: &Edge, has_risen: bool) -> io::Result<()> {
        let digit = |is_set: bool| b'0' + u8::from(is_set);
        file.set(self.clock, &[digit(has_risen)])?;
        if has_risen {
            return Ok(());
        }
        file.set(self.cycle, format!("{:064b}", edge.cycle).as_bytes())?;
        file.set(self.reset, &[digit(edge.reset)])?;
        for (Slice { port, bits, .. }, signal, shown) in &mut self.slices {
            let words = &edge.values[*port];
            let digits =
                bits.clone().rev().map(|bit| digit(words[bit / 32] >> (bit % 32) & 1 == 1));
            if !digits.clone().eq(shown.iter().copied()) {
                *shown = digits.collect();
                file.set(*signal, shown)?;
            }
        }
        Ok(())
    }
}
