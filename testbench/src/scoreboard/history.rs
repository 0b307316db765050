//! The latest packets that left or were stopped, to explain one that was not due.

use std::collections::VecDeque;

use flitforge_models::Outcome;
use flitforge_spec::packet::Header;

use crate::stream::Stream;

const HISTORY_PER_PORT: usize = 64;

/// The latest packets that are no longer owed.
pub(super) struct History {
    pub events: VecDeque<Event>,
    pub length: usize,
}

impl History {
    pub fn new(ports: usize) -> Self {
        Self { events: VecDeque::new(), length: ports * HISTORY_PER_PORT }
    }

    pub fn left(&mut self, header: Header, output: Stream, cycle: u64) {
        self.push(Event { header, stream: output, cycle, stopped: None });
    }

    pub fn stopped(&mut self, header: Header, input: Stream, cycle: u64, outcome: Outcome) {
        self.push(Event { header, stream: input, cycle, stopped: Some(outcome) });
    }

    pub fn push(&mut self, event: Event) {
        if self.events.len() == self.length {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    pub fn find(&self, header: Header) -> Option<&Event> {
        self.events.iter().rev().find(|event| event.header == header)
    }
}

pub(super) struct Event {
    pub header: Header,
    pub stream: Stream,
    pub cycle: u64,
    /// Why it went no further than its input; `None` if it left by `stream`.
    pub stopped: Option<Outcome>,
}
