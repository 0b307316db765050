//! What has happened at one chip's pins, decoded: for `--log`, and to explain a failure.

mod event;
mod json;
mod life;
mod spool;

use std::collections::VecDeque;

use flitforge_spec::Config;
use flitforge_spec::packet::Flit;

pub(crate) use self::event::{Access, Arrival, Departure, Event, Happening, Outline};
pub(crate) use self::spool::{Spool, Style};

/// A packet that came in before so many events is named in a failure, but has no life to show.
const REMEMBERED: usize = 1 << 15;

pub(crate) struct Logbook<'a> {
    config: &'a Config,
    recent: VecDeque<Event>,
    /// With `--log`: all events.
    pub spool: Option<Spool>,
}

impl<'a> Logbook<'a> {
    pub fn new(config: &'a Config, spool: Option<Spool>) -> Self {
        Self { config, recent: VecDeque::new(), spool }
    }

    pub fn note(&mut self, cycle: u64, what: Happening) {
        self.note_packet(cycle, what, &[]);
    }

    /// Only the spool gets the packet's data.
    pub fn note_packet(&mut self, cycle: u64, what: Happening, body: &[Flit]) {
        let event = Event { cycle, what };
        if let Some(spool) = &mut self.spool {
            spool.write(self.config, &event, body);
        }
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back(event);
    }
}
