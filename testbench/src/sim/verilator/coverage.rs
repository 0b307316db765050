//! Gathers Verilator's coverage over all the simulations of a model.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

/// Whether each point was hit, by Verilator's key for it.
pub(crate) type CodePoints = HashMap<String, bool>;

#[derive(Debug, Default)]
pub(super) struct Collector(Mutex<CodePoints>);

impl Collector {
    /// Adds what `write` puts in a file.
    pub fn add(&self, write: impl FnOnce(&Path)) -> io::Result<()> {
        let file = tempfile::NamedTempFile::new()?;
        write(file.path());
        let text = fs::read_to_string(file.path())?;
        let mut points = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for (key, count) in
            text.lines().filter_map(|line| line.strip_prefix("C '")?.rsplit_once("' "))
        {
            match points.get_mut(key) {
                Some(is_hit) => *is_hit |= count != "0",
                None => drop(points.insert(key.to_owned(), count != "0")),
            }
        }
        Ok(())
    }

    pub fn points(&self) -> CodePoints {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
