//! A chip's log, in a temporary file until the run knows which chip's it wants.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use flitforge_spec::Config;
use flitforge_spec::packet::Flit;

use super::event::Event;
use super::json;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Text,
    /// One array, with an event a line.
    Json,
    JsonLines,
}

impl Style {
    pub fn of(path: &Path) -> Self {
        match path.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "json" => Self::Json,
            Some(ending) if ending == "jsonl" => Self::JsonLines,
            _ => Self::Text,
        }
    }
}

pub(crate) struct Spool {
    style: Style,
    /// Or the first error, which waits for the end so that it costs no verdict.
    file: io::Result<BufWriter<File>>,
    is_empty: bool,
}

impl Spool {
    pub fn new(style: Style) -> Self {
        Self { style, file: tempfile::tempfile().map(BufWriter::new), is_empty: true }
    }

    pub(super) fn write(&mut self, config: &Config, event: &Event, body: &[Flit]) {
        let Ok(file) = &mut self.file else { return };
        let written = match self.style {
            Style::Text => writeln!(file, "{}", event.text(config)),
            Style::JsonLines => writeln!(file, "{}", json::of(config, event, body)),
            Style::Json => {
                write!(
                    file,
                    "{}\n{}",
                    if self.is_empty { "" } else { "," },
                    json::of(config, event, body)
                )
            }
        };
        self.is_empty = false;
        if let Err(error) = written {
            self.file = Err(error);
        }
    }

    pub fn copy_to(self, path: &Path) -> io::Result<()> {
        let (mut events, mut log) = (self.file?.into_inner()?, File::create(path)?);
        let [start, end] = if self.style == Style::Json { ["[", "\n]\n"] } else { [""; 2] };
        events.rewind()?;
        log.write_all(start.as_bytes())?;
        io::copy(&mut events, &mut log)?;
        log.write_all(end.as_bytes())
    }
}
