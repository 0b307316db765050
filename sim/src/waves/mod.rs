//! Waves that are made after a run, from a [`Tape`] of its pins.
//!
//! The run itself needs no traced build. For the signals inside, a traced simulator is given the tape's
//! inputs. Cycle `n` has its inputs from time 2`n`, and its rising edge at 2`n` + 1.

mod file;
mod inside;
mod pins;
mod tape;
mod viewer;

use std::io;
use std::path::Path;

pub use self::file::Format;
use self::file::WaveFile;
use self::inside::Inside;
pub use self::inside::top_instances;
use self::pins::PinSignals;
pub use self::pins::{PINS, Slice};
pub use self::tape::Tape;
use self::tape::failed;
pub use self::viewer::{Row, gtkwave_layout, is_our_layout};
use crate::SimError;

/// What to show of a tape.
pub struct View<'a> {
    /// The first cycle. The last is the tape's.
    pub first_cycle: u64,
    /// Parts of pins that get names of their own.
    pub slices: &'a [Slice],
    /// A VCD trace of the same cycles, by [`Tape::replay`].
    pub trace: Option<&'a Path>,
    /// The instances of that trace to keep, as paths below the top module. All, if there is none.
    pub scopes: &'a [String],
}

/// What [`write()`] has written.
pub struct Written {
    /// How many signals.
    pub signals: usize,
    /// Those of the view's scopes that hold none, each with the instances that it could have named.
    pub empty_scopes: Vec<(String, Vec<String>)>,
    /// For a layout: each of the others, with its first signals.
    pub rows: Vec<Row>,
}

/// Writes the waves of `view` to `path`.
pub fn write(
    tape: &mut Tape,
    view: &View,
    format: Format,
    path: &Path,
) -> Result<Written, SimError> {
    merge(tape, view, format, path).map_err(failed)
}

fn merge(tape: &mut Tape, view: &View, format: Format, path: &Path) -> io::Result<Written> {
    let mut file = WaveFile::create(path, format)?;
    let mut pins = PinSignals::declare(&mut file, tape.ports(), view.slices)?;
    let inside = view.trace.map(|trace| Inside::declare(&mut file, trace, view.scopes));
    let mut inside = inside.transpose()?;
    let (signals, mut changes) = (file.signals(), file.end_declarations()?);
    tape.play(view.first_cycle, |edge| {
        for time in [2 * edge.cycle, 2 * edge.cycle + 1] {
            changes.advance(time)?;
            pins.show(&mut changes, edge, time % 2 == 1)?;
            inside.iter_mut().try_for_each(|inside| inside.copy(&mut changes, time))?;
        }
        Ok(true)
    })?;
    changes.finish()?;
    let (empty_scopes, rows) = inside.map(Inside::findings).unwrap_or_default();
    Ok(Written { signals, empty_scopes, rows })
}
