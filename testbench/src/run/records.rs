//! Writes the waves and the log, once the run has ended.

use std::path::Path;
use std::time::Instant;

use flitforge_eda::{EdaError, temporary_folder};
use flitforge_files::{Draft, Writer, read_text};

use super::build::Build;
use super::exhibit::Exhibit;
use super::layout;
use super::progress::Progress;
use super::{Launch, SimulatorKind};
use crate::sim::SimError;
use crate::sim::waves::{self, Format, PINS, Row, Tape, View, Written};
use crate::{Error, Failure};

/// More than a hang takes to show.
const DEFAULT_WINDOW: u64 = 2000;

impl Build {
    /// Ends the run, and puts the records of one chip in their places. Says what they hold, a line
    /// each. If no chip has started, earlier files stay as they are.
    pub fn keep_records(
        mut self,
        of: &str,
        exhibit: Option<Exhibit>,
        failure: Option<&Failure>,
        progress: &dyn Fn(&Progress),
    ) -> Result<Vec<String>, Error> {
        let (Some(exhibit), mut notes) = (exhibit, Vec::new()) else { return Ok(Vec::new()) };
        if let Some(((log, draft), path)) =
            exhibit.log.zip(self.log.take()).zip(self.setup.log.as_ref())
        {
            log.copy_to(draft.path()).map_err(|cause| SimError::from(EdaError::at(path)(cause)))?;
            draft.commit()?;
            notes.push(format!("{} has the log of `{of}`", path.display()));
        }
        if let Some(((mut tape, draft), path)) =
            exhibit.tape.zip(self.waves.take()).zip(self.setup.waves.as_ref())
        {
            let last = tape.cycles().saturating_sub(1);
            let end = failure.map_or(last, |failure| failure.cycle.min(last));
            let window = self.setup.waves_window.or(failure.map(|_| DEFAULT_WINDOW));
            let first = end.saturating_sub(window.unwrap_or(end));
            let mut waves = Waves { build: &self, tape: &mut tape, first, remarks: Vec::new() };
            let Written { signals, rows, .. } =
                waves.write(exhibit.seed, Format::of(path), draft, progress)?;
            let shown = path.display();
            notes.push(format!(
                "{shown} has {signals} signals of `{of}`, in cycles {first} to {last}"
            ));
            waves.write_layout(path, end, failure, rows)?;
            notes.extend(waves.remarks);
        }
        Ok(notes)
    }
}

struct Waves<'a> {
    build: &'a Build,
    tape: &'a mut Tape,
    first: u64,
    remarks: Vec<String>,
}

impl Waves<'_> {
    fn write(
        &mut self,
        seed: u64,
        format: Format,
        draft: Draft,
        progress: &dyn Fn(&Progress),
    ) -> Result<Written, Error> {
        let (folder, asked) =
            (temporary_folder().map_err(SimError::from)?, &self.build.setup.waves_scopes);
        let scopes =
            Vec::from_iter(asked.iter().filter(|it| !it.eq_ignore_ascii_case(PINS)).cloned());
        let mut trace = None;
        if asked.is_empty() || !scopes.is_empty() {
            progress(&Progress::TRACING);
            if let Some(chip) = self.traced_chip()? {
                self.replay(&*chip, seed, trace.insert(folder.path().join("trace.vcd")))?;
            }
        }
        let slices = &layout::slices(self.tape.ports(), self.build.config.ports());
        let view =
            View { first_cycle: self.first, slices, trace: trace.as_deref(), scopes: &scopes };
        let written = waves::write(self.tape, &view, format, draft.path())?;
        draft.commit()?;
        self.remarks.extend(written.empty_scopes.iter().map(|(scope, nearest)| {
            format!("no instance is called `{scope}`; the nearest are {}", nearest.join(", "))
        }));
        Ok(written)
    }

    fn traced_chip(&mut self) -> Result<Option<Box<dyn Launch>>, Error> {
        let (chip, hindrance) = match self.build.simulator() {
            SimulatorKind::Icarus => (None, "Icarus traces nothing else"),
            _ => (self.build.traced()?, "the time limit was reached"),
        };
        self.remarks.extend(chip.is_none().then(|| format!("they are only the pins: {hindrance}")));
        Ok(chip)
    }

    fn replay(&mut self, chip: &dyn Launch, seed: u64, trace: &Path) -> Result<(), Error> {
        let has_time = || self.build.deadline().is_none_or(|deadline| Instant::now() < deadline);
        let parted =
            self.tape.replay(&mut *chip.launch(seed, Some(trace))?, self.first, has_time)?;
        self.remarks.extend(parted.map(|cycle| {
            format!("only `{PINS}` is of the run itself: the traced chip's outputs differ from cycle {cycle} on")
        }));
        self.remarks.extend(
            (!has_time()).then(|| format!("only `{PINS}` is whole: the time limit was reached")),
        );
        Ok(())
    }

    /// Not beside a pipe or a device, and not over a layout of the user's.
    fn write_layout(
        &mut self,
        waves: &Path,
        cycle: u64,
        failure: Option<&Failure>,
        inside: Vec<Row>,
    ) -> Result<(), Error> {
        let ending = waves.extension().map(|ending| ending.to_ascii_lowercase());
        let (path, name) = (waves.with_extension("gtkw"), waves.file_name().unwrap_or_default());
        if ending.is_none_or(|ending| ending != "vcd" && ending != "fst") {
            return Ok(());
        }
        let quoted = |path: &Path| {
            shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned()
        };
        let command = format!("gtkwave {} {}", quoted(waves), quoted(&path));
        if path.symlink_metadata().is_ok()
            && !read_text(&path).is_ok_and(|it| waves::is_our_layout(&it))
        {
            self.remarks.push(format!("`{command}` opens them, in your own layout"));
            return Ok(());
        }
        let mut rows = layout::rows(self.tape.ports(), self.build.config.ports(), failure);
        rows.extend(inside);
        let file = Writer::sparing(self.build.setup.engine.inputs()).claim(&path)?;
        file.write(waves::gtkwave_layout(&name.to_string_lossy(), cycle, &rows))?;
        self.remarks.push(format!("`{command}` opens them"));
        Ok(())
    }
}
